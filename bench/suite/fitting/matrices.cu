// Dense matrices and their layouts.
#include "../common.cuh"

// The conjugate transpose of a complex matrix, through a padded shared tile so that writes run along rows too.
extern "C" __global__ void adjoint_tiled(float2* out, const float2* in, int columns, int rows) {
    extern __shared__ float2 entries[];
    int x = global_x(), y = global_y(), pitch = blockDim.x + 1;
    if (x < columns && y < rows) entries[threadIdx.y * pitch + threadIdx.x] = in[y * columns + x];
    __syncthreads();
    int slot = threadIdx.y * blockDim.x + threadIdx.x, r = slot % blockDim.y, c = slot / blockDim.y;
    x = blockIdx.x * blockDim.x + c;
    y = blockIdx.y * blockDim.y + r;
    if (x >= columns || y >= rows) return;
    float2 entry = entries[r * pitch + c];
    out[x * rows + y] = make_float2(entry.x, -entry.y);
}

// Manhattan distances between two sets of points, staged in shared memory 16 coordinates at a time.
extern "C" __global__ void manhattan_tiled(float* out, const float* a, const float* b, int dimensions, int columns,
                                           int rows) {
    constexpr int depth = 16, pitch = depth + 1;
    extern __shared__ float staged[];
    float *across = staged, *down = staged + blockDim.x * pitch;
    int slot = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
    float sum = 0.0f;
    for (int first = 0; first < dimensions; first += depth) {
        for (int k = slot; k < blockDim.x * depth; k += threads) {
            int point = k / depth, d = k % depth;
            across[point * pitch + d] = a[min(left + point, columns - 1) * dimensions + first + d];
        }
        for (int k = slot; k < blockDim.y * depth; k += threads) {
            int point = k / depth, d = k % depth;
            down[point * pitch + d] = b[min(top + point, rows - 1) * dimensions + first + d];
        }
        __syncthreads();
        for (int d = 0; d < depth; ++d) sum += fabsf(across[threadIdx.x * pitch + d] - down[threadIdx.y * pitch + d]);
        __syncthreads();
    }
    int x = global_x(), y = global_y();
    if (x < columns && y < rows) out[y * columns + x] = sum;
}

// Adds a scaled outer product to a matrix of doubles, in grid-stride loops on both axes.
extern "C" __global__ void rank_one_update(double* matrix, const double* u, const double* v, double scale, int columns,
                                           int rows) {
    for (int y = global_y(); y < rows; y += gridDim.y * blockDim.y)
        for (int x = global_x(); x < columns; x += gridDim.x * blockDim.x)
            matrix[y * columns + x] = fma(scale * u[y], v[x], matrix[y * columns + x]);
}

__device__ inline unsigned spread_bits(unsigned v) {
    v = (v | v << 8) & 0x00ff00ffu;
    v = (v | v << 4) & 0x0f0f0f0fu;
    v = (v | v << 2) & 0x33333333u;
    return (v | v << 1) & 0x55555555u;
}

// Reorders a square row-major matrix, whose side is a power of two, into Morton order.
extern "C" __global__ void morton_order(float* out, const float* in, int side) {
    int x = global_x(), y = global_y();
    if (x < side && y < side) out[spread_bits(x) | spread_bits(y) << 1] = in[y * side + x];
}
