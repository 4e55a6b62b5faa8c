#include "hungry.cuh"

__device__ void callee(float* p) { hungry<90>(p); }
