#include "moments.cuh"

__device__ float elsewhere(const float *in, int n) { return moments(in, n); }

__device__ int halve(int n) { return n / 2; }
