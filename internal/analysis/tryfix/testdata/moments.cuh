// moments keeps 60 sums alive through a loop.
__forceinline__ __device__ float moments(const float *in, int n) {
    float sums[60] = {};
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
#pragma unroll
        for (int k = 0; k < 60; k++) sums[k] = sums[k] * in[i] + k;
    }
    float total = 0;
#pragma unroll
    for (int k = 0; k < 60; k++) total += sums[k] * in[k];
    return total;
}
