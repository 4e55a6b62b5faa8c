// Tests that look like bounds checks, but do not stop the extra threads of a larger grid.
#include "indexes.cuh"

// at most: x global exact
__global__ void lower_bound(int *out, int n) {
    int i = global_x();
    if (i >= n) out[i] = 1;
}

// at most: x global exact
__global__ void all_but_one(int *out, int n) {
    int i = global_x();
    if (i != n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_or_flag(int *out, int n, int m) {
    int i = global_x();
    if (i < n || m) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_remainder(int *out, int n, int m) {
    int i = global_x();
    if (i % m < n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_low_bits(int *out, int n) {
    int i = global_x();
    if ((i & 1023) < n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_a_byte(int *out) {
    int i = global_x();
    if ((signed char)i < 100) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_a_short(int *out) {
    int i = global_x();
    if ((short)i < 1000) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_shifted_bits(int *out, int n) {
    unsigned i = global_x();
    if (i << 24 < n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_falling_index(int *out, int n, int m) {
    int i = global_x();
    if (m - i < n) out[i] = 1;
}

// Beyond n, the difference wraps around and passes.
// at most: x global exact
__global__ void unsigned_difference(int *out, unsigned n) {
    unsigned i = global_x();
    if (n - i > 4) out[i] = 1;
}

// at most: x global exact
__global__ void outside_a_range(int *out, int n, int m) {
    int i = global_x();
    if ((unsigned)(i - m) >= n) out[i] = 1;
}

// at most: x global exact
__global__ void sign_bit_as_lower_bound(int *out, int n) {
    int i = global_x();
    if ((unsigned)(i - n) >> 31 == 0) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_a_hash(int *out, unsigned threshold) {
    unsigned i = global_x();
    if (i * 2654435761u < threshold) out[i] = 0;
}

// The generator is that of Numerical Recipes.
// at most: x global exact
__global__ void bound_on_a_random_number(int *out, unsigned threshold) {
    unsigned i = global_x();
    if (i * 1664525u + 1013904223u < threshold) out[i] = 0;
}

// at most: x global exact
__global__ void search_for_a_hash(int *out, unsigned target) {
    unsigned i = global_x();
    if (i * 1103515245u + 12345u == target) *out = i;
}

// at most: x global exact
__global__ void bound_that_grows_with_the_index(int *out, int n) {
    int i = global_x();
    if (i < n + 2 * i) out[i] = 1;
}

// at most: x global exact
__global__ void bound_read_for_each_thread(const int *in, int *out) {
    int i = global_x();
    if (i < in[i]) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_data(const int *in, int *out, int n) {
    int i = global_x();
    if (in[i] < n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_on_a_ticket(int *out, int n) {
    int i = global_x();
    if (atomicAdd(out, 1) < n) out[i + 1] = 1;
}

// at most: x global exact
__global__ void bound_on_clamped_index(int *out, int n, int m) {
    int i = global_x();
    if (min(i, m) < n) out[i] = 1;
}

// at most: x global exact
__global__ void bound_is_the_total(int *out) {
    int i = global_x();
    if (i < total_x() - 1) out[i] = 1;
}

// at most: x global exact
__global__ void divided_by_negative_literal(int *out, int n) {
    int i = global_x();
    if (i / -3 < n) out[i] = 1;
}

// at most: x global exact
__global__ void store_after_the_check(int *out, int n) {
    int i = global_x();
    if (i < n) out[2 * i] = 1;
    out[2 * i + 1] = 2;
}

// at most: x global exact
__global__ void store_in_the_else(const int *in, int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i];
    else out[i] = 0;
}

// at most: x global exact
__global__ void load_before_the_check(const int *in, int *out, int n) {
    int i = global_x(), value;
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(value) : "l"(in + i));
    if (i < n) out[i] = value;
}

// The extra threads read before the start of the buffer.
// at most: x global exact
__global__ void clamped_on_the_wrong_side(const int *in, int *out, int n, int m) {
    int i = global_x(), value;
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(value) : "l"(in + min(n - 1 - i, m)));
    if (i < n) out[i] = value;
}

// at most: x global exact
__global__ void count_of_all_threads(int *out, int n) {
    int i = global_x();
    atomicAdd(out, 1);
    if (i < n) out[i + 1] = 1;
}

// at most: x global exact
__global__ void clamped_increment(int *out, int n) {
    atomicAdd(&out[min(global_x(), n - 1)], 1);
}

// at most: x global exact
__global__ void trap_beyond_the_bound(int *out, int n) {
    int i = global_x();
    if (i >= n) __trap();
    out[i] = 1;
}

// at most: x global covering, y global exact
__global__ void only_x_is_checked(int *out, int width) {
    int x = global_x(), y = global_y();
    if (x < width) out[y * width + x] = 1;
}

// An x beyond the width lands in the next row.
// at most: x global exact, y global covering
__global__ void only_the_offset_is_checked(int *out, int n, int width) {
    int i = global_y() * width + global_x();
    if (i < n) atomicAdd(&out[i], 1);
}

// at most: x global exact, y global exact
__global__ void either_axis_in_range(int *out, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width && y >= height) return;
    out[y * width + x] = 1;
}

// at most: x global exact, y global exact
__global__ void triangle(int *out, int width) {
    int x = global_x(), y = global_y();
    if (x < y) out[y * width + x] = 1;
}

// unproven
__global__ void bound_on_the_block(int *out, int n) {
    if (blockIdx.x * blockDim.x < n) out[global_x()] = 1;
}

// at most: x global any, extent.x >= 5000
__global__ void larger_of_two_literals(int *out) {
    int i = global_x();
    if (i < 10 || i == 4999) out[i] = 1;
}

// The product wraps around from 256 on.
// at most: x global exact
__global__ void bound_on_a_power(int *out, unsigned threshold) {
    unsigned i = global_x();
    if (i * i * i * i < threshold) out[i] = 0;
}

// at most: x global exact
__global__ void bound_on_a_square_of_a_hash(int *out, unsigned threshold) {
    unsigned i = global_x();
    unsigned hash = i * 61 + 7;
    if (hash * hash < threshold) out[i] = 0;
}
