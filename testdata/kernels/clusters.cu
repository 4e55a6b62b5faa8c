// Kernels that fix their block or their cluster. They need sm_90.
extern "C" __global__ void __cluster_dims__(2, 1, 1) paired(float* p) { p[threadIdx.x] = 1; }

extern "C" __global__ void __cluster_dims__() clustered(float* p) { p[threadIdx.x] = 1; }

extern "C" __global__ void __launch_bounds__(128, 1, 4) capped(float* p) { p[threadIdx.x] = 1; }

extern "C" __global__ void __block_size__((64, 2, 1)) fixed(float* p) { p[threadIdx.x] = 1; }

struct Large {
  char bytes[8000];
};
extern "C" __global__ void large_parameter(Large large, int* p) { p[0] = large.bytes[p[1]]; }
