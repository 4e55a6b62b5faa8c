// Stages of a camera's video pipeline.
#include "../common.cuh"

__device__ inline uchar4 video_colour(int luma, int u, int v) {
    int base = 298 * (luma - 16) + 128;
    return make_uchar4(clamp_index((base + 409 * v) >> 8, 256), clamp_index((base - 100 * u - 208 * v) >> 8, 256),
                       clamp_index((base + 516 * u) >> 8, 256), 255);
}

// Converts NV12 video to RGBA: a thread takes the 2x2 pixels that share one chroma sample.
extern "C" __global__ void nv12_to_rgba(uchar4* out, const unsigned char* luma, const uchar2* chroma, int columns,
                                        int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    uchar2 c = chroma[y * columns + x];
    for (int j = 0; j < 2; ++j)
        for (int i = 0; i < 2; ++i) {
            int at = (2 * y + j) * 2 * columns + 2 * x + i;
            out[at] = video_colour(luma[at], c.x - 128, c.y - 128);
        }
}

// Kuwahara smoothing from a shared tile: the mean of whichever 4x4 quadrant varies least.
extern "C" __global__ void kuwahara_tiled(unsigned char* out, const unsigned char* in, int width, int height) {
    constexpr int radius = 3;
    extern __shared__ float shades[];
    int pitch = blockDim.x + 2 * radius, cells = pitch * (blockDim.y + 2 * radius);
    int left = blockIdx.x * blockDim.x - radius, top = blockIdx.y * blockDim.y - radius;
    for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < cells; k += blockDim.x * blockDim.y)
        shades[k] = pixel_at(in, left + k % pitch, top + k / pitch, width, height);
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float least = 1e30f, mean = 0.0f;
    for (int q = 0; q < 4; ++q) {
        const float* corner = shades + (threadIdx.y + q / 2 * radius) * pitch + threadIdx.x + q % 2 * radius;
        float sum = 0.0f, squares = 0.0f;
        for (int j = 0; j <= radius; ++j)
            for (int i = 0; i <= radius; ++i) {
                float shade = corner[j * pitch + i];
                sum += shade;
                squares += shade * shade;
            }
        float variance = squares - sum * sum / 16;
        if (variance < least) least = variance, mean = sum / 16;
    }
    out[y * width + x] = mean;
}

// Lucas-Kanade optical flow: a least-squares fit to three planes of derivatives over a 5x5 window.
extern "C" __global__ void lucas_kanade(float2* flow, const float* dx, const float* dy, const float* dt, int width,
                                        int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float xx = 1e-3f, yy = 1e-3f, xy = 0.0f, xt = 0.0f, yt = 0.0f;
    for (int j = -2; j <= 2; ++j)
        for (int i = -2; i <= 2; ++i) {
            int at = clamp_index(y + j, height) * width + clamp_index(x + i, width);
            float a = dx[at], b = dy[at], c = dt[at];
            xx += a * a;
            yy += b * b;
            xy += a * b;
            xt += a * c;
            yt += b * c;
        }
    float scale = 1.0f / (xx * yy - xy * xy);
    flow[y * width + x] = make_float2((xy * yt - yy * xt) * scale, (xy * xt - xx * yt) * scale);
}

// The Hough transform: each of the few edge pixels votes for a line at every angle.
extern "C" __global__ void hough_votes(int* votes, const unsigned char* edges, int threshold, int angles, int reach,
                                       int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height || edges[y * width + x] < threshold) return;
    for (int a = 0; a < angles; ++a) {
        float angle = 3.14159265f * a / angles;
        int offset = rintf((x - width / 2) * __cosf(angle) + (y - height / 2) * __sinf(angle));
        atomicAdd(&votes[a * 2 * reach + reach + offset], 1);
    }
}

// Grades colours by trilinear interpolation in a 17x17x17 table.
extern "C" __global__ void colour_grade(uchar4* out, const uchar4* in, const float4* table, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    uchar4 p = in[y * width + x];
    int base = (p.z / 16 * 17 + p.y / 16) * 17 + p.x / 16;
    float u = p.x % 16 / 16.0f, v = p.y % 16 / 16.0f, w = p.z % 16 / 16.0f, r = 0.0f, g = 0.0f, b = 0.0f;
    for (int k = 0; k < 8; ++k) {
        float4 entry = table[base + k % 2 + k / 2 % 2 * 17 + k / 4 * 289];
        float weight = (k & 1 ? u : 1 - u) * (k & 2 ? v : 1 - v) * (k & 4 ? w : 1 - w);
        r += weight * entry.x;
        g += weight * entry.y;
        b += weight * entry.z;
    }
    out[y * width + x] = make_uchar4(255 * r, 255 * g, 255 * b, p.w);
}

// Normalised cross-correlation of a square template at each position of a small search window.
extern "C" __global__ void match_template(float* out, const float* image, const float* pattern, int side, int columns,
                                          int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    int pitch = columns + side - 1;
    float cross = 0.0f, sum = 0.0f, squares = 0.0f;
    for (int j = 0; j < side; ++j)
        for (int i = 0; i < side; ++i) {
            float value = image[(y + j) * pitch + x + i];
            cross += value * pattern[j * side + i];
            sum += value;
            squares += value * value;
        }
    out[y * columns + x] = cross * rsqrtf(fmaxf(squares - sum * sum / (side * side), 1e-6f));
}

// Updates a running Gaussian model of the background, and flags and counts the pixels that stray from it.
extern "C" __global__ void detect_motion(unsigned char* mask, int* count, float* means, float* variances,
                                         const unsigned char* frame, float rate, int width, int height) {
    __shared__ int moving;
    bool leader = threadIdx.x == 0 && threadIdx.y == 0;
    if (leader) moving = 0;
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x < width && y < height) {
        int at = y * width + x;
        float gap = frame[at] - means[at], variance = variances[at];
        bool strays = gap * gap > 6.25f * variance;
        mask[at] = strays ? 255 : 0;
        means[at] += rate * gap;
        variances[at] = variance + rate * (gap * gap - variance);
        if (strays) atomicAdd(&moving, 1);
    }
    __syncthreads();
    if (leader && moving > 0) atomicAdd(count, moving);
}
