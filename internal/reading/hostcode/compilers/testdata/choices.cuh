// Launches with several configurations, or several kernels.

KERNEL(exact, conditional)
CASE conditional(int n) { exact::conditional<<<1, (n > 3 ? 512 : 96)>>>(n); }

// A compiler may compute these without a branch or a conditional move.
// Clang computes the block from the bit, with no branch.
KERNEL(loose, powers_of_two)
CASE powers_of_two(int n) { loose::powers_of_two<<<1, (n & 1 ? 256 : 128)>>>(n); }

KERNEL(exact, chain)
CASE chain(int n) {
  int threads = 1024;
  if (n < 2) threads = 64;
  else if (n < 5) threads = 192;
  exact::chain<<<1, threads>>>(n);
}

KERNEL(partly, constant_or_not)
CASE constant_or_not(int n) {
  int threads = 64;
  if (n > 2) threads = opaque(n);
  partly::constant_or_not<<<1, threads>>>(n);
}

KERNEL(loose, clamped)
CASE clamped(int n) { loose::clamped<<<1, (n * 100 + 1 < 256 ? n * 100 + 1 : 256)>>>(n); }

// Crossed, the axes would give 64x64, which no device launches.
KERNEL(exact, correlated_axes)
CASE correlated_axes(int n) {
  dim3 block(64, 4);
  if (n > 4) block = dim3(2, 64);
  exact::correlated_axes<<<1, block>>>(n);
}

KERNEL(exact, correlated_smem)
CASE correlated_smem(int n) {
  int threads = n > 2 ? 320 : 96;
  exact::correlated_smem<<<960 / threads, threads, threads * 8>>>(n);
}

KERNEL(loose, tested_twice)
CASE tested_twice(int n) {
  bool wide = n > 3;
  int x = wide ? 128 : 4;
  opaque(x);
  int y = wide ? 2 : 100;
  loose::tested_twice<<<1, dim3(x, y)>>>(n);
}

KERNEL(loose, compared_twice)
CASE compared_twice(int n) { loose::compared_twice<<<1, dim3(n > 3 ? 128 : 4, n > 3 ? 2 : 100)>>>(n); }

KERNEL(loose, independent)
CASE independent(int n) { loose::independent<<<1, dim3(n & 1 ? 24 : 10, n & 2 ? 7 : 3)>>>(n); }

// The compiler may merge the two pushes, or the two launches.
KERNEL(exact, left)
KERNEL(exact, right)
CASE left_or_right(int n) {
  if (n & 1) exact::left<<<1, 1024>>>(n);
  else exact::right<<<2, 32>>>(n);
}

KERNEL(loose, small)
KERNEL(loose, large)
CASE guarded_by_block(int n) {
  int threads = n > 3 ? 1024 : 32;
  opaque(n);
  if (threads == 32) loose::small<<<1, threads>>>(n);
  else loose::large<<<1, threads>>>(n);
}

namespace exact { template <int Threads> __global__ void switched(int) {} }
CASE jump_table(int n) {
  switch (n) {
  case 0: exact::switched<32><<<1, 32>>>(n); break;
  case 1: exact::switched<64><<<1, 64>>>(n); break;
  case 2: exact::switched<128><<<1, 128>>>(n); break;
  case 3: exact::switched<256><<<1, 256>>>(n); break;
  case 4: exact::switched<512><<<1, 512>>>(n); break;
  case 6: exact::switched<1024><<<1, 1024>>>(n); break;
  }
}

KERNEL(loose, after_jump_table)
CASE after_jump_table(int n) {
  int threads = 16;
  switch (n) {
  case 0: threads = 40; opaque(1); break;
  case 1: threads = 72; print_digit(2); break;
  case 2: opaque(3); // Falls through.
  case 3: threads = 136; print_digit(opaque(4)); break;
  case 4: threads = opaque(264); break;
  case 5: threads = 520; break;
  }
  loose::after_jump_table<<<1, threads>>>(n);
}

// The optimiser makes this a table of values.
KERNEL(loose, value_table)
CASE value_table(int n) {
  int threads;
  switch (n) {
  case 0: threads = 40; break;
  case 1: threads = 72; break;
  case 2: threads = 24; break;
  case 3: threads = 136; break;
  case 4: threads = 8; break;
  default: threads = 520;
  }
  loose::value_table<<<1, threads>>>(n);
}

// The same block reaches a launch for each size, as in the usual reduction.
namespace loose { template <int Threads> __global__ void reduction(int) {} }
CASE reduction(int threads, int n) {
  dim3 block(threads);
  switch (threads) {
  case 64: loose::reduction<64><<<1, block>>>(n); break;
  case 256: loose::reduction<256><<<1, block>>>(n); break;
  case 1024: loose::reduction<1024><<<1, block>>>(n); break;
  }
}

KERNEL(loose, indexed)
CASE indexed(int n) {
  static const int sizes[] = {32, 96, 160, 224};
  loose::indexed<<<1, sizes[n & 3]>>>(n);
}

KERNEL(loose, doubling)
CASE doubling(int n) {
  for (int threads = 32; threads <= 256; threads *= 2) loose::doubling<<<1, threads>>>(n);
}

KERNEL(loose, after_loop)
CASE after_loop(int n) {
  int threads = 1024;
  while (threads > 32 << n) threads /= 2;
  loose::after_loop<<<1, threads>>>(n);
}

KERNEL(loose, swapping)
CASE swapping(int n) {
  dim3 block(128, 2);
  for (int i = 0; i < n; i++) {
    loose::swapping<<<1, block>>>(i);
    block = dim3(block.y, block.x);
  }
}

KERNEL(loose, recursive)
CASE recursive(int threads) {
  if (threads < 16) return;
  loose::recursive<<<1, threads>>>(0);
  recursive(threads / 4);
  opaque(threads);
}

KERNEL(exact, through_pointer)
CASE through_pointer(int n) {
  void (*kernel)(int) = exact::through_pointer;
  kernel<<<1, 88>>>(n);
}

KERNEL(exact, first_pointed_to)
KERNEL(exact, second_pointed_to)
CASE chosen_pointer(int n) {
  void (*kernel)(int) = exact::first_pointed_to;
  int threads = 104;
  if (n > 3) {
    kernel = exact::second_pointed_to;
    threads = 1000;
  }
  kernel<<<1, threads>>>(n);
}

KERNEL(exact, first_passed)
KERNEL(exact, second_passed)
template <class Kernel> CASE passed_kernel(Kernel kernel, int threads, int n) { kernel<<<1, threads>>>(n); }

KERNEL(unnamed, first_in_table)
KERNEL(unnamed, second_in_table)
void (*kernel_table[])(int) = {unnamed::first_in_table, unnamed::second_in_table};
CASE from_table(int n) { kernel_table[n & 1]<<<1, 120>>>(n); }

void launch_choices(int n) {
  conditional(n);
  powers_of_two(n);
  chain(n);
  constant_or_not(n);
  clamped(n);
  correlated_axes(n);
  correlated_smem(n);
  tested_twice(n);
  compared_twice(n);
  independent(n);
  left_or_right(n);
  guarded_by_block(n);
  jump_table(n);
  after_jump_table(n);
  value_table(n);
  reduction(64, n);
  reduction(256, n);
  reduction(1024, n);
  indexed(n);
  doubling(n);
  after_loop(n);
  swapping(n);
  recursive(512);
  through_pointer(n);
  chosen_pointer(n);
  passed_kernel(exact::first_passed, 112, n);
  passed_kernel(exact::second_passed, 992, n);
  from_table(n);
}
