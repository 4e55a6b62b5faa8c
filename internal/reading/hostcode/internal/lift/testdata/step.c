// Runs single instructions on the processor, for comparison with what they are lifted to.
//
// Standard input holds a page of data and then any number of steps. For each, the output holds the step as it is
// afterwards, and then the bytes of the page from the first that changed to the last.
//
// Each instruction is surrounded by traps. The signal handler reads the registers from its context, puts the
// next step's there, and returns to that step's instruction.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, DATA = 0x10000000, CODE = 0x20000000, START = CODE + PAGE / 2 };

struct step {
  uint8_t code[16];
  uint64_t general[32], vectors[64], flags, pc, changed_from, changed_to;
};

static struct step step;
static uint8_t original[PAGE];
static int started;

#ifdef __x86_64__
enum { TRAP = 0xf4, FLAGS = 0x8d5, XMM = 160, SAVED_PARTS = 512, YMM = 576, SSE_AND_AVX = 6, AVX = 4 };
static const int order[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                              REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

static void get_registers(mcontext_t *m) {
  uint8_t *saved = (uint8_t *)m->fpregs;
  for (int i = 0; i < 16; i++) step.general[i] = m->gregs[order[i]];
  memcpy(step.vectors, saved + XMM, 256);
  memset(step.vectors + 32, 0, 256);
  if (saved[SAVED_PARTS] & AVX) memcpy(step.vectors + 32, saved + YMM, 256);
  step.flags = m->gregs[REG_EFL];
  step.pc = m->gregs[REG_RIP];
}

static void set_registers(mcontext_t *m) {
  uint8_t *saved = (uint8_t *)m->fpregs;
  for (int i = 0; i < 16; i++) m->gregs[order[i]] = step.general[i];
  memcpy(saved + XMM, step.vectors, 256);
  memcpy(saved + YMM, step.vectors + 32, 256);
  saved[SAVED_PARTS] = SSE_AND_AVX; // The x87 unit starts afresh.
  m->fpregs->mxcsr = 0x1f80;
  m->gregs[REG_EFL] = step.flags & FLAGS;
  m->gregs[REG_RIP] = START;
}
#else
enum { TRAP = 0 };

static void get_registers(mcontext_t *m) {
  memcpy(step.general, m->regs, sizeof m->regs);
  step.general[31] = m->sp;
  memcpy(step.vectors, ((struct fpsimd_context *)m->__reserved)->vregs, sizeof step.vectors);
  step.flags = m->pstate;
  step.pc = m->pc;
}

static void set_registers(mcontext_t *m) {
  memcpy(m->regs, step.general, sizeof m->regs);
  m->sp = step.general[31];
  memcpy(((struct fpsimd_context *)m->__reserved)->vregs, step.vectors, sizeof step.vectors);
  m->pstate = step.flags & 0xf0000000;
  m->pc = START;
}
#endif

static void report(void) {
  uint8_t *data = (uint8_t *)DATA;
  int from = 0, to = 0;
  if (memcmp(data, original, PAGE) != 0) {
    to = PAGE;
    while (data[from] == original[from]) from++;
    while (data[to - 1] == original[to - 1]) to--;
  }
  step.changed_from = from;
  step.changed_to = to;
  fwrite(&step, sizeof step, 1, stdout);
  fwrite(data + from, 1, to - from, stdout);
  memcpy(data + from, original + from, to - from);
}

static void next_step(int signal, siginfo_t *info, void *context) {
  mcontext_t *m = &((ucontext_t *)context)->uc_mcontext;
  if (started) {
    get_registers(m);
    report();
  }
  started = 1;
  if (fread(&step, sizeof step, 1, stdin) != 1) exit(0);
  mprotect((void *)CODE, PAGE, PROT_READ | PROT_WRITE);
  memcpy((void *)START, step.code, sizeof step.code);
  mprotect((void *)CODE, PAGE, PROT_READ | PROT_EXEC);
  __builtin___clear_cache((char *)START, (char *)START + sizeof step.code);
  set_registers(m);
}

static void *map(uintptr_t address) {
  void *page = mmap((void *)address, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page != (void *)address) exit(1);
  return page;
}

int main(void) {
  static char stack[1 << 18];
  if (fread(original, PAGE, 1, stdin) != 1) return 1;
  memcpy(map(DATA), original, PAGE);
  memset(map(CODE), TRAP, PAGE);
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const int signals[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP};
  for (int i = 0; i < 5; i++) {
    sigaction(signals[i], &(struct sigaction){.sa_sigaction = next_step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  }
  alarm(300); // An instruction that jumps to itself would never end.
  __builtin_trap();
}
