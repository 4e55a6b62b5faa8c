// Kernels with a thread for each element.
#include "indexes.cuh"

#include <cassert>
#include <cstdio>

// proof: x global covering
__global__ void checked(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}

// proof: x global covering
__global__ void early_return(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    out[i] = in[i] + i;
}

// proof: x global exact
__global__ void unchecked(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 1; // obstacle
}

// proof: x global covering
__global__ void interior(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
}

// proof: x global covering
__global__ void counted_from_one(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    if (i <= n) out[i] = in[i];
}

// proof: x global covering
__global__ void backwards(const int *in, int *out, int n) {
    int i = n - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
    if (i >= 0) out[i] = in[i];
}

// proof: x global covering, elements.x = 4
__global__ void four_elements_each(const int *in, int *out, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) *(int4 *)&out[i] = *(const int4 *)&in[i];
}

// proof: x global any, extent.x >= 1000
__global__ void literal_bound(const int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 1000) out[i] = in[i];
}

// proof: x global covering
__global__ void first_thread_stores_the_size(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) out[n] = n;
    if (i < n) out[i] = in[i];
}

// proof: x global covering
__global__ void clamped_load(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = in[min(i, n - 1)];
    if (i < n) out[i] = value;
}

// proof: x global covering
__global__ void index_of_64_bits(const int *in, int *out, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}

// proof: x global covering
__global__ void index_widened_afterwards(const int *in, int *out, long long n) {
    long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}

// proof: x global covering, blocks <= 8388607
__global__ void unsigned_24_bits(const int *in, int *out, int n) {
    int i = __umul24(blockIdx.x, blockDim.x) + threadIdx.x;
    if (i < n) out[i] = in[i];
}

// proof: x global covering, blocks <= 8388607
__global__ void signed_24_bits(const int *in, int *out, int n) {
    int i = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
    if (i < n) out[i] = in[i];
}

// proof: x global covering
__global__ void row_and_column_by_division(const int *in, int *out, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int y = i / width, x = i % width;
    if (y < height) out[x * height + y] = in[i];
}

// proof: x global covering, y global covering
__global__ void image(const int *in, int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    out[y * width + x] = in[x * height + y];
}

// proof: x global covering, y global exact
__global__ void image_with_unchecked_rows(int *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width) out[y * width + x] = 1; // obstacle
}

// proof: x global covering, y global covering, z global covering
__global__ void volume(int *out, int n, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < width && y < height && z < n) out[(z * height + y) * width + x] = x + y + z;
}

// proof: x global covering, y single exact
__global__ void batch_of_vectors(const int *in, int *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < width) out[blockIdx.y * width + x] = in[x];
}

// proof: x global covering, y single exact
__global__ void second_axis_unused(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 1;
}

// proof: x global covering
__global__ void inner_product(const int *in, int *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int sum = 0;
    for (int k = 0; k < m; k++) sum += in[i * m + k] * in[k];
    out[i] = sum;
}

// proof: x global covering
__global__ void loop_on_data(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int steps = 0;
    for (int value = in[i]; value > 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
    out[i] = steps;
}

// proof: x global covering
__global__ void switch_on_data(const int *in, int *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    switch (in[i]) {
    case 0: out[i] = m; break;
    case 1: out[i] = i; break;
    case 2: atomicAdd(&out[n], 1); break;
    case 3: return;
    default: out[i] = -1;
    }
}

// proof: x global covering
__global__ void compaction(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > 0) out[1 + atomicAdd(out, 1)] = in[i];
}

// proof: x global covering
__global__ void local_array(const int *in, int *out, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int counts[8] = {};
    for (int k = 0; k < m; k++) counts[in[i + k] & 7]++;
    out[i] = counts[m & 7];
}

// proof: x global covering, y global covering
__global__ void texture_to_surface(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) surf2Dwrite(tex2D<float>(in, x, y), out, 4 * x, y);
}

// proof: x global covering
__global__ void assertion_and_printf(const int *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    assert(in[i] >= 0);
    printf("%d\n", in[i]);
}
