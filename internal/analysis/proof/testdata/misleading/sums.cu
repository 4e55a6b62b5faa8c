// Histograms in shared memory whose totals depend on how the threads are grouped.
#include "indexes.cuh"

// unproven
__global__ void bins_start_at_one(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 1;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_stored_and_not_added(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) out[k] = bins[k];
}

// unproven
__global__ void bins_added_with_a_bias(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[k], bins[k] + 1);
}

// unproven
__global__ void bins_added_above_a_threshold(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) if (bins[k] > 1) atomicAdd(&out[k], bins[k]);
}

// The amounts may be negative.
// unproven
__global__ void bins_added_if_positive(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[i % 64], in[i]);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) if (bins[k] > 0) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_added_if_a_neighbour_is_used(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) if (bins[k ^ 1]) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_choose_their_address(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[bins[k]], bins[k]);
}

// unproven
__global__ void largest_bin_of_any_block(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicMax(&out[k], bins[k]);
}

// unproven
__global__ void maxima_added_up(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicMax(&bins[i % 64], in[i]);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_added_as_floats(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd((float *)&out[k], __int_as_float(bins[k]));
}

// unproven
__global__ void bins_added_too_early(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_added_by_every_thread(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    atomicAdd(out, bins[0]);
}

// unproven
__global__ void bins_added_by_the_first_block(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    if (i == 0) atomicAdd(out, bins[0]);
}

// at most: x global exact
__global__ void bins_count_the_extra_threads(int *out, int m) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    atomicAdd(&bins[i % m], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 64; k += blockDim.x) atomicAdd(&out[k], bins[k]);
}

// unproven
__global__ void bins_added_more_often_in_later_blocks(const int *in, int *out, int n) {
    __shared__ int bins[64];
    for (int k = threadIdx.x; k < 64; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    int k = 0;
#pragma unroll 1
    do {
        if (threadIdx.x == 0) atomicAdd(out, bins[0]);
    } while (++k < i);
}

// It is right for 128 threads, and any block of 256 counts half of the bins twice.
// unproven
__global__ void bins_added_in_literal_steps(const int *in, int *out, int n) {
    __shared__ int bins[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    if (global_x() < n) atomicAdd(&bins[in[global_x()]], 1);
    __syncthreads();
    for (int k = threadIdx.x; k < 256; k += 128) atomicAdd(&out[k], bins[k]);
}
