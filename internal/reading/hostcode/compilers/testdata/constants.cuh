// Launches with one configuration.

KERNEL(exact, literal)
CASE literal(int n) { exact::literal<<<8, 256>>>(n); }

KERNEL(exact, three_axes)
CASE three_axes(int n) { exact::three_axes<<<dim3(5, 6, 7), dim3(16, 8, 2), 4096>>>(n); }

KERNEL(exact, fields)
CASE fields(int n) {
  dim3 block, grid;
  block.x = 32;
  block.y = 4;
  grid.z = 3;
  exact::fields<<<grid, block>>>(n);
}

KERNEL(exact, arithmetic)
CASE arithmetic(int n) {
  int size = 1000, threads = 96;
  dim3 block(threads, threads / 48);
  exact::arithmetic<<<(size + block.x - 1) / block.x, block, block.x * block.y * sizeof(float)>>>(n);
}

KERNEL(block, run_time_grid)
CASE run_time_grid(int n) {
  dim3 threads(32, 8);
  dim3 grid((n * 100 + threads.x) / threads.x, (n * 50 + threads.y) / threads.y);
  block::run_time_grid<<<grid, threads, n * 4>>>(n);
}

KERNEL(rows, run_time_x)
CASE run_time_x(int n) { rows::run_time_x<<<1, dim3(n + 1, 4)>>>(n); }

KERNEL(exact, read_only_data)
static const dim3 read_only_block(24, 12, 2);
static const int read_only_sizes[] = {48, 80};
CASE read_only_data(int n) { exact::read_only_data<<<read_only_sizes[1], read_only_block>>>(n); }

KERNEL(exact, first_in_loop)
KERNEL(exact, second_in_loop)
CASE in_loop(int n) {
  dim3 block(64, 2), grid(9, 9);
  for (int i = 0; i < n; i++) {
    exact::first_in_loop<<<grid, block>>>(opaque(i));
    cudaDeviceSynchronize();
    exact::second_in_loop<<<block, grid>>>(i);
  }
}

KERNEL(exact, across_calls)
CASE across_calls(int n) {
  dim3 block(20, 10);
  void *memory;
  int result = 0;
  cudaMalloc(&memory, 4);
  cudaMemcpy(&result, memory, sizeof result, cudaMemcpyDeviceToHost);
  exact::across_calls<<<2, block>>>(print_digit(n) + result);
}

// Here the address of a neighbour in the frame escapes, and nothing says where that variable ends.
KERNEL(loose, beside_escaped)
CASE beside_escaped(int n) {
  int before = 0;
  dim3 block(40, 5);
  int after = 0;
  set_int(&before, n);
  set_int(&after, n);
  loose::beside_escaped<<<2, block>>>(before + after);
}

KERNEL(exact, copied)
CASE copied(int n) {
  struct { dim3 grid, block; size_t smem; } first = {dim3(3, 4), dim3(8, 8, 8), 512}, second = first;
  exact::copied<<<second.grid, second.block, second.smem>>>(n);
}

KERNEL(exact, from_caller)
CASE from_caller(int n, int threads) { exact::from_caller<<<1, threads>>>(n); }

KERNEL(exact, dim3_from_caller)
CASE dim3_from_caller(dim3 grid, dim3 block, int n) { exact::dim3_from_caller<<<grid, block>>>(n); }

KERNEL(exact, from_callers_caller)
CASE inner_launcher(int n, int threads) { exact::from_callers_caller<<<1, threads>>>(n); }
CASE outer_launcher(int threads, int n) { inner_launcher(n, 2 * threads); }

KERNEL(exact, from_stack_argument)
CASE from_stack_argument(int a, int b, int c, int d, int e, int f, int g, int h, int threads) {
  exact::from_stack_argument<<<1, threads>>>(a + b + c + d + e + f + g + h);
}

KERNEL(loose, by_reference)
CASE by_reference(const dim3 &block, int n) { loose::by_reference<<<1, block>>>(n); }

KERNEL(loose, returned)
__attribute__((noinline)) static dim3 make_block() { return dim3(12, 12); }
CASE returned(int n) { loose::returned<<<1, make_block()>>>(n); }

