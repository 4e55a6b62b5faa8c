// Kernels whose dependence on the block is in a function that they call.
#include "indexes.cuh"

#include <cassert>
#include <cstdio>

struct Position {
    int global, in_block;
};

__device__ __noinline__ int thread_in_block() { return threadIdx.x; }
__device__ __noinline__ int low_byte(unsigned char x) { return x; }
__device__ __noinline__ Position position() { return {global_x(), (int)threadIdx.x}; }
__device__ __noinline__ int choose(Position p, bool global) { return global ? p.global : p.in_block; }
__device__ __noinline__ void add_thread(int *x) { *x += threadIdx.x; }
__device__ __noinline__ int next(int *state) { return ++*state; }
__device__ __noinline__ void store_one(int *p) { *p = 1; }
__device__ __noinline__ void wait_for_block() { __syncthreads(); }
__device__ __noinline__ int depth(int k) { return k < 2 ? threadIdx.x : depth(k - 1) * depth(k - 2); }

__device__ __noinline__ void leave_beyond(int i, int n) {
    if (i >= n) return;
    asm volatile("");
}

__device__ __noinline__ void end_late_threads() {
    if (threadIdx.x >= 64) asm volatile("exit;");
}

// unproven
__global__ void callee_reads_thread(int *out, int n) {
    if (global_x() < n) out[global_x()] = thread_in_block();
}

// unproven
__global__ void callee_cuts_its_argument(int *out, int n) {
    int i = blockIdx.x * blockDim.x + low_byte(threadIdx.x);
    if (i < n) out[i] = 1;
}

// unproven
__global__ void callee_returns_two_fields(int *out, int n) {
    Position p = position();
    if (p.global < n) out[p.global] = p.in_block;
}

// unproven
__global__ void callee_called_twice(int *out, int n) {
    Position p = position();
    int i = choose(p, true);
    if (i < n) out[i] = choose(p, false);
}

// unproven
__global__ void callee_writes_through_a_pointer(int *out, int n) {
    int i = global_x(), value = 0;
    add_thread(&value);
    if (i < n) out[i] = value;
}

// at most: x global exact
__global__ void callee_keeps_state(int *out, int n) {
    int state = 0;
    for (int i = global_x(); i < n; i += total_x()) out[i] = next(&state);
}

// at most: x global exact
__global__ void callee_stores_unchecked(int *out, int n) {
    int i = global_x();
    if (i < n) store_one(&out[2 * i]);
    store_one(&out[2 * i + 1]);
}

// at most: x global exact
__global__ void callee_returns_only_from_itself(int *out, int n) {
    leave_beyond(global_x(), n);
    out[global_x()] = 1;
}

// unproven
__global__ void callee_has_the_barrier(int *out, int n) {
    __shared__ int table[32];
    if (threadIdx.x < 32) table[threadIdx.x] = threadIdx.x;
    if (global_x() >= n) return;
    wait_for_block();
    out[global_x()] = table[n % 32];
}

// unproven
__global__ void callee_ends_the_thread(int *out, int n) {
    end_late_threads();
    if (global_x() < n) out[global_x()] = 1;
}

// unproven: depth, which is recursive
__global__ void callee_is_recursive(int *out, int n, int m) {
    if (global_x() < n) out[global_x()] = depth(m); // obstacle
}

// unproven: it calls a function through a pointer
__global__ void callee_is_a_pointer(int *out, int n, int (*f)()) {
    if (global_x() < n) out[global_x()] = f(); // obstacle
}

// unproven: it calls malloc
__global__ void callee_is_not_in_the_module(void **out, int n) {
    if (global_x() < n) out[global_x()] = malloc(4); // obstacle
}

// unproven
__global__ void assertion_on_the_block(int *out, int n) {
    assert(blockDim.x == 256);
    if (global_x() < n) out[global_x()] = 1;
}

// unproven
__global__ void printf_of_the_block(int n) {
    if (global_x() < n) printf("%d\n", blockIdx.x);
}

// at most: x global exact
__global__ void printf_in_every_thread(int n) {
    printf("%d\n", global_x());
}

// at most: x global exact
__global__ void printf_of_the_thread_in_a_loop(int n) {
    for (int i = global_x(); i < n; i += total_x()) printf("%d\n", global_x());
}
