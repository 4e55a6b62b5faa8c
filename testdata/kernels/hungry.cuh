// Keeps N floats alive at once, so that N sets the register count.
template <int N>
__device__ __forceinline__ void hungry(float* p) {
  float v[N];
#pragma unroll
  for (int i = 0; i < N; ++i) v[i] = p[i * 1024 + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < p[0]; ++round) {
#pragma unroll
    for (int i = 0; i < N; ++i) v[i] = v[i] * v[(i + 7) % N] + 1;
  }
#pragma unroll
  for (int i = 0; i < N; ++i) p[i * 1024 + threadIdx.x] = v[i];
}
