// Indexes that look like the global index, and cancellations that are not real.
#include "indexes.cuh"

// unproven: depends on threadIdx.x
__global__ void literal_for_block_size(int *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) out[i] = 1; // obstacle
}

// unproven on 2 axes
__global__ void block_size_of_other_axis(int *out, int width, int height) {
    int x = blockIdx.x * blockDim.y + threadIdx.x;
    int y = blockIdx.y * blockDim.x + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = 1;
}

// unproven on 2 axes
__global__ void thread_of_other_axis(int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.y;
    int y = blockIdx.y * blockDim.y + threadIdx.x;
    if (x < width && y < height) out[y * width + x] = 1;
}

// unproven
__global__ void grid_size_for_block_size(int *out, int n) {
    int i = blockIdx.x * gridDim.x + threadIdx.x;
    if (i < n) out[i] = 1;
}

// unproven
__global__ void two_elements_a_block_apart(const int *in, int *out, int n) {
    int i = 2 * blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] + in[i + blockDim.x];
}

// unproven: a store depends on the block, and not only on the global index, on x
__global__ void thread_index_in_value(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = threadIdx.x; // obstacle
}

// unproven
__global__ void start_of_block(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = i - threadIdx.x;
}

// unproven
__global__ void remainder_by_block_size(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = i % blockDim.x;
}

// unproven
__global__ void total_over_block_size(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = total_x() / blockDim.x;
}

// unproven
__global__ void total_times_grid_size(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = total_x() * gridDim.x;
}

// The two agree only where the block's size is a power of two.
// unproven
__global__ void or_for_plus(int *out, int n) {
    int i = blockIdx.x * blockDim.x | threadIdx.x;
    if (i < n) out[i] = 1;
}

// The two roundings add up to one only for an even block.
// at most: x global covering, whole warps
__global__ void halves_rounded_apart(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = blockIdx.x * blockDim.x / 2 + threadIdx.x / 2;
}

// unproven
__global__ void warps_of_64(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = blockIdx.x * (blockDim.x / 64) + threadIdx.x / 64;
}

// unproven
__global__ void mask_wider_than_a_warp(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = threadIdx.x & 63;
}

// unproven
__global__ void bit_above_the_lane(int *out, int n) {
    int i = global_x();
    if (i < n && (threadIdx.x & 32)) out[i] = 1;
}

// unproven
__global__ void remainder_by_three(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = threadIdx.x % 3;
}

// at most: x global covering, whole warps
__global__ void parity_of_thread(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = threadIdx.x & 1;
}

// Where the block starts decides how the sum is rounded.
// unproven
__global__ void sum_of_floats(float *out, int n, float step) {
    int i = global_x();
    if (i < n) out[i] = blockIdx.x * blockDim.x * step + threadIdx.x * step;
}

// unproven
__global__ void thread_cut_to_a_byte(int *out, int n) {
    int i = blockIdx.x * blockDim.x + (unsigned char)threadIdx.x;
    if (i < n) out[i] = 1;
}

// unproven
__global__ void block_cut_to_16_bits(int *out, int n) {
    int i = (unsigned short)(blockIdx.x * blockDim.x) + threadIdx.x;
    if (i < n) out[i] = 1;
}

// unproven
__global__ void shifted_out_and_back(int *out, int n) {
    int i = blockIdx.x * blockDim.x + (threadIdx.x << 24 >> 24);
    if (i < n) out[i] = 1;
}

// unproven
__global__ void sign_of_byte_of_thread(const int *in, int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = (signed char)threadIdx.x < 0 ? in[i] : 7;
}

// unproven
__global__ void bit_of_thread_shifted_into_sign(int *out, int n) {
    int i = global_x();
    if (i < n && (int)(threadIdx.x << 23) >= 0) out[i] = 1;
}

// The first thread of each block adds four billion.
// unproven
__global__ void unsigned_minus_one_widened(size_t *out, int n) {
    int i = global_x();
    if (i < n) out[i] = (size_t)blockIdx.x * blockDim.x + (threadIdx.x - 1);
}

// unproven
__global__ void hashes_widened_apart(size_t *out, int n) {
    int i = global_x();
    unsigned of_block = blockIdx.x * blockDim.x * 0x61C88647u;
    unsigned of_thread = threadIdx.x * 0x61C88647u;
    if (i < n) out[i] = (size_t)of_block + of_thread;
}

// unproven
__global__ void small_hashes_widened_apart(size_t *out, int n) {
    int i = global_x();
    unsigned of_block = blockIdx.x * blockDim.x * 1664525u;
    unsigned of_thread = threadIdx.x * 1664525u;
    if (i < n) out[i] = (size_t)of_block + of_thread;
}

// unproven
__global__ void high_half_by_subtraction(size_t *out, int n, size_t seed) {
    int i = global_x();
    size_t hash = (seed ^ threadIdx.x) * seed;
    if (i < n) out[i] = hash - (unsigned)hash;
}

// unproven
__global__ void two_ways_to_widen(long long *out, int n) {
    int i = global_x();
    int mask = threadIdx.x < 64 ? -1 : 0;
    if (i < n) out[i] = (long long)(unsigned)mask - mask;
}

// unproven
__global__ void high_product(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = __umulhi(blockIdx.x, blockDim.x) + threadIdx.x;
}

// The first product drops the high bits of the block's start.
// unproven
__global__ void product_of_24_bits_in_parts(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = __umul24(blockIdx.x * blockDim.x, 3) + 3 * threadIdx.x;
}

// unproven
__global__ void thread_chosen_by_data(const int *in, int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i] ? i : threadIdx.x;
}

// at most: x global exact
__global__ void total_in_value(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = total_x();
}

// at most: x global exact
__global__ void mirrored_in_the_grid(int *out, int n) {
    int i = total_x() - 1 - global_x();
    if (i < n) out[i] = 1;
}

// at most: x global exact, y global covering
__global__ void rows_as_wide_as_the_grid(int *out, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[y * total_x() + x] = 1;
}

// unproven on 3 axes
__global__ void only_z_is_wrong(int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = threadIdx.z;
}

// unproven: %warpid
__global__ void warp_number(int *out, int n) {
    int i = global_x(), warp;
    asm("mov.u32 %0, %%warpid;" : "=r"(warp));
    if (i < n) out[i] = warp; // obstacle
}

// unproven: %smid
__global__ void multiprocessor_number(int *out, int n) {
    int i = global_x(), sm;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    if (i < n) out[i] = sm;
}

// unproven: %dynamic_smem_size
__global__ void size_of_dynamic_shared_memory(int *out, int n) {
    int i = global_x(), bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    if (i < n) out[i] = bytes;
}

// unproven: %clock
__global__ void two_readings_of_the_clock(int *out, int n) {
    int i = global_x();
    int start = clock();
    if (i < n) out[i] = (int)clock() - start;
}
