// Compiled twice with different SIZE: two static kernels with one symbol.
#include "hungry.cuh"

static __global__ void twin(float* p) { hungry<SIZE>(p); }

void RUN(float* p) { twin<<<1, 32>>>(p); }
