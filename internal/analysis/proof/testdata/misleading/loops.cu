// Loops that look like grid-stride loops, or whose length depends on the block.
#include "indexes.cuh"

// at most: x global exact
__global__ void step_is_a_literal(int *out, int n) {
    for (int i = global_x(); i < n; i += 4096) atomicAdd(&out[i], 1);
}

// unproven
__global__ void step_is_the_block(int *out, int n) {
    for (int i = global_x(); i < n; i += blockDim.x) atomicAdd(&out[i], 1);
}

// unproven
__global__ void step_is_the_grid(int *out, int n) {
    for (int i = global_x(); i < n; i += gridDim.x) atomicAdd(&out[i], 1);
}

// at most: x global exact
__global__ void step_is_twice_the_total(int *out, int n) {
    for (int i = global_x(); i < n; i += 2 * total_x()) out[i] = 1;
}

// at most: x global exact
__global__ void step_is_one_more(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x() + 1) out[i] = 1;
}

// at most: x global exact, y global exact
__global__ void step_of_other_axis(int *out, int width, int height) {
    int y = global_y();
    for (int x = global_x(); x < width && y < height; x += total_y()) out[y * width + x] = 1;
}

// at most: x global exact
__global__ void step_doubles(int *out, int n) {
    for (int i = global_x(), step = total_x(); i < n; i += step, step *= 2) out[i] = 1;
}

// at most: x global exact
__global__ void start_is_scaled_and_step_is_not(int *out, int n) {
    for (int i = 2 * global_x(); i < n; i += total_x()) atomicAdd(&out[i], 1);
}

// at most: x global exact
__global__ void iteration_in_value(int *out, int n) {
    for (int i = global_x(), k = 0; i < n; i += total_x(), k++) out[i] = k;
}

// at most: x global exact
__global__ void thread_in_value(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) out[i] = global_x();
}

// at most: x global exact
__global__ void running_sum(const int *in, int *out, int n) {
    int sum = 0;
    for (int i = global_x(); i < n; i += total_x()) out[i] = sum += in[i];
}

// at most: x global exact
__global__ void previous_element(const int *in, int *out, int n) {
    int previous = 0;
    for (int i = global_x(); i < n; i += total_x()) {
        out[i] = previous;
        previous = in[i];
    }
}

// at most: x global covering
__global__ void flag_for_first_element(int *out, int n) {
    bool first = true;
    for (int i = global_x(); i < n; i += total_x()) {
        if (first) out[i] = 1;
        first = false;
    }
}

// at most: x global exact
__global__ void test_for_last_element(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) out[i] = i + total_x() < n;
}

// at most: x global exact
__global__ void index_after_the_loop(int *out, int n) {
    int i = global_x();
    for (; i < n; i += total_x()) out[i] = 1;
    if (global_x() == 0) out[n] = i;
}

// at most: x global exact
__global__ void break_on_data(const int *in, int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) {
        if (in[i] < 0) break;
        out[i] = 1;
    }
}

// at most: x global exact
__global__ void return_after_the_store(const int *in, int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) {
        out[i] = 1;
        if (in[i] < 0) return;
    }
}

// at most: x global exact
__global__ void at_most_four_iterations(int *out, int n) {
    for (int i = global_x(), k = 0; i < n && k < 4; i += total_x(), k++) out[i] = 1;
}

// at most: x global exact
__global__ void first_iteration_unchecked(int *out, int n) {
    int i = global_x();
    do {
        out[i] = 1;
        i += total_x();
    } while (i < n);
}

// at most: x global exact
__global__ void entry_has_another_bound(int *out, int n, int m) {
    int i = global_x();
    if (i >= m) return;
    do {
        out[i] = 1;
        i += total_x();
    } while (i < n);
}

// at most: x global exact
__global__ void only_some_threads_loop(int *out, int n) {
    if (global_x() % 3 != 0) return;
    for (int i = global_x(); i < n; i += total_x()) out[i] = 1;
}

