// Idioms of real projects, named as in shapes.cu. Tests compile this file, since it needs the toolkit's headers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cub/block/block_reduce.cuh>

namespace cg = cooperative_groups;
#define KERNEL extern "C" __global__ void

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    return v;
}

KERNEL bound_row_for_each_warp(float* out, const float* in) {
    __shared__ float rows[4][32];
    rows[threadIdx.x / 32][threadIdx.x % 32] = in[global_x()];
    __syncwarp();
    out[global_x()] = rows[threadIdx.x / 32][31 - threadIdx.x % 32];
}

KERNEL bound_bins_for_each_warp(int* out, const unsigned char* in) {
    __shared__ int bins[6 * 256];
    for (int i = threadIdx.x; i < 6 * 256; i += blockDim.x) bins[i] = 0;
    __syncthreads();
    atomicAdd(&bins[threadIdx.x / 32 * 256 + in[global_x()]], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 6 * 256; i += blockDim.x) atomicAdd(&out[i % 256], bins[i]);
}

KERNEL bound_column_for_each_thread(int* out, const int* in, int top) {
    __shared__ int stacks[32][64];
    stacks[in[global_x()] & 31][threadIdx.x] = 1;
    out[global_x()] = stacks[top][threadIdx.x];
}

KERNEL bound_tile_that_is_only_read(float* out, const float* in, int width) {
    __shared__ float tile[18][18];
    int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
    for (int y = threadIdx.y; y < 18; y += blockDim.y)
        for (int x = threadIdx.x; x < 18; x += blockDim.x) tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    out[(top + threadIdx.y) * width + left + threadIdx.x] = tile[threadIdx.y + 2][threadIdx.x];
}

KERNEL bound_sum_of_all_slots(float* out, const float* in) {
    __shared__ float sums[32];
    float sum = warp_sum(in[global_x()]);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) sum = warp_sum(sums[threadIdx.x]);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

KERNEL bound_cub_at_the_largest_block(float* out, const float* in) {
    using Reduce = cub::BlockReduce<float, 1024>;
    __shared__ Reduce::TempStorage storage;
    float sum = Reduce(storage).Sum(in[global_x()]);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

KERNEL __launch_bounds__(256) bound_literal_tree(float* out, const float* in, int columns) {
    extern __shared__ float partial[];
    float sum = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) sum += in[blockIdx.x * columns + c];
    partial[threadIdx.x] = sum;
    for (int d = 128; d > 0; d /= 2) {
        __syncthreads();
        if (threadIdx.x < d) partial[threadIdx.x] += partial[threadIdx.x + d];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

KERNEL bound_first_warp_only(float* out, const float* in, int columns) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) sum += in[row * columns + c];
    sum = warp_sum(sum);
    if (threadIdx.x == 0) out[row] = sum;
}

KERNEL bound_literal_grid_stride(float* out, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * 128) out[i] *= 2;
}

KERNEL bound_asserted(float* out) {
    if (blockDim.x != 128) __trap();
    out[global_x()] = 0;
}

KERNEL bound_to_y(float* out) { out[blockIdx.y * blockDim.y + threadIdx.y] += 1; }

KERNEL free_tiles_of_a_group(float* out, const float* in) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    float sum = cg::reduce(warp, in[global_x()], cg::plus<float>());
    if (warp.thread_rank() == 0) atomicAdd(out, sum);
}

KERNEL free_grid_sync(float* out, float* in, int n) {
    in[global_x()] += 1;
    cg::this_grid().sync();
    out[global_x()] = in[n - 1 - global_x()];
}

KERNEL free_first_thread_counts(float* out, unsigned* done) {
    out[global_x()] = 0;
    if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0) atomicAdd(done, 1);
}

KERNEL free_few_coefficients(float* out, const float* taps) {
    __shared__ float copy[9];
    if (threadIdx.x < 9) copy[threadIdx.x] = taps[threadIdx.x];
    __syncthreads();
    for (float tap : copy) out[global_x()] *= tap;
}

KERNEL free_sum_of_own_slots(float* out, const float* in, int columns) {
    __shared__ float sums[32];
    const float* row = in + blockIdx.x * columns;
    float sum = threadIdx.x < columns ? row[threadIdx.x] : 0;
    for (int c = threadIdx.x + blockDim.x; c < columns; c += blockDim.x) sum += row[c];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) sum = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

KERNEL free_dynamic_tile(float* out) {
    extern __shared__ float shared[];  // Also the name of its state space.
    shared[threadIdx.x] = out[global_x()];
    __syncthreads();
    out[global_x()] = shared[blockDim.x - 1 - threadIdx.x];
}

KERNEL bound_scaled_by_one_warps_sum(float* out, int columns) {
    float sum = 0, *row = out + blockIdx.x * columns;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) sum += row[c];
    sum = __shfl_sync(~0u, warp_sum(sum), 0);
    for (int c = threadIdx.x; c < columns; c += blockDim.x) row[c] /= sum;
}

KERNEL free_warp_for_each_row(float* out, const float* in, int rows, int columns) {
    int thread = threadIdx.x, warp = thread / warpSize, lane = thread % warpSize;
    int row = blockIdx.x * (blockDim.x / warpSize) + warp;
    if (row >= rows) return;
    float sum = 0;
    for (int c = lane; c < columns; c += warpSize) sum += in[row * columns + c];
    sum = warp_sum(sum);
    if (lane == 0) out[row] = sum;
}

KERNEL free_rank_in_a_group(float* out) { out[blockIdx.x * blockDim.x + cg::this_thread_block().thread_rank()] = 0; }

KERNEL free_first_warp_loads(float* out, const float* in) {
    __shared__ float gains[32];
    if (threadIdx.x < 32) gains[threadIdx.x] = in[blockIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[global_x()] *= gains[threadIdx.x % 32];
}

KERNEL free_tree_that_ends_in_a_warp(float* out, const float* in) {
    extern __shared__ float partial[];
    partial[threadIdx.x] = in[global_x()];
    for (int d = blockDim.x / 2; d >= 32; d /= 2) {
        __syncthreads();
        if (threadIdx.x < d) partial[threadIdx.x] += partial[threadIdx.x + d];
    }
    float sum = warp_sum(partial[threadIdx.x]);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

KERNEL free_blocks_numbered_across(float* out) { out[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] = 0; }
