// With callee.cu: a kernel whose true register count shows only after the device link.
__device__ void callee(float* p);

__global__ void caller(float* p) { callee(p); }

void run_caller(float* p) { caller<<<1, 32>>>(p); }
