// Kernels with a block for each row, or a warp for each element.
#include "indexes.cuh"

// proof: x strided exact
__global__ void block_for_each_row(const int *in, int *out, int width) {
    for (int x = threadIdx.x; x < width; x += blockDim.x) out[blockIdx.x * width + x] = in[x];
}

// proof: x strided covering
__global__ void block_for_each_checked_row(const int *in, int *out, int width, int height) {
    int y = blockIdx.x, step = blockDim.x;
    if (y >= height) return;
    for (int x = threadIdx.x; x < width; x += step) out[y * width + x] = in[x];
}

// proof: x strided any
__global__ void blocks_stride_over_rows(const int *in, int *out, int width, int height) {
    for (int y = blockIdx.x; y < height; y += gridDim.x) {
        for (int x = threadIdx.x; x < width; x += blockDim.x) out[y * width + x] = in[x];
    }
}

// proof: x strided exact
__global__ void sparse_row(const int *in, int *out) {
    int first = in[blockIdx.x], end = in[blockIdx.x + 1];
    for (int k = first + threadIdx.x; k < end; k += blockDim.x) out[k] = blockIdx.x;
}

// proof: x strided exact
__global__ void row_with_a_scale(const int *in, int *out, int width) {
    __shared__ int scale;
    if (threadIdx.x == 0) scale = in[blockIdx.x];
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x) out[blockIdx.x * width + x] *= scale;
}

// proof: x strided exact
__global__ void row_reversed_in_shared_memory(const int *in, int *out, int width) {
    extern __shared__ int row[];
    for (int x = threadIdx.x; x < width; x += blockDim.x) row[x] = in[blockIdx.x * width + x];
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x) out[blockIdx.x * width + x] = row[width - 1 - x];
}

// proof: x global covering, whole warps, elements.x = 0.03125
__global__ void warp_for_each_row(const int *in, int *out, int width, int height) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= height) return;
    int sum = 0;
    for (int x = lane; x < width; x += 32) sum += in[row * width + x];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(all_lanes, sum, distance);
    if (lane == 0) out[row] = sum;
}

// proof: x global covering, whole warps, elements.x = 0.03125
__global__ void warp_counted_in_its_block(const int *in, int *out, int width, int height) {
    int row = blockIdx.x * (blockDim.x >> 5) + (threadIdx.x >> 5), lane = threadIdx.x & 31;
    if (row >= height) return;
    int sum = 0;
    for (int x = lane; x < width; x += 32) sum += in[row * width + x];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(all_lanes, sum, distance);
    if (lane == 0) out[row] = sum;
}

// proof: x global any, whole warps
__global__ void warps_stride_over_rows(const int *in, int *out, int width, int height) {
    int lane = threadIdx.x % 32, warps = gridDim.x * blockDim.x / 32;
    for (int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32; row < height; row += warps) {
        int sum = 0;
        for (int x = lane; x < width; x += 32) sum += in[row * width + x];
        for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(all_lanes, sum, distance);
        if (lane == 0) out[row] = sum;
    }
}

// proof: x global covering, whole warps
__global__ void ballot_for_each_word(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = __ballot_sync(all_lanes, i < n && in[i] > 0);
    if (i < n && threadIdx.x % 32 == 0) out[i / 32] = bits;
}
