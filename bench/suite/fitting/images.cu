// Image filters, one thread per output pixel.
#include "../common.cuh"

// Cached loads in loops whose radius is known only at run time.
extern "C" __global__ void convolve(float* out, const float* in, const float* weights, int radius, int width,
                                    int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
            sum += weights[(dy + radius) * (2 * radius + 1) + dx + radius] *
                   pixel_at(in, x + dx, y + dy, width, height);
    out[y * width + x] = sum;
}

// Eight byte-wide neighbour loads and little arithmetic.
extern "C" __global__ void sobel(unsigned char* out, const unsigned char* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    const unsigned char* row = in + y * width + x;
    const unsigned char* up = row - width;
    const unsigned char* down = row + width;
    int gx = up[1] + 2 * row[1] + down[1] - up[-1] - 2 * row[-1] - down[-1];
    int gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    out[y * width + x] = min(abs(gx) + abs(gy), 255);
}

// An exponential for each of 121 neighbours on a medium image.
extern "C" __global__ void bilateral(float* out, const float* in, float space_falloff, float range_falloff,
                                     int width, int height) {
    constexpr int radius = 5;
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float centre = in[y * width + x], sum = 0.0f, total = 0.0f;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) {
            float value = pixel_at(in, x + dx, y + dy, width, height);
            float step = value - centre;
            float weight = expf(-space_falloff * (dx * dx + dy * dy) - range_falloff * step * step);
            sum += weight * value;
            total += weight;
        }
    out[y * width + x] = sum / total;
}

// A 7x7 window held and partly sorted in registers.
extern "C" __global__ void median7(float* out, const float* in, int width, int height) {
    constexpr int side = 7, count = side * side;
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float window[count];
#pragma unroll
    for (int k = 0; k < count; ++k)
        window[k] = pixel_at(in, x + k % side - side / 2, y + k / side - side / 2, width, height);
#pragma unroll
    for (int i = 0; i <= count / 2; ++i)
#pragma unroll
        for (int j = i + 1; j < count; ++j) {
            float low = fminf(window[i], window[j]);
            window[j] = fmaxf(window[i], window[j]);
            window[i] = low;
        }
    out[y * width + x] = window[count / 2];
}

__device__ inline float sample_bilinear(const float* image, float u, float v, int width, int height) {
    int x = (int)floorf(u), y = (int)floorf(v);
    float fx = u - x, fy = v - y;
    float top = (1.0f - fx) * pixel_at(image, x, y, width, height) + fx * pixel_at(image, x + 1, y, width, height);
    float bottom =
        (1.0f - fx) * pixel_at(image, x, y + 1, width, height) + fx * pixel_at(image, x + 1, y + 1, width, height);
    return (1.0f - fy) * top + fy * bottom;
}

// Bilinear shrinking: neighbouring threads read a few pixels apart.
extern "C" __global__ void resize(float* out, const float* in, int in_width, int in_height, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = (x + 0.5f) * in_width / width - 0.5f, v = (y + 0.5f) * in_height / height - 0.5f;
    out[y * width + x] = sample_bilinear(in, u, v, in_width, in_height);
}

// Reads that run diagonally through the image while writes run along rows.
extern "C" __global__ void rotate_image(float* out, const float* in, float cosine, float sine, int width,
                                        int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float dx = x - 0.5f * width, dy = y - 0.5f * height;
    float u = cosine * dx - sine * dy + 0.5f * width, v = sine * dx + cosine * dy + 0.5f * height;
    bool inside = u >= 0.0f && v >= 0.0f && u < width && v < height;
    out[y * width + x] = inside ? sample_bilinear(in, u, v, width, height) : 0.0f;
}

// Packed three-byte pixels in, three byte planes out.
extern "C" __global__ void rgb_to_ycbcr(unsigned char* planes, const uchar3* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int i = y * width + x, plane = width * height;
    uchar3 p = in[i];
    float luma = 0.299f * p.x + 0.587f * p.y + 0.114f * p.z;
    planes[i] = (unsigned char)luma;
    planes[plane + i] = (unsigned char)(128.0f + 0.564f * (p.z - luma));
    planes[2 * plane + i] = (unsigned char)(128.0f + 0.713f * (p.x - luma));
}

// Work done once a block: a 1024-entry gamma table computed into shared memory.
extern "C" __global__ void gamma_table(float* out, const unsigned short* in, float exponent, int width, int height) {
    constexpr int levels = 1024;
    __shared__ float table[levels];
    for (int t = threadIdx.y * blockDim.x + threadIdx.x; t < levels; t += blockDim.x * blockDim.y)
        table[t] = powf(t / (levels - 1.0f), exponent);
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[y * width + x] = table[in[y * width + x] % levels];
}
