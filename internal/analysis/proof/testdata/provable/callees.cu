// Kernels whose indexes or accesses are in other functions, those of cooperative groups among them.
#include "indexes.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

struct Range {
    int first, step;
};

__device__ __noinline__ int element() { return global_x(); }
__device__ __noinline__ Range range() { return {global_x(), total_x()}; }
__device__ __noinline__ bool is_inside(int i, int n) { return i < n; }
__device__ __noinline__ void copy_one(const int *from, int *to) { *to = *from; }
__device__ __noinline__ int index_from(int block, int size, int thread) { return block * size + thread; }

__device__ __noinline__ void fill(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) out[i] = 1;
}

// proof: x global covering
__global__ void index_from_a_callee(int *out, int n) {
    int i = element();
    if (i < n) out[i] = 1;
}

// proof: x global covering
__global__ void index_from_arguments(int *out, int n) {
    int i = index_from(blockIdx.x, blockDim.x, threadIdx.x);
    if (i < n) out[i] = 1;
}

// proof: x global covering
__global__ void check_in_a_callee(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (is_inside(i, n)) out[i] = 1;
}

// proof: x global covering
__global__ void access_in_a_callee(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) copy_one(&in[i], &out[i]);
}

// proof: x global any
__global__ void loop_in_a_callee(int *out, int n, int m) {
    fill(out, n);
    fill(out + n, m);
}

// proof: x global any
// weaker with -G
__global__ void range_in_a_struct(int *out, int n) {
    Range r = range();
    for (int i = r.first; i < n; i += r.step) out[i] = 1;
}

// proof: x global covering
// weaker with -G
__global__ void rank_in_the_grid(const int *in, int *out, int n) {
    int i = cg::this_grid().thread_rank();
    if (i < n) out[i] = in[i];
}

// proof: x global any
// weaker with -G
__global__ void stride_of_the_grid(const int *in, int *out, int n) {
    cg::grid_group grid = cg::this_grid();
    for (size_t i = grid.thread_rank(); i < n; i += grid.size()) out[i] = in[i];
}

// proof: x global covering
// weaker with -G
__global__ void rank_in_the_block(const int *in, int *out, int n) {
    cg::thread_block block = cg::this_thread_block();
    int i = block.group_index().x * block.size() + block.thread_rank();
    if (i < n) out[i] = in[i];
}

// proof: x global covering, whole warps, elements.x = 0.03125
// weaker with -G
__global__ void tile_for_each_element(const int *in, int *out, int n) {
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= n) return;
    int value = in[32 * row + tile.thread_rank()];
    out[32 * row + tile.thread_rank()] = tile.shfl_xor(value, 1);
}
