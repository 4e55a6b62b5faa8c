// Kernels that give each row a block or a warp, or that end with work for the whole block.
#include "../common.cuh"

__device__ inline float sum_over_warp(float value) {
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(0xffffffffu, value, offset);
    return value;
}

// Every thread gets the sum. The block must have whole warps.
__device__ inline float sum_over_block(float value) {
    __shared__ float of_warp[32];
    int lane = threadIdx.x % 32;
    value = sum_over_warp(value);
    __syncthreads();
    if (lane == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return sum_over_warp(lane < blockDim.x / 32 ? of_warp[lane] : 0.0f);
}

extern "C" __global__ void row_entropy(float* out, const float* chances, int columns) {
    const float* row = chances + size_t(blockIdx.x) * columns;
    float sum = 0.0f;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) sum -= row[k] * __logf(row[k] + 1e-6f);
    sum = sum_over_block(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

// Two passes over the row, and the second writes it.
extern "C" __global__ void centre_rows(float* out, const float* in, int columns) {
    size_t first = size_t(blockIdx.x) * columns;
    float sum = 0.0f;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) sum += in[first + k];
    float mean = sum_over_block(sum) / columns;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) out[first + k] = in[first + k] + 2.0f - mean;
}

// No barrier: the block only shares the copying of a row.
extern "C" __global__ void gather_rows(float* out, const float* table, const int* picks, int columns) {
    const float* row = table + size_t(picks[blockIdx.x]) * columns;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) out[size_t(blockIdx.x) * columns + k] = row[k];
}

extern "C" __global__ void warp_matvec(float* out, const float* matrix, const float* vector, int rows, int columns) {
    int row = global_x() / 32;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int k = threadIdx.x % 32; k < columns; k += 32) sum += matrix[size_t(row) * columns + k] * vector[k];
    sum = sum_over_warp(sum);
    if (threadIdx.x % 32 == 0) out[row] = sum;
}

// The length of the table is an argument, so the PTX does not show how much each block adds at its end.
extern "C" __global__ void tally_labels(unsigned* totals, const int* labels, int n, int classes) {
    extern __shared__ unsigned counts[];
    for (int k = threadIdx.x; k < classes; k += blockDim.x) counts[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&counts[labels[i]], 1u);
    __syncthreads();
    for (int k = threadIdx.x; k < classes; k += blockDim.x) atomicAdd(&totals[k], counts[k]);
}

// Each block adds six sums to the same six places.
extern "C" __global__ void inertia_tensor(float* sums, const float4* bodies, int n) {
    float own[6] = {};
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float4 b = bodies[i];
        float products[6] = {b.x * b.x, b.y * b.y, b.z * b.z, b.x * b.y, b.y * b.z, b.z * b.x};
        for (int k = 0; k < 6; ++k) own[k] += b.w * products[k];
    }
    for (int k = 0; k < 6; ++k) {
        float sum = sum_over_block(own[k]);
        if (threadIdx.x == 0) atomicAdd(&sums[k], sum);
    }
}
