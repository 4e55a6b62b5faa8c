// Reductions that combine within a block, then add the block's result to global memory.
#include "../common.cuh"

// A barrier at each level of a shared-memory tree, then one atomic per block.
extern "C" __global__ void dot_product(double* result, const float* a, const float* b, int n) {
    extern __shared__ float partial[];
    int i = global_x(), t = threadIdx.x;
    partial[t] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();
    // Rounding the half up keeps the middle element when the count is odd.
    for (int live = blockDim.x; live > 1;) {
        int half = (live + 1) / 2;
        if (t + half < live) partial[t] += partial[t + half];
        __syncthreads();
        live = half;
    }
    if (t == 0) atomicAdd(result, (double)partial[0]);
}

// Shared-memory atomics, with 256 bins cleared and flushed once a block.
extern "C" __global__ void histogram(unsigned* counts, const unsigned char* in, int n) {
    constexpr int bins = 256;
    __shared__ unsigned local[bins];
    for (int b = threadIdx.x; b < bins; b += blockDim.x) local[b] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&local[in[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < bins; b += blockDim.x)
        if (local[b] != 0) atomicAdd(&counts[b], local[b]);
}

// A grid-stride read, warp shuffles, then one atomic per block.
extern "C" __global__ void count_bits(unsigned long long* result, const unsigned* words, int n) {
    __shared__ unsigned warp_sums[32];
    unsigned sum = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum += __popc(words[i]);

    // The block's last warp may have fewer than 32 lanes.
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int lanes = min(32, (int)blockDim.x - 32 * warp);
    unsigned mask = 0xffffffffu >> (32 - lanes);
    for (int offset = 16; offset > 0; offset /= 2) {
        unsigned other = __shfl_down_sync(mask, sum, offset);
        if (lane + offset < lanes) sum += other;
    }
    if (lane == 0) warp_sums[warp] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    unsigned long long total = 0;
    for (int w = 0; 32 * w < blockDim.x; ++w) total += warp_sums[w];
    atomicAdd(result, total);
}
