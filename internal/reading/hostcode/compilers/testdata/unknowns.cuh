// Launches whose block seems constant and is not. The number 2048 is always overwritten before the launch.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

KERNEL(loose, callee_writes)
CASE callee_writes(int n) {
  int threads = 2048;
  set_int(&threads, n + 1);
  loose::callee_writes<<<1, threads>>>(n);
}

KERNEL(loose, callee_writes_dim3)
CASE callee_writes_dim3(int n) {
  dim3 block(2048, 2);
  set_x(&block, n + 1);
  loose::callee_writes_dim3<<<1, block>>>(n);
}

KERNEL(loose, far_field)
__attribute__((noinline)) static void configure(Settings *settings, int n) { settings->block.y = n + 1; }
CASE far_field(int n) {
  Settings settings;
  settings.id = 1;
  settings.block = dim3(2, 2048);
  configure(&settings, n);
  loose::far_field<<<1, settings.block>>>(settings.id);
}

// The callee is in another file, and is given only the start of the struct.
KERNEL(loose, field_of_escaped)
CASE field_of_escaped(int n) {
  Settings settings;
  settings.block = dim3(2048);
  set_block(&settings, n + 1);
  loose::field_of_escaped<<<1, settings.block>>>(n);
}

KERNEL(loose, written_later)
CASE written_later(int n) {
  int threads;
  remember(&threads);
  threads = 2048;
  write_remembered(n + 1);
  loose::written_later<<<1, threads>>>(n);
}

KERNEL(loose, dim3_written_later)
CASE dim3_written_later(int n) {
  dim3 block;
  remember_dim3(&block);
  block = dim3(2048, 2);
  write_remembered(n + 1);
  loose::dim3_written_later<<<1, block>>>(n);
}

KERNEL(loose, pointer_to_pointer)
CASE pointer_to_pointer(int n) {
  int threads = 2048;
  int *pointer = &threads;
  write_through(&pointer, n + 1);
  loose::pointer_to_pointer<<<1, threads>>>(n);
}

KERNEL(loose, either_pointer)
CASE either_pointer(int n) {
  int x = 8, y = 4;
  int *volatile pointer = n & 1 ? &x : &y;
  *pointer = n + 20;
  loose::either_pointer<<<1, dim3(x, y)>>>(n);
}

KERNEL(loose, returned_pointer)
__attribute__((noinline)) static int *pass_on(int *pointer) { return pointer + opaque(0); }
CASE returned_pointer(int n) {
  int threads;
  int *pointer = pass_on(&threads);
  threads = 2048;
  *pointer = n + 1;
  loose::returned_pointer<<<1, threads>>>(n);
}

KERNEL(loose, indexed_store)
CASE indexed_store(int n) {
  int sizes[4] = {2, 2, 2048, 2};
  sizes[opaque(2)] = n + 1;
  loose::indexed_store<<<1, dim3(sizes[2], sizes[3])>>>(n);
}

KERNEL(loose, filled_in_loop)
CASE filled_in_loop(int n) {
  int sizes[8] = {1, 1, 1, 1, 1, 48, 1, 1};
  for (int *p = sizes, *end = sizes + opaque(n); p < end; p++) *p = n + 1;
  loose::filled_in_loop<<<1, sizes[5]>>>(n);
}

KERNEL(loose, one_byte)
CASE one_byte(int n) {
  dim3 block(256);
  *(volatile char *)&block = n + 1;
  loose::one_byte<<<1, block>>>(n);
}

KERNEL(loose, copied_over)
CASE copied_over(int n) {
  int source[3] = {n + 1, n + 2, 1};
  dim3 block(2048, 2048);
  memcpy((void *)&block, source, opaque(sizeof block));
  loose::copied_over<<<1, block>>>(n);
}

KERNEL(loose, scanned)
CASE scanned(int n) {
  int threads = 2048;
  char text[] = {'1', char(print_digit(n)), 0};
  sscanf(text, "%d", &threads);
  loose::scanned<<<1, threads>>>(n);
}

// The address goes to the callee on the stack.
KERNEL(loose, scanned_last)
CASE scanned_last(int n) {
  int a, threads = 2048;
  sscanf("1 2 3 4 5 6 7 80", "%d %d %d %d %d %d %d %d", &a, &a, &a, &a, &a, &a, &a, &threads);
  loose::scanned_last<<<1, threads>>>(n);
}

KERNEL(loose, from_device)
CASE from_device(int n) {
  int sizes[3] = {1, 1, 2048};
  cudaMemcpy(sizes, nullptr, sizeof sizes, cudaMemcpyDeviceToHost);
  loose::from_device<<<1, sizes[2]>>>(n);
}

KERNEL(loose, from_attribute)
CASE from_attribute(int n) {
  int threads = 2048;
  cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0);
  loose::from_attribute<<<1, threads>>>(n);
}

KERNEL(loose, captured)
CASE captured(int n) {
  int threads = 2048;
  auto set = [&]() __attribute__((noinline)) { threads = n + 1; };
  set();
  loose::captured<<<1, threads>>>(n);
}

