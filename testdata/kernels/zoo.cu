// One kernel for each thing that the readers must see.
#include "hungry.cuh"

extern "C" __global__ void light(float* p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] += 1;
}

extern "C" __global__ void heavy(float* p) { hungry<60>(p); }

extern "C" __global__ void __launch_bounds__(256) bounded(float* p, int n, double scale) {
  __shared__ float s[256];
  s[threadIdx.x] = p[threadIdx.x] * scale;
  __syncthreads();
  p[threadIdx.x] = s[n];
}

extern "C" __global__ void stacked(float* p, int n) {
  float local[40];
  for (int i = 0; i < 40; ++i) local[i] = p[i];
  p[0] = local[n];
}

namespace img {
template <typename T, int N>
__global__ void fold(T* p) {
  extern __shared__ float s[];
  s[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  p[threadIdx.x] = s[N];
}
template __global__ void fold<float, 3>(float*);
template __global__ void fold<double, 5>(double*);
}  // namespace img
