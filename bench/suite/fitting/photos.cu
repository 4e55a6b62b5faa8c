// Photo and video filters.
#include "../common.cuh"

// Lays one RGBA image over another.
extern "C" __global__ void alpha_composite(uchar4* out, const uchar4* front, const uchar4* back, int width,
                                           int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    uchar4 f = front[y * width + x], b = back[y * width + x];
    int rest = 255 - f.w;
    out[y * width + x] = make_uchar4((f.x * f.w + b.x * rest) / 255, (f.y * f.w + b.y * rest) / 255,
                                     (f.z * f.w + b.z * rest) / 255, f.w + b.w * rest / 255);
}

// Sharpens against a separable 9x9 Gaussian, whose two passes both go through shared memory.
extern "C" __global__ void unsharp_tiled(float* out, const float* in, float amount, int width, int height) {
    constexpr int radius = 4;
    const float weights[] = {0.028f, 0.066f, 0.124f, 0.18f, 0.204f, 0.18f, 0.124f, 0.066f, 0.028f};
    extern __shared__ float tile[];
    int pitch = blockDim.x + 2 * radius, rows = blockDim.y + 2 * radius;
    int left = blockIdx.x * blockDim.x - radius, top = blockIdx.y * blockDim.y - radius;
    float* blurred = tile + pitch * rows;
    for (int r = threadIdx.y; r < rows; r += blockDim.y)
        for (int c = threadIdx.x; c < pitch; c += blockDim.x)
            tile[r * pitch + c] = pixel_at(in, left + c, top + r, width, height);
    __syncthreads();
    for (int r = threadIdx.y; r < rows; r += blockDim.y) {
        float sum = 0.0f;
        for (int k = 0; k <= 2 * radius; ++k) sum = fmaf(weights[k], tile[r * pitch + threadIdx.x + k], sum);
        blurred[r * blockDim.x + threadIdx.x] = sum;
    }
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float sum = 0.0f, centre = tile[(threadIdx.y + radius) * pitch + threadIdx.x + radius];
    for (int k = 0; k <= 2 * radius; ++k) sum += weights[k] * blurred[(threadIdx.y + k) * blockDim.x + threadIdx.x];
    out[y * width + x] = centre + amount * (centre - sum);
}

// Removes radial lens distortion by bilinear sampling.
extern "C" __global__ void undistort(float* out, const float* in, float k1, float k2, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float dx = x - 0.5f * width, dy = y - 0.5f * height, r2 = (dx * dx + dy * dy) * 4.0f / (width * width);
    float scale = 1.0f + r2 * (k1 + r2 * k2), u = 0.5f * width + dx * scale, v = 0.5f * height + dy * scale;
    int i = floorf(u), j = floorf(v);
    float s = u - i, t = v - j;
    float upper = (1 - s) * pixel_at(in, i, j, width, height) + s * pixel_at(in, i + 1, j, width, height);
    float lower = (1 - s) * pixel_at(in, i, j + 1, width, height) + s * pixel_at(in, i + 1, j + 1, width, height);
    out[y * width + x] = (1 - t) * upper + t * lower;
}

// Denoises a small image by comparing 3x3 patches over a 7x7 window.
extern "C" __global__ void nonlocal_means(float* out, const float* in, float sharpness, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float sum = 0.0f, total = 0.0f;
    for (int v = y - 3; v <= y + 3; ++v)
        for (int u = x - 3; u <= x + 3; ++u) {
            float distance = 0.0f;
            for (int j = -1; j <= 1; ++j)
                for (int i = -1; i <= 1; ++i) {
                    float gap = pixel_at(in, x + i, y + j, width, height) - pixel_at(in, u + i, v + j, width, height);
                    distance += gap * gap;
                }
            float weight = __expf(-sharpness * distance);
            sum += weight * pixel_at(in, u, v, width, height);
            total += weight;
        }
    out[y * width + x] = sum / total;
}

// Each thread transforms an 8x8 patch in registers, and sums the magnitudes as a video encoder's cost.
extern "C" __global__ void hadamard_cost(int* out, const short* residual, int columns, int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    int patch[64], sum = 0;
#pragma unroll
    for (int k = 0; k < 64; ++k) patch[k] = residual[((y * 8 + k / 8) * columns + x) * 8 + k % 8];
#pragma unroll
    for (int level = 0; level < 6; ++level)
#pragma unroll
        for (int k = 0; k < 64; ++k) {
            int other = k | 1 << level, a = patch[k], b = patch[other];
            if (other == k) continue;
            patch[k] = a + b;
            patch[other] = a - b;
        }
#pragma unroll
    for (int k = 0; k < 64; ++k) sum += abs(patch[k]);
    out[y * columns + x] = sum;
}

// One thread of each block accumulates a 64-bin histogram into the curve that all of them apply.
extern "C" __global__ void equalize(unsigned char* out, const unsigned char* in, const int* bins, int width,
                                    int height) {
    __shared__ int curve[64];
    if (threadIdx.x == 0 && threadIdx.y == 0)
        for (int b = 0, sum = 0; b < 64; ++b) curve[b] = sum += bins[b];
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[y * width + x] = 255.0f * curve[in[y * width + x] >> 2] / curve[63];
}
