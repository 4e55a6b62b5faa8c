// Kernels that misbehave at some blocks, for testing bench on a GPU.

// Correct at 32x32 only.
extern "C" __global__ void tiles(float* out, const float* in, int size) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < size && y < size) out[y * size + x] += in[x * size + y];
}

// Faults at 64 threads, and at 128 runs for 20 seconds.
extern "C" __global__ void moody(float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0 && blockDim.x == 64) *(volatile float*)nullptr = 1;
  if (i == 0 && blockDim.x == 128) {
    for (const long long start = clock64(); clock64() - start < 40000000000ll;) continue;
  }
  if (i < count) out[i] = i;
}