namespace exact {
template <int Threads, class T> __global__ void templated(T) {}
static __global__ void internal(int) {}
namespace { __global__ void anonymous(int) {} }
extern "C" __global__ void exact_unmangled() {}
__global__ void elsewhere(int);
struct Large { int values[40]; };
__global__ void many_arguments(Large, int, float, double, char *, long, int, int, int, int) {}
} // namespace exact

template <int Threads, class T> CASE templated(T value) { exact::templated<Threads><<<2, Threads>>>(value); }

CASE kinds_of_kernel(int n) {
  templated<64>(n);
  templated<512>(n);
  templated<64>(n * 0.5f);
  exact::internal<<<1, 33>>>(n);
  exact::anonymous<<<1, 34>>>(n);
  exact::exact_unmangled<<<1, 35>>>();
  exact::elsewhere<<<1, 36>>>(n);
  exact::many_arguments<<<1, 37>>>(exact::Large{{n}}, n, 1, 2, nullptr, 3, 4, 5, 6, opaque(7));
}

// A kernel's arguments are evaluated after its configuration is pushed.
KERNEL(exact, outer_of_nested)
KERNEL(exact, inner_of_nested)
static int launch_inner(int n) {
  exact::inner_of_nested<<<3, 48>>>(n);
  return n;
}
CASE nested(int n) { exact::outer_of_nested<<<4, 160>>>(launch_inner(n)); }

KERNEL(exact, branching_argument)
CASE branching_argument(int n) { exact::branching_argument<<<4, 176>>>(n > 3 ? opaque(n) : print_digit(n)); }

KERNEL(exact, in_lambda)
CASE in_lambda(int) {
  call_with([](int n) { exact::in_lambda<<<6, 224>>>(n); }, 1);
}

// Where a handler's frame lies is not known.
KERNEL(loose, in_handler)
CASE in_handler(int n) {
  try {
    throw_if(n & 1);
  } catch (int) {
    loose::in_handler<<<7, 288>>>(n);
  }
}

KERNEL(exact, on_cold_path)
__attribute__((cold, noinline)) static void rarely() { opaque(0); }
CASE on_cold_path(int n) {
  dim3 block(44, 3);
  if (__builtin_expect(n == 5, 0)) {
    rarely();
    exact::on_cold_path<<<1, block>>>(n);
  }
  opaque(n);
}

KERNEL(exact, aligned_frame)
CASE aligned_frame(int n) {
  alignas(64) int buffer[16];
  set_int(buffer, n);
  exact::aligned_frame<<<2, dim3(28, 2)>>>(buffer[0]);
}

// Without optimisation, alloca hides the frame.
KERNEL(loose, growing_frame)
CASE growing_frame(int n) {
  int *buffer = (int *)__builtin_alloca(4 * n + 4);
  set_int(buffer, n);
  loose::growing_frame<<<2, dim3(26, 2)>>>(buffer[0]);
}

KERNEL(exact, large_frame)
CASE large_frame(int n) {
  int buffer[40000];
  set_int(buffer, n);
  exact::large_frame<<<2, dim3(22, 2)>>>(buffer[0]);
}

void launch_constants(int n) {
  literal(n);
  three_axes(n);
  fields(n);
  arithmetic(n);
  run_time_grid(n);
  run_time_x(n);
  read_only_data(n);
  in_loop(n);
  across_calls(n);
  beside_escaped(n);
  copied(n);
  from_caller(n, 128);
  from_caller(n, 192);
  dim3_from_caller(dim3(2, 3), dim3(16, 16), n);
  dim3_from_caller(dim3(4, 5), dim3(32, 4, 2), n);
  outer_launcher(24, n);
  outer_launcher(56, n);
  from_stack_argument(n, opaque(n), n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, 320);
  from_stack_argument(opaque(n), n, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, 352);
  by_reference(dim3(10, 10), n);
  by_reference(dim3(11, 11), n);
  returned(n);
  kinds_of_kernel(n);
  nested(n);
  branching_argument(n);
  in_lambda(n);
  in_handler(n);
  on_cold_path(n);
  aligned_frame(n);
  growing_frame(n);
  large_frame(n);
}
