// Kernels that need more than 32 registers. BOUNDS stands where the fix goes.
#ifndef BOUNDS
#define BOUNDS
#endif
#include "moments.cuh"

__device__ float elsewhere(const float *in, int n);
__device__ int halve(int n);

#define with_small_callee(in, n) moments(in, halve(n))

__noinline__ __device__ float nearby(const float *in, int n) { return moments(in, n); }

extern "C" __global__ void __launch_bounds__(64) bystander(float *data) { data[threadIdx.x] = 1; }

extern "C" __global__ void BOUNDS kernel(float *data, int n) { data[threadIdx.x] = WORK(data, n); }