// No call lies between the store of 2048 and the load for the launch.
KERNEL(loose, thread_writes)
struct Shared { int threads, turn; };
static void *write_when_told(void *argument) {
  Shared *shared = (Shared *)argument;
  while (__atomic_load_n(&shared->turn, __ATOMIC_ACQUIRE) != 1) sched_yield();
  shared->threads = 56;
  __atomic_store_n(&shared->turn, 2, __ATOMIC_RELEASE);
  return nullptr;
}
CASE thread_writes(int n) {
  Shared shared = {0, 0};
  pthread_t thread;
  pthread_create(&thread, nullptr, write_when_told, &shared);
  shared.threads = 2048;
  __atomic_store_n(&shared.turn, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&shared.turn, __ATOMIC_ACQUIRE) != 2) {}
  loose::thread_writes<<<1, shared.threads>>>(n);
  pthread_join(thread, nullptr);
}

KERNEL(loose, signal_writes)
CASE signal_writes(int n) {
  volatile int threads;
  remember((int *)&threads);
  write_on_signal(n + 1);
  threads = 2048;
  raise(SIGUSR1);
  loose::signal_writes<<<1, threads>>>(n);
}

KERNEL(loose, atomic_writes)
CASE atomic_writes(int n) {
  int threads = 2048;
  __atomic_exchange_n(&threads, n + 1, __ATOMIC_SEQ_CST);
  loose::atomic_writes<<<1, threads>>>(n);
}

KERNEL(loose, static_variable)
static dim3 static_block(2048);
__attribute__((noinline)) static void set_static_block(int n) { static_block.x = n + 1; }
CASE static_variable(int n) { loose::static_variable<<<1, static_block>>>(n); }

KERNEL(loose, global_variable)
int exported_variable = 2048;
CASE global_variable(int n) { loose::global_variable<<<1, exported_variable>>>(n); }

KERNEL(loose, global_set_here)
CASE global_set_here(int n) {
  remember(&other_files_variable);
  other_files_variable = 2048;
  write_remembered(n + 1);
  loose::global_set_here<<<1, other_files_variable>>>(n);
}

KERNEL(loose, imported_constant)
CASE imported_constant(int n) { loose::imported_constant<<<1, other_files_constant>>>(n); }

// It is const, but gets its value when the program starts.
KERNEL(loose, initialised_at_start)
static const int threads_at_start = opaque(184);
CASE initialised_at_start(int n) { loose::initialised_at_start<<<1, threads_at_start>>>(n); }

KERNEL(loose, per_thread)
static __thread int per_thread_size = 2048;
CASE per_thread(int n) {
  set_int(&per_thread_size, n + 1);
  loose::per_thread<<<1, per_thread_size>>>(n);
}

KERNEL(loose, exported)
__attribute__((noinline)) void exported_launcher(int threads) { loose::exported<<<1, threads>>>(0); }

KERNEL(loose, address_taken)
CASE address_taken(int threads) { loose::address_taken<<<1, threads>>>(0); }

KERNEL(loose, address_in_data)
CASE address_in_data(int threads) { loose::address_in_data<<<1, threads>>>(0); }
void (*launcher_in_data)(int) = address_in_data;

KERNEL(loose, tail_called)
CASE tail_called(int threads) { loose::tail_called<<<1, threads>>>(0); }
CASE tail_caller(int n) { tail_called(n + 1); }

KERNEL(loose, virtual_method)
namespace {
struct Launcher {
  __attribute__((noinline)) virtual void launch(int threads) { loose::virtual_method<<<1, threads>>>(0); }
};
} // namespace
CASE virtual_method(int n) {
  Launcher launcher;
  launcher.launch(64);
  Launcher *volatile pointer = &launcher;
  pointer->launch(n + 1);
}

KERNEL(loose, set_in_handler)
CASE set_in_handler(int n) {
  int threads = 64;
  try {
    throw_if(n & 1);
  } catch (int) {
    threads = 448;
  }
  loose::set_in_handler<<<1, threads>>>(n);
}

KERNEL(loose, set_before_throw)
CASE set_before_throw(int n) {
  int threads = 64;
  try {
    throw_if(n == 1);
    threads = 480;
    throw_if(n == 2);
    threads = 96;
  } catch (int) {
    print_digit(n);
  }
  loose::set_before_throw<<<1, threads>>>(n);
}

KERNEL(loose, after_longjmp)
CASE after_longjmp(int n) {
  jmp_buf buffer;
  volatile int threads = 2048;
  if (setjmp(buffer) == 0) {
    threads = n + 1;
    jump_back(&buffer);
    return;
  }
  loose::after_longjmp<<<1, threads>>>(n);
}

KERNEL(loose, from_float)
CASE from_float(int n) { loose::from_float<<<1, int(n * 2.5f + 1)>>>(n); }

void launch_unknowns(int n) {
  callee_writes(n);
  callee_writes_dim3(n);
  far_field(n);
  field_of_escaped(n);
  written_later(n);
  dim3_written_later(n);
  pointer_to_pointer(n);
  either_pointer(n);
  returned_pointer(n);
  indexed_store(n);
  filled_in_loop(n);
  one_byte(n);
  copied_over(n);
  scanned(n);
  scanned_last(n);
  from_device(n);
  from_attribute(n);
  captured(n);
  thread_writes(n);
  signal_writes(n);
  atomic_writes(n);
  set_static_block(n);
  static_variable(n);
  global_variable(n);
  global_set_here(n);
  imported_constant(n);
  initialised_at_start(n);
  per_thread(n);
  exported_launcher(64);
  address_taken(64);
  call_with(address_taken, n + 1);
  address_in_data(64);
  launcher_in_data(n + 1);
  tail_called(64);
  tail_caller(n);
  virtual_method(n);
  set_in_handler(n);
  set_before_throw(n);
  after_longjmp(n);
  from_float(n);
}
