// A program with each kind of reference, constant and inlined call that the tests look for.
#include "toolkit/cuda_runtime.h"

#define KEPT __attribute__((noinline, used))

extern "C" {
int consume(const void *);
int notify(int);

KEPT static int only_called(int n) { return consume(0) * n; }
KEPT int calls(int n) { return only_called(n) + 1; }

// The optimiser makes this a jump, and on x86-64 GCC makes it one of two bytes.
KEPT static int jumped_to(int n) { return consume(0) + n; }
KEPT static int jumps(int n) { return jumped_to(n + 1); }

KEPT static int taken(int n) { return n * 3; }
KEPT int takes() { return consume((void *)taken) + 1; }

// On arm64 the page of the address may be formed before the loop.
KEPT static int taken_in_loop(int n) { return n * 5; }
KEPT int takes_in_loop(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += consume(consume(0) ? (void *)taken_in_loop : 0);
  return sum;
}

KEPT static int in_variable(int n) { return n * 7; }
int (*variable)(int) = in_variable;

KEPT static int in_table(int n) { return n * 11; }

KEPT int calls_import(int n) { return notify(n) + 1; }
KEPT int takes_import() { return consume((void *)notify) + 1; }

// The tests find a table by the string that it starts with.
struct Table {
  char tag[8];
  long number;
};
struct Pointers {
  char tag[8];
  int (*function)(int);
};
extern const Table fixed_table = {"@fixed", 0x1122334455667788};
extern const Pointers relocated_table = {"@reloc", in_table};
Table mutable_table = {"@mut", 42};

KEPT int names_kernel() { return consume("_Z6kernelv") + consume("static__Z4tailv" + 7) + consume("other"); }

__attribute__((constructor)) KEPT static void initializer() { consume(0); }
}

namespace outer {
__attribute__((always_inline)) static inline int inlined(int n) {
  return launch_helper(n) * 2; // PLACE inlined
}

template <int N> KEPT int host(int n) {
  int sum = inlined(n);
  return sum + launch(N); // PLACE host
}
} // namespace outer

int main(int count, char **) { return outer::host<3>(count) + jumps(count); }
