// Kernels that carry something from their block through local, shared or global memory.
#include "indexes.cuh"

// unproven
__global__ void thread_in_local_array(const int *in, int *out, int n, int m) {
    int slots[16] = {};
    slots[m & 15] = threadIdx.x;
    int i = global_x();
    if (i < n) out[i] = slots[in[i] & 15];
}

// unproven
__global__ void local_array_counts_to_thread(const int *in, int *out, int n, int m) {
    int slots[16] = {}, k = 0;
#pragma unroll 1
    do slots[slots[m & 15] & 15]++;
    while (++k < (int)threadIdx.x);
    int i = global_x();
    if (i < n) out[i] = slots[in[i] & 15];
}

// at most: x global exact
__global__ void local_histogram(const int *in, int *out, int n) {
    int bins[16] = {};
    for (int i = global_x(); i < n; i += total_x()) out[i] = bins[in[i] & 15]++;
}

// at most: x global exact
__global__ void local_array_between_loops(const int *in, int *out, int n, int m, int width) {
    int slots[16];
    for (int i = global_x(); i < n; i += total_x()) slots[m & 15] = in[i];
    for (int i = global_x(); i < n; i += total_x()) out[i] = slots[width & 15];
}

// The second pass reads what the first left for its last element.
// at most: x global exact
__global__ void local_array_between_passes(const int *in, int *out, int n, int m, int width, int height) {
    volatile int slots[4];
#pragma unroll 1
    for (int pass = 0; pass < m; pass++) {
#pragma unroll 1
        for (int i = global_x(); i < n; i += total_x()) {
            if (pass > 0) out[i] = slots[width & 3];
            slots[height & 3] = in[i];
        }
    }
}

// at most: x global exact
__global__ void local_or_global_pointer(int *out, int n, int m) {
    int count = 0;
    int *counter = m ? &count : out + n;
    for (int i = global_x(); i < n; i += total_x()) out[i] = ++*counter;
}

// unproven
__global__ void tile_reversed(const int *in, int *out) {
    __shared__ int tile[256];
    int i = global_x();
    tile[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = tile[255 - threadIdx.x];
}

// unproven: a store in shared memory depends on which block it is in
__global__ void tile_by_global_index(const int *in, int *out) {
    __shared__ int tile[256];
    int i = global_x();
    tile[i % 256] = in[i]; // obstacle
    __syncthreads();
    out[i] = tile[(i + 1) % 256];
}

// unproven
__global__ void table_as_long_as_the_block(const int *in, int *out, int n, int m) {
    __shared__ int table[1024];
    table[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[m];
}

// unproven
__global__ void table_of_run_time_length_without_a_loop(const int *in, int *out, int n, int m) {
    __shared__ int table[1024];
    if (threadIdx.x < m) table[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % m];
}

// unproven
__global__ void table_of_thread_numbers(int *out, int n, int m) {
    __shared__ int table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = threadIdx.x;
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[m];
}

// unproven
__global__ void table_differs_by_block(const int *in, int *out, int n, int m) {
    __shared__ int table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = in[blockIdx.x + k];
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[m];
}

// unproven on 2 axes
__global__ void table_with_step_of_x_alone(const int *in, int *out, int m, int width, int height) {
    __shared__ int table[256];
    for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < 256; k += 2 * blockDim.x) table[k] = in[k];
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[y * width + x] = table[m];
}

// unproven on 2 axes
__global__ void table_filled_by_the_diagonal(const int *in, int *out, int m, int width, int height) {
    __shared__ int table[16];
    if (threadIdx.x == threadIdx.y && threadIdx.x < m) table[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[y * width + x] = table[x % m];
}

// With 32 threads, one thread makes all the stores to an entry, in order.
// unproven
__global__ void table_entries_overwritten(const int *in, int *out, int n, int m) {
    __shared__ int table[32];
    for (int k = threadIdx.x; k < m; k += blockDim.x) table[k % 32] = in[k];
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % 32];
}

// Thread 0 makes both stores to entry 128 only if the block divides 128.
// unproven
__global__ void table_patched_without_a_barrier(const int *in, int *out, int n) {
    __shared__ int table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = in[k];
    if (threadIdx.x == 0) table[128] = 0;
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % 256];
}

