// Camera and computer-vision stages, one thread per pixel.
#include "../common.cuh"

// Bilinear demosaicing of 12-bit RGGB samples, which branches on the parity of x and y.
extern "C" __global__ void demosaic(uchar4* out, const unsigned short* raw, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    const unsigned short* p = raw + y * width + x;
    int across = (p[-1] + p[1]) / 2, down = (p[-width] + p[width]) / 2;
    int green, row_colour, other_colour;
    if ((x ^ y) & 1) {
        green = p[0];
        row_colour = across;
        other_colour = down;
    } else {
        green = (across + down) / 2;
        row_colour = p[0];
        other_colour = (p[-width - 1] + p[-width + 1] + p[width - 1] + p[width + 1]) / 4;
    }
    int red = y & 1 ? other_colour : row_colour, blue = y & 1 ? row_colour : other_colour;
    out[y * width + x] = make_uchar4(red >> 4, green >> 4, blue >> 4, 255);
}

// Harris corner response in two shared stages: gradients over a haloed tile, then 5x5 sums of their products.
extern "C" __global__ void harris_tiled(float* out, const float* in, int width, int height) {
    constexpr int radius = 2, side = 2 * radius + 1;
    extern __shared__ float2 gradients[];
    int tile_w = blockDim.x + 2 * radius, tile_h = blockDim.y + 2 * radius;
    int left = (int)(blockIdx.x * blockDim.x) - radius, top = (int)(blockIdx.y * blockDim.y) - radius;
    for (int t = threadIdx.y * blockDim.x + threadIdx.x; t < tile_w * tile_h; t += blockDim.x * blockDim.y) {
        int u = left + t % tile_w, v = top + t / tile_w;
        gradients[t] = make_float2(pixel_at(in, u + 1, v, width, height) - pixel_at(in, u - 1, v, width, height),
                                   pixel_at(in, u, v + 1, width, height) - pixel_at(in, u, v - 1, width, height));
    }
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float xx = 0.0f, xy = 0.0f, yy = 0.0f;
    for (int dy = 0; dy < side; ++dy)
        for (int dx = 0; dx < side; ++dx) {
            float2 g = gradients[(threadIdx.y + dy) * tile_w + threadIdx.x + dx];
            xx += g.x * g.x;
            xy += g.x * g.y;
            yy += g.y * g.y;
        }
    out[y * width + x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}

// Stereo matching of census words along a row, from a shared tile with a wide halo on its left.
extern "C" __global__ void stereo_tiled(unsigned char* disparity, const unsigned* left, const unsigned* right,
                                        int width, int height) {
    constexpr int range = 48;
    extern __shared__ unsigned words[];
    int x = global_x(), y = global_y();
    int tile_w = blockDim.x + range, first = (int)(blockIdx.x * blockDim.x) - range;
    unsigned* row = words + threadIdx.y * tile_w;
    for (int t = threadIdx.x; t < tile_w; t += blockDim.x) row[t] = pixel_at(right, first + t, y, width, height);
    __syncthreads();
    if (x >= width || y >= height) return;
    unsigned word = left[y * width + x];
    int best = 0, lowest = 33;
    for (int d = 0; d <= range; ++d) {
        int cost = __popc(word ^ row[threadIdx.x + range - d]);
        if (cost < lowest) {
            lowest = cost;
            best = d;
        }
    }
    disparity[y * width + x] = best;
}

// The summed squared difference of two frames: warp sums, a shared atomic per warp, a global one per block.
extern "C" __global__ void squared_error(unsigned long long* result, const unsigned char* a, const unsigned char* b,
                                         int width, int height) {
    __shared__ unsigned block_sum;
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    if (t == 0) block_sum = 0;
    __syncthreads();
    int x = global_x(), y = global_y();
    int difference = x < width && y < height ? a[y * width + x] - b[y * width + x] : 0;
    int lanes = min(32, (int)(blockDim.x * blockDim.y) - t / 32 * 32);
    unsigned sum = __reduce_add_sync(0xffffffffu >> (32 - lanes), (unsigned)(difference * difference));
    if (t % 32 == 0) atomicAdd(&block_sum, sum);
    __syncthreads();
    if (t == 0) atomicAdd(result, (unsigned long long)block_sum);
}
