// What nvcc makes of a few launches, written out so that the fuzzer's seeds have no device code and stay small.
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#ifdef WITH_RUNTIME
#define RUNTIME(declaration) \
  extern "C" __attribute__((noipa, visibility("hidden"))) int declaration { return opaque(__LINE__); }
#else
#define RUNTIME(declaration) extern "C" int declaration;
#endif

int opaque(int);
RUNTIME(__cudaPushCallConfiguration(dim3, dim3, unsigned long, void *))
RUNTIME(__cudaPopCallConfiguration(dim3 *, dim3 *, unsigned long *, void *))
RUNTIME(cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *))
RUNTIME(__cudaRegisterFatBinary(void *))
RUNTIME(__cudaRegisterFunction(long, void *, const char *, const char *, int, void *, void *, void *, void *, void *))

void kernel(int n) {
  void *arguments[] = {&n};
  dim3 grid, block;
  unsigned long smem;
  void *stream;
  if (__cudaPopCallConfiguration(&grid, &block, &smem, &stream) == 0) {
    cudaLaunchKernel((void *)kernel, grid, block, arguments, smem, stream);
  }
}

__attribute__((constructor)) static void register_kernels() {
  const char *symbol = "_Z6kerneli";
  __cudaRegisterFunction(__cudaRegisterFatBinary(0), (void *)kernel, symbol, symbol, -1, 0, 0, 0, 0, 0);
}

__attribute__((noinline)) static void launch(dim3 block, int n) {
  for (int i = 0; i < n; i++) {
    if (__cudaPushCallConfiguration(dim3(n, 2), block, n > 4 ? 128 : 0, 0) == 0) kernel(i);
  }
}

void choose(int n) {
  switch (n) {
  case 0: launch(dim3(16, 16), opaque(n)); break;
  case 1: launch(dim3(32, 8), n); break;
  case 2: opaque(2); // Falls through.
  case 3: launch(256, opaque(3)); break;
  case 4: launch(opaque(4), 1); break;
  }
}
