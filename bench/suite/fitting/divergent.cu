// Kernels whose threads loop for very different lengths of time.
#include "../common.cuh"

// 64-bit integer loops whose length is unrelated between neighbouring threads.
extern "C" __global__ void collatz(int* steps, int n) {
    int i = global_x();
    if (i >= n) return;
    int count = 0;
    for (unsigned long long value = i + 1; value != 1; ++count) value = value % 2 ? 3 * value + 1 : value / 2;
    steps[i] = count;
}

// Loop lengths that are alike within regions of the image and differ between them.
extern "C" __global__ void mandelbrot(int* escape, int limit, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float cr = -2.1f + 3.0f * x / width, ci = -1.15f + 2.3f * y / height;
    float zr = 0.0f, zi = 0.0f;
    int count = 0;
    for (; count < limit && zr * zr + zi * zi < 4.0f; ++count) {
        float real = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = real;
    }
    escape[y * width + x] = count;
}

// A lower bound on the distance to rippled ground with a lattice of balls above it.
__device__ inline float scene_distance(float x, float y, float z) {
    float ground = 0.8f * (y + 1.0f + 0.15f * sinf(2.0f * x) * cosf(2.0f * z));
    float cell_x = x - 3.0f * rintf(x / 3.0f), cell_z = z - 3.0f * rintf(z / 3.0f);
    return fminf(ground, sqrtf(cell_x * cell_x + y * y + cell_z * cell_z) - 0.6f);
}

// Long, uneven chains of dependent arithmetic on an image too small to fill the GPU.
extern "C" __global__ void ray_march(float* depth, int max_steps, int width, int height) {
    constexpr int samples = 2;
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int s = 0; s < samples * samples; ++s) {
        float u = (x + (s % samples + 0.5f) / samples - 0.5f * width) / height;
        float v = 0.3f - (y + (s / samples + 0.5f) / samples) / height;
        float unit = rsqrtf(u * u + v * v + 1.0f), t = 0.0f;
        for (int step = 0; step < max_steps && t < 40.0f; ++step) {
            float gap = scene_distance(1.2f + t * u * unit, 1.0f + t * v * unit, t * unit);
            if (gap < 1e-3f) break;
            t += gap;
        }
        sum += t;
    }
    depth[y * width + x] = sum / (samples * samples);
}
