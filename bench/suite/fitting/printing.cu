// Scanned pages, type and print.
#include "../common.cuh"

// Sauvola's threshold from the mean and deviation of a 9x9 window, summed along rows and then columns.
extern "C" __global__ void sauvola_tiled(unsigned char* out, const unsigned char* page, int width, int height) {
    constexpr int radius = 4;
    extern __shared__ int2 row_sums[];
    int x = global_x(), y = global_y(), top = blockIdx.y * blockDim.y - radius;
    for (int j = threadIdx.y; j < blockDim.y + 2 * radius; j += blockDim.y) {
        int2 sums = {0, 0};
        for (int i = -radius; i <= radius; ++i) {
            int shade = pixel_at(page, x + i, top + j, width, height);
            sums.x += shade, sums.y += shade * shade;
        }
        row_sums[j * blockDim.x + threadIdx.x] = sums;
    }
    __syncthreads();
    if (x >= width || y >= height) return;
    int sum = 0, squares = 0;
    for (int j = 0; j <= 2 * radius; ++j) {
        int2 sums = row_sums[(threadIdx.y + j) * blockDim.x + threadIdx.x];
        sum += sums.x, squares += sums.y;
    }
    float mean = sum / 81.0f, deviation = sqrtf(fmaxf(squares / 81.0f - mean * mean, 0.0f));
    out[y * width + x] = page[y * width + x] > mean * (0.7f + 0.3f * deviation / 128.0f) ? 255 : 0;
}

// Separates packed RGB into four planes of ink, each screened by its own 16x16 matrix of thresholds.
extern "C" __global__ void halftone_cmyk(unsigned char* planes, const uchar3* in, const unsigned char* screens,
                                         int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    uchar3 p = in[y * width + x];
    int light = max(p.x, max(p.y, p.z)), inks[4] = {light - p.x, light - p.y, light - p.z, 255 - light};
    for (int k = 0; k < 4; ++k)
        planes[(k * height + y) * width + x] = inks[k] > screens[k * 256 + y % 16 * 16 + x % 16];
}

// Turns an RGBA page a quarter turn clockwise through a shared tile.
extern "C" __global__ void quarter_turn_tiled(uchar4* out, const uchar4* in, int width, int height) {
    extern __shared__ uchar4 patch[];
    int pitch = blockDim.x + 1, x = global_x(), y = global_y();
    if (x < width && y < height) patch[threadIdx.y * pitch + threadIdx.x] = in[y * width + x];
    __syncthreads();
    int rank = threadIdx.y * blockDim.x + threadIdx.x, i = rank / blockDim.y, j = rank % blockDim.y;
    x = blockIdx.x * blockDim.x + i, y = blockIdx.y * blockDim.y + j;
    if (x < width && y < height) out[x * height + height - 1 - y] = patch[j * pitch + i];
}

// Finds a table's upright rules: the lightest pixel of a tall window, which is dark only on a long stroke.
extern "C" __global__ void find_upright_rules(unsigned char* out, const unsigned char* page, int reach, int width,
                                              int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int lightest = 0;
    for (int j = max(y - reach, 0); j <= min(y + reach, height - 1); ++j) lightest = max(lightest, page[j * width + x]);
    out[y * width + x] = lightest;
}

// The signed distance from each texel to a glyph's outline of line segments.
extern "C" __global__ void glyph_distance(float* out, const float4* segments, int count, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float px = (x + 0.5f) / width, py = (y + 0.5f) / height, least = 1e30f;
    bool inside = false;
    for (int k = 0; k < count; ++k) {
        float4 s = segments[k];
        float ex = s.z - s.x, ey = s.w - s.y, dx = px - s.x, dy = py - s.y;
        float along = __saturatef((dx * ex + dy * ey) / (ex * ex + ey * ey + 1e-12f));
        float gx = dx - along * ex, gy = dy - along * ey;
        least = fminf(least, gx * gx + gy * gy);
        if ((s.y > py) != (s.w > py) && dx < ex * dy / ey) inside = !inside;
    }
    out[y * width + x] = inside ? -sqrtf(least) : sqrtf(least);
}