// unproven
__global__ void ticket_for_each_block(int *out, int n) {
    __shared__ int ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(out, 1);
    __syncthreads();
    if (global_x() < n) out[global_x() + 1] = ticket;
}

// unproven
__global__ void flag_for_each_block(const int *in, int *out, int n) {
    __shared__ int found;
    found = 0;
    __syncthreads();
    int i = global_x();
    if (i < n && in[i]) found = 1;
    __syncthreads();
    if (i < n) out[i] = found;
}

// unproven
__global__ void counter_in_shared_memory(int *out, int n) {
    __shared__ int count;
    count = 0;
    __syncthreads();
    if (global_x() < n) out[global_x()] = atomicAdd(&count, 1); // obstacle
}

// unproven
__global__ void shared_or_global_pointer(int *out, int n, int m) {
    __shared__ int count;
    count = 0;
    __syncthreads();
    int *counter = m ? &count : out + n;
    if (global_x() < n) out[global_x()] = atomicAdd(counter, 1);
}

// unproven
__global__ void shared_pointer_through_local_array(int *out, int n, int m) {
    __shared__ int count;
    count = 0;
    __syncthreads();
    int *counters[4] = {out, &count, out + 1, out + 2};
    if (global_x() < n) out[global_x()] = atomicAdd(counters[m & 3], 1);
}

// unproven
__global__ void shared_pointer_through_a_shuffle(int *out, int n) {
    __shared__ int count;
    count = 0;
    __syncthreads();
    int *counter = (int *)__shfl_sync(all_lanes, (size_t)&count, 0);
    if (global_x() < n) atomicMax(out, atomicAdd(counter, 1));
}

// at most: x strided exact
__global__ void rows_counted_in_shared_memory(int *out, int width, int height) {
    __shared__ int rows;
    rows = 0;
    for (int row = blockIdx.x; row < height; row += gridDim.x) {
        __syncthreads();
        int before = rows;
        __syncthreads();
        rows = before + 1;
        for (int x = threadIdx.x; x < width; x += blockDim.x) out[row * width + x] = before;
    }
}

// at most: x global exact
__global__ void scratch_for_each_thread(int *out, volatile int *scratch, int n) {
    for (int i = global_x(); i < n; i += total_x()) out[i] = atomicAdd((int *)&scratch[global_x()], 1);
}

// It is right with 256 threads in all.
// at most: x global exact
__global__ void earlier_element_of_the_thread(int *out, int n) {
    for (int i = global_x(); i < n; i += total_x()) out[i + 256] += out[i];
}

// unproven: a volatile access to global memory
__global__ void volatile_neighbour(volatile int *out, int n) {
    int i = global_x();
    if (i < n) out[i] = out[i ^ 1] + 1; // obstacle
}

// Thread 31 is the last only in a block of 32.
// unproven
__global__ void last_thread_marks_its_local_array(int *out, int n, int m) {
    int slots[16] = {};
    if (threadIdx.x == blockDim.x - 1) slots[m & 15] = 1;
    if (threadIdx.x == 31) out[blockIdx.x] = slots[n & 15];
}

// unproven
__global__ void last_thread_stores_its_number(int *out) {
    if (threadIdx.x == blockDim.x - 1) out[blockIdx.x] = threadIdx.x;
}

// unproven
__global__ void table_folded_at_run_time(const int *in, int *out, int n, int m) {
    __shared__ int table[512];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k % m] = in[k];
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % 32];
}

// unproven
__global__ void table_stores_overlap(int *out, int n) {
    __shared__ int table[512];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) {
        table[k] = 1;
        table[k + 32] = 2;
    }
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % 32];
}

// unproven
__global__ void table_loops_overlap(int *out, int n) {
    __shared__ int table[512];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = 1;
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k + 32] = 2;
    __syncthreads();
    if (global_x() < n) out[global_x()] = table[global_x() % 32];
}
