#include "moments.cuh"

__device__ float elsewhere(const float *in, int n) { return moments(in, n); }