// at most: x global exact
__global__ void ends_on_equality(int *out, int n) {
    for (int i = global_x(); i != n; i += total_x()) out[i] = 1;
}

// The threads below 100 never start.
// at most: x global exact
__global__ void range_that_wraps(int *out, unsigned n) {
    for (unsigned i = global_x(); i - 100 < n; i += total_x()) out[i] = 1;
}

// at most: x global exact
__global__ void two_loops_over_one_axis(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) {
        for (int j = global_x(); j < n; j += total_x()) atomicAdd(&out[j], 1);
    }
}

// Nothing in the body mentions the counter.
// unproven
__global__ void repeated_by_thread(int *out, int n) {
    if (global_x() >= n) return;
#pragma unroll 1
    for (unsigned k = 0; k <= threadIdx.x; k++) atomicAdd(out, 1);
}

// unproven
__global__ void repeated_by_thread_at_least_once(int *out) {
    int k = 0;
#pragma unroll 1
    do atomicAdd(&out[global_x()], 1);
    while (++k < (int)threadIdx.x);
}

// unproven
__global__ void repeated_in_block_strides(int *out, int n) {
    if (global_x() >= n) return;
#pragma unroll 1
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) atomicAdd(&out[global_x()], 1);
}

// unproven
__global__ void repeated_by_block_size(int *out, int n) {
    if (global_x() >= n) return;
#pragma unroll 1
    for (int k = 0; k < blockDim.x; k++) atomicAdd(out, 1);
}

// at most: x global exact
__global__ void repeated_by_total(int *out, int n) {
    if (global_x() >= n) return;
#pragma unroll 1
    for (int k = 0; k < total_x(); k++) atomicAdd(out, 1);
}

// at most: x global exact
__global__ void grid_stride_repeated_by_thread(int *out, int n) {
    int k = 0;
#pragma unroll 1
    do {
        for (int i = global_x(); i < n; i += total_x()) atomicAdd(&out[i], 1);
    } while (++k < global_x());
}

// unproven
__global__ void row_repeated_by_thread(int *out, int n) {
    int k = 0;
#pragma unroll 1
    do {
        for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&out[blockIdx.x * n + i], 1);
    } while (++k < (int)threadIdx.x);
}

// unproven
__global__ void search_from_the_thread(const int *in, int *out, int n, int m) {
    int k = threadIdx.x;
    while (k < m && in[k] == 0) k++;
    if (global_x() < n && k < m) out[global_x()] = 1;
}

// unproven
__global__ void row_with_literal_step(int *out, int n) {
    for (int i = threadIdx.x; i < n; i += 128) out[blockIdx.x * n + i] = 1;
}

// unproven
__global__ void row_without_a_loop(int *out, int n) {
    if (threadIdx.x < n) out[blockIdx.x * n + threadIdx.x] = 1;
}

// unproven
__global__ void row_counted_by_every_thread(int *out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i + 1] = 1;
    atomicAdd(out, 1);
}

// unproven
__global__ void row_first_iteration_unchecked(int *out) {
    int i = threadIdx.x;
    do {
        out[blockIdx.x * 1000 + i] = 1;
        i += blockDim.x;
    } while (i < 1000);
}

// at most: x global exact
__global__ void step_is_an_argument(int *out, int n, int m) {
    for (int i = global_x(); i < n; i += m) atomicAdd(&out[i], 1);
}

// It is right for 4096 threads, and any grid of 100000 counts elements many times.
// at most: x global exact
__global__ void literal_step_to_a_literal_bound(int *out) {
#pragma unroll 1
    for (int i = global_x(); i < 100000; i += 4096) atomicAdd(&out[i], 1);
}

// It is right for 128 threads, and any block of 512 counts elements many times.
// unproven
__global__ void row_with_literal_step_and_length(int *out) {
#pragma unroll 1
    for (int x = threadIdx.x; x < 512; x += 128) atomicAdd(&out[blockIdx.x * 512 + x], 1);
}
