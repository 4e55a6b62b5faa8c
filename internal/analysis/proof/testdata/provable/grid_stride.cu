// Grid-stride loops, in the forms that the compiler unrolls them to.
#include "indexes.cuh"

// proof: x global any
__global__ void unrolled_as_the_compiler_likes(const int *in, int *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void not_unrolled(const int *in, int *out, int n) {
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_twice(const int *in, int *out, int n) {
#pragma unroll 2
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_three_times(const int *in, int *out, int n) {
#pragma unroll 3
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_four_times(const int *in, int *out, int n) {
#pragma unroll 4
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_eight_times(const int *in, int *out, int n) {
#pragma unroll 8
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_sixteen_times(const int *in, int *out, int n) {
#pragma unroll 16
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void counter_of_unsigned(const int *in, int *out, unsigned n) {
    unsigned step = (unsigned)gridDim.x * blockDim.x;
    for (unsigned i = (unsigned)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void unrolled_counter_of_unsigned(const int *in, int *out, unsigned n) {
    unsigned step = (unsigned)gridDim.x * blockDim.x;
#pragma unroll 4
    for (unsigned i = (unsigned)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void counter_of_size_t(const int *in, int *out, size_t n) {
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void unrolled_counter_of_size_t(const int *in, int *out, size_t n) {
    size_t step = (size_t)gridDim.x * blockDim.x;
#pragma unroll 4
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void counter_of_long_long(const int *in, int *out, long long n) {
    long long step = (long long)gridDim.x * blockDim.x;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void unrolled_counter_of_long_long(const int *in, int *out, long long n) {
    long long step = (long long)gridDim.x * blockDim.x;
#pragma unroll 4
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i];
}

// proof: x global any
__global__ void step_in_a_variable(const int *in, int *out, int n) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void int_counter_to_size_t(const int *in, int *out, size_t n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

// proof: x global any
__global__ void restricted_pointers(const int *__restrict__ in, int *__restrict__ out, int n) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = in[i] + 1;
}

// proof: x global any
__global__ void unrolled_by_hand(const int *in, int *out, int n) {
    int step = gridDim.x * blockDim.x;
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += 2 * step) {
        out[i] = in[i];
        if (i + step < n) out[i + step] = in[i + step];
    }
}

// proof: x global any
__global__ void while_loop(int *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < n) {
        out[i] += m;
        i += gridDim.x * blockDim.x;
    }
}

// proof: x global any
__global__ void from_an_offset(int *out, int n, int m) {
    int step = gridDim.x * blockDim.x;
    for (int i = m + blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) out[i] = i;
}

// proof: x global any
__global__ void downwards(int *out, int n) {
    int step = gridDim.x * blockDim.x;
    for (int i = n - 1 - (blockIdx.x * blockDim.x + threadIdx.x); i >= 0; i -= step) out[i] = i;
}

// proof: x global any
__global__ void up_to_a_literal(int *out) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 100000; i += step) out[i] = i;
}

// proof: x global any
__global__ void continue_on_data(const int *in, int *out, int n) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
        if (in[i] < 0) continue;
        atomicAdd(&out[in[i]], 1);
    }
}

// proof: x global any
__global__ void loop_in_the_body(const int *in, int *out, int n, int m) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int sum = 0;
        for (int k = 0; k < m; k++) sum += in[i * m + k];
        out[i] = sum;
    }
}

// proof: x global any
__global__ void loop_around_it(int *out, int n, int m) {
    for (int k = 0; k < m; k++) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[k * n + i] = k;
    }
}

// proof: x global any
__global__ void one_loop_after_another(int *out, int n, int m) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += step) out[i] = 1;
    for (int i = first; i < m; i += step) out[n + i] = 2;
}

// proof: x global any
__global__ void sine_with_scratch_space(float *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = sinf(out[i]);
}

// proof: x global any, y global any
__global__ void strides_on_both_axes(int *out, int width, int height) {
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) {
        for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x) {
            out[y * width + x] = x + y;
        }
    }
}

// proof: x global any, y global covering
__global__ void stride_on_one_axis(int *out, int width, int height) {
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= height) return;
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x) out[y * width + x] = x;
}
