// Kernels whose names say whether they depend on their block: bound_* do, and free_* do not.
#define KERNEL extern "C" __global__ void

KERNEL bound_literal_stride(float* out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) out[i] *= 2;
}

KERNEL bound_literal_rows(float* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = 0;
}

KERNEL bound_literal_loop(float* out, int n) {
    float* row = out + blockIdx.x * n;
    for (int i = threadIdx.x; i < n; i += 128) row[i] += 1;
}

// It reads blockDim, but only to clear a counter.
KERNEL bound_stride_despite_block_dim(float* out, int* sizes) {
    out[blockIdx.x * 64 + threadIdx.x] = 1;
    sizes[0] = blockDim.x;
}

KERNEL bound_warp_per_row(float* sums, const float* in, int rows, int columns) {
    int row = blockIdx.x * 4 + threadIdx.x / 32;
    if (row >= rows) return;
    float sum = 0;
    for (int c = threadIdx.x % 32; c < columns; c += 32) sum += in[row * columns + c];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) sums[row] = sum;
}

KERNEL bound_warp_per_row_in_y(float* sums, const float* in, int rows, int columns) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) return;
    float sum = 0;
    for (int c = threadIdx.x; c < columns; c += 32) sum += in[row * columns + c];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x == 0) sums[row] = sum;
}

KERNEL bound_block_per_row(float* out, int columns) { out[blockIdx.x * columns + threadIdx.x] = 0; }

KERNEL bound_fixed_tile(float* out, const float* in, int width) {
    __shared__ float tile[16][17];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    __syncthreads();
    out[y * width + x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL bound_fixed_reduction(float* out, const float* in) {
    __shared__ float partial[256];
    partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
        __syncthreads();
        if (threadIdx.x < d) partial[threadIdx.x] += partial[threadIdx.x + d];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

KERNEL bound_fixed_table(float* out, const float* table, const unsigned char* in) {
    __shared__ float copy[256];
    copy[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = copy[in[i]];
}

KERNEL bound_flattened_tile(float* out, const float* in, int width) {
    __shared__ float tile[256];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    tile[t] = in[y * width + x];
    __syncthreads();
    out[y * width + x] = tile[t ^ 1];
}

KERNEL free_stream(float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] *= 2;
}

KERNEL free_block_per_row(float* out, int columns) {
    for (int c = threadIdx.x; c < columns; c += blockDim.x) out[blockIdx.x * columns + c] += 1;
}

KERNEL free_shared_table(float* out, const float* table, const unsigned char* in) {
    __shared__ float copy[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) copy[i] = table[i];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = copy[in[i]];
}

KERNEL free_warp_sums(float* out, const float* in) {
    __shared__ float sums[32];
    float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int w = 1; w < blockDim.x / 32; w++) sum += sums[w];
    atomicAdd(out, sum);
}

KERNEL free_ignores_y(float* out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < width) out[blockIdx.y * width + x] += 1;
}

KERNEL free_column_major(float* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[x * height + y] += 1;
}

__device__ __noinline__ int index_of_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL free_not_inlined(float* out) { out[index_of_thread()] = 0; }
