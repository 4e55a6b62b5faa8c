// Kernels that keep the same table in the shared memory of every block, or sums that they pass on.
#include "indexes.cuh"

// proof: x global covering
__global__ void table_of_literal_size(const int *in, int *out, int n) {
    __shared__ int table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = k * k;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[in[i]];
}

// proof: x global covering
__global__ void table_in_dynamic_memory(const int *in, int *out, int n, int m) {
    extern __shared__ int table[];
    int step = blockDim.x;
    for (int k = threadIdx.x; k < m; k += step) table[k] = in[k];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[in[i]];
}

// proof: x global covering, block.x >= 64
__global__ void table_from_the_first_threads(const int *in, int *out, int n) {
    __shared__ int table[64];
    if (threadIdx.x < 64) table[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[in[i]];
}

// proof: x global covering
__global__ void table_from_one_thread(const int *in, int *out, int n) {
    __shared__ int table[8];
    if (threadIdx.x == 0) {
        for (int k = 0; k < 8; k++) table[k] = in[k];
    }
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = table[in[i]];
}

// proof: x global any
__global__ void table_and_grid_stride(const int *in, int *out, int n) {
    __shared__ int table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = in[k];
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = table[in[i]];
}

// proof: x global covering
__global__ void table_refilled(const int *in, int *out, int n, int m) {
    __shared__ int table[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int part = 0; part < m; part++) {
        for (int k = threadIdx.x; k < 128; k += blockDim.x) table[k] = in[128 * part + k];
        __syncthreads();
        sum += table[i % 128];
        __syncthreads();
    }
    if (i < n) out[i] = sum;
}

// proof: x global covering, y global covering
__global__ void table_by_rank_in_a_2d_block(const int *in, int *out, int width, int height) {
    __shared__ int table[256];
    for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < 256; k += blockDim.x * blockDim.y) table[k] = in[k];
    __syncthreads();
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = table[in[y * width + x]];
}

// proof: x global covering, y global covering
__global__ void table_by_axes_in_a_2d_block(const int *in, int *out, int width, int height) {
    __shared__ int table[256];
    for (int row = threadIdx.y; row < 16; row += blockDim.y) {
        for (int k = threadIdx.x; k < 16; k += blockDim.x) table[16 * row + k] = in[16 * row + k];
    }
    __syncthreads();
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = table[in[y * width + x]];
}

// proof: x global covering, y global covering, threads >= 81
__global__ void table_from_the_first_ranks(const int *in, int *out, int width, int height) {
    __shared__ int table[81];
    int rank = threadIdx.y * blockDim.x + threadIdx.x;
    if (rank < 81) table[rank] = in[rank];
    __syncthreads();
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = table[in[y * width + x]];
}

// proof: x global covering, y global covering, block.x >= 5, block.y >= 3
__global__ void table_from_a_corner(const int *in, int *out, int width, int height) {
    __shared__ int table[15];
    if (threadIdx.x < 5 && threadIdx.y < 3) table[5 * threadIdx.y + threadIdx.x] = in[5 * threadIdx.y + threadIdx.x];
    __syncthreads();
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = table[in[y * width + x]];
}

// proof: x global any
__global__ void histogram(const int *in, int *out, int n) {
    __shared__ int bins[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 256; k += blockDim.x) atomicAdd(&out[k], bins[k]);
}

// proof: x global covering
// weaker with -G
__global__ void count_for_each_block(const int *in, int *out, int n) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i]) atomicAdd(&count, 1);
    __syncthreads();
    if (threadIdx.x == 0 && count != 0) atomicAdd(out, count);
}
