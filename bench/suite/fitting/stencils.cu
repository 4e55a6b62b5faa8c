// Stencils in one, two and three dimensions, direct and through a shared-memory tile.
#include "../common.cuh"

// A radius-16 line filter read from a shared tile, whose halo costs small blocks most.
extern "C" __global__ void fir_tiled(float* out, const float* in, const float* taps, int n) {
    constexpr int radius = 16;
    extern __shared__ float tile[];
    int first = (int)(blockIdx.x * blockDim.x) - radius;
    for (int t = threadIdx.x; t < blockDim.x + 2 * radius; t += blockDim.x)
        tile[t] = in[clamp_index(first + t, n)];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    float sum = 0.0f;
    for (int k = 0; k <= 2 * radius; ++k) sum += taps[k] * tile[threadIdx.x + k];
    out[i] = sum;
}

// A bandwidth-bound five-point stencil on a large grid.
extern "C" __global__ void jacobi5(float* out, const float* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

// A 7x7 mean read from a shared tile, whose halo costs thin blocks most.
extern "C" __global__ void box_tiled(float* out, const float* in, int width, int height) {
    constexpr int radius = 3, side = 2 * radius + 1;
    extern __shared__ float tile[];
    int tile_w = blockDim.x + 2 * radius, tile_h = blockDim.y + 2 * radius;
    int left = (int)(blockIdx.x * blockDim.x) - radius, top = (int)(blockIdx.y * blockDim.y) - radius;
    for (int ty = threadIdx.y; ty < tile_h; ty += blockDim.y)
        for (int tx = threadIdx.x; tx < tile_w; tx += blockDim.x)
            tile[ty * tile_w + tx] = pixel_at(in, left + tx, top + ty, width, height);
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = 0; dy < side; ++dy)
        for (int dx = 0; dx < side; ++dx) sum += tile[(threadIdx.y + dy) * tile_w + threadIdx.x + dx];
    out[y * width + x] = sum / (side * side);
}

// A bandwidth-bound seven-point stencil on a large volume.
extern "C" __global__ void heat7(float* out, const float* in, float rate, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int plane = nx * ny, i = z * plane + y * nx + x;
    float around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane];
    out[i] = in[i] + rate * (around - 6.0f * in[i]);
}

// A radius-4 star stencil that depends on cache reuse along all three axes.
extern "C" __global__ void wave25(float* next, const float* now, const float* before, const float* speed,
                                  int nx, int ny, int nz) {
    constexpr int radius = 4;
    const float weight[radius + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};
    int x = global_x(), y = global_y(), z = global_z();
    if (x < radius || y < radius || z < radius) return;
    if (x >= nx - radius || y >= ny - radius || z >= nz - radius) return;
    int plane = nx * ny, i = z * plane + y * nx + x;
    float laplacian = 3.0f * weight[0] * now[i];
    for (int r = 1; r <= radius; ++r)
        laplacian += weight[r] * (now[i - r] + now[i + r] + now[i - r * nx] + now[i + r * nx] +
                                  now[i - r * plane] + now[i + r * plane]);
    next[i] = 2.0f * now[i] - before[i] + speed[i] * laplacian;
}

// A 27-point maximum read from a three-dimensional shared tile.
extern "C" __global__ void dilate27_tiled(float* out, const float* in, int nx, int ny, int nz) {
    extern __shared__ float tile[];
    int tile_x = blockDim.x + 2, tile_y = blockDim.y + 2, tile_z = blockDim.z + 2;
    int x0 = blockIdx.x * blockDim.x, y0 = blockIdx.y * blockDim.y, z0 = blockIdx.z * blockDim.z;
    for (int k = threadIdx.z; k < tile_z; k += blockDim.z) {
        const float* slice = in + clamp_index(z0 + k - 1, nz) * nx * ny;
        for (int j = threadIdx.y; j < tile_y; j += blockDim.y)
            for (int i = threadIdx.x; i < tile_x; i += blockDim.x)
                tile[(k * tile_y + j) * tile_x + i] = pixel_at(slice, x0 + i - 1, y0 + j - 1, nx, ny);
    }
    __syncthreads();
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    const float* corner = tile + (threadIdx.z * tile_y + threadIdx.y) * tile_x + threadIdx.x;
    float largest = corner[0];
    for (int k = 0; k < 3; ++k)
        for (int j = 0; j < 3; ++j)
            for (int i = 0; i < 3; ++i) largest = fmaxf(largest, corner[(k * tile_y + j) * tile_x + i]);
    out[(z * ny + y) * nx + x] = largest;
}
