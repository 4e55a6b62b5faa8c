// Kernels with their launches, one for each kind of rule that init writes.
#define INDEX(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

// moments keeps 60 sums alive, so that 1,024 threads do not launch on a Nano.
__forceinline__ __device__ float moments(const float *in, int n) {
    float sums[60] = {};
    for (int i = 0; i < n; i++) {
#pragma unroll
        for (int k = 0; k < 60; k++) sums[k] = sums[k] * in[i] + k;
    }
    float total = 0;
#pragma unroll
    for (int k = 0; k < 60; k++) total += sums[k] * in[k];
    return total;
}

#define UNPROVEN(name) \
    __global__ void name(float *out) { out[blockIdx.x * 256 + threadIdx.x] = threadIdx.y; }
UNPROVEN(two_blocks)
UNPROVEN(partly_open)
UNPROVEN(too_tall)
UNPROVEN(never_launched)
template <int N> UNPROVEN(sized)
template <typename T> UNPROVEN(typed)
UNPROVEN(overloaded)
__global__ void overloaded(int *out) { out[blockIdx.x * 256 + threadIdx.x] = 1; }

#define GUARDED(name) \
    __global__ void name(float *out, int n) { if (INDEX(x) < n) out[INDEX(x)] = 1; }
GUARDED(guarded)
GUARDED(guarded_open)

__global__ void image(float *out, int w, int h) {
    if (INDEX(x) < w && INDEX(y) < h) out[INDEX(y) * w + INDEX(x)] = 1;
}
__global__ void unguarded(float *out) { out[INDEX(x)] = 1; }
__global__ void unguarded_constant(float *out) { out[INDEX(x)] = 1; }
__global__ void unguarded_open(float *out) { out[INDEX(x)] = 1; }
__global__ void rows(float *out, int w) {
    for (int x = threadIdx.x; x < w; x += blockDim.x) out[blockIdx.x * w + x] = 1;
}

#define NEEDS_64(name) \
    __global__ void name(const int *in, int *out, int n) { \
        __shared__ int table[64]; \
        if (threadIdx.x < 64) table[threadIdx.x] = in[threadIdx.x]; \
        __syncthreads(); \
        if (INDEX(x) < n) out[INDEX(x)] = table[in[INDEX(x)]]; \
    }
NEEDS_64(within_proof)
NEEDS_64(outside_proof)
NEEDS_64(perhaps_within_proof)

#define TABLE(name) \
    __global__ void name(const int *in, int *out, int n, int m) { \
        extern __shared__ int table[]; \
        for (int k = threadIdx.x; k < m; k += blockDim.x) table[k] = in[k]; \
        __syncthreads(); \
        if (INDEX(x) < n) out[INDEX(x)] = table[in[INDEX(x)]]; \
    }
TABLE(constant_smem)
TABLE(open_smem)

__global__ void hungry(const float *in, float *out, int n) { out[threadIdx.x] = moments(in, n); }
__global__ void hungry_proven(const float *in, float *out, int n) {
    if (INDEX(x) < n) out[INDEX(x)] = moments(in, n);
}

void run(float *f, int *i, int n, int threads) {
    two_blocks<<<n, 256>>>(f);
    two_blocks<<<n, dim3(32, 4)>>>(f);
    partly_open<<<n, dim3(threads, 4)>>>(f);
    too_tall<<<dim3(1, 70000), 256>>>(f);
    sized<64><<<n, 64>>>(f);
    sized<128><<<n, 128>>>(f);
    typed<int><<<n, 256>>>(f);
    typed<float><<<n, 256>>>(f);
    overloaded<<<n, 32>>>(f);
    overloaded<<<n, 64>>>(i);
    guarded<<<n, 256>>>(f, n);
    guarded<<<n, 128>>>(f, n);
    guarded_open<<<n, threads>>>(f, n);
    image<<<dim3(n, n), dim3(16, 16)>>>(f, n, n);
    unguarded<<<n, 192>>>(f);
    unguarded_constant<<<100, 96>>>(f);
    unguarded_open<<<n, threads>>>(f);
    rows<<<480, 128>>>(f, n);
    within_proof<<<n, 128>>>(i, i, n);
    outside_proof<<<n, 32>>>(i, i, n);
    perhaps_within_proof<<<n, threads>>>(i, i, n);
    constant_smem<<<n, 256, 1024>>>(i, i, n, 256);
    open_smem<<<n, 256, 4 * n>>>(i, i, n, n);
    hungry<<<1, 1024>>>(f, f, n);
    hungry_proven<<<n, 1024>>>(f, f, n);
}
