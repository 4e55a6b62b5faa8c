// Live video: capture, keying, scaling and coding.
#include "../common.cuh"

__device__ inline unsigned char to_byte(int v) { return min(max(v, 0), 255); }

// Unpacks six 10-bit pixels from every 16 bytes into three planes.
extern "C" __global__ void unpack_v210(unsigned short* luma, unsigned short* cb, unsigned short* cr,
                                       const uint4* packed, int groups, int height) {
    int x = global_x(), y = global_y();
    if (x >= groups || y >= height) return;
    int g = y * groups + x;
    uint4 p = packed[g];
    unsigned words[4] = {p.x, p.y, p.z, p.w};
#pragma unroll
    for (int k = 0; k < 12; ++k) {
        unsigned short sample = (words[k / 3] >> (k % 3 * 10) & 1023) << 6;
        if (k % 2 == 1) luma[g * 6 + k / 2] = sample;
        else if (k % 4 == 0) cb[g * 3 + k / 4] = sample;
        else cr[g * 3 + k / 4] = sample;
    }
}

// Copies even lines, and fills odd ones along the best edge where the picture moves.
extern "C" __global__ void deinterlace_field(unsigned char* out, const unsigned char* now, const unsigned char* before,
                                             int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int i = y * width + x, value = now[i];
    if (y % 2 == 1 && abs(value - before[i]) > 12) {
        int best = 256;
        for (int d = -2; d <= 2; ++d) {
            int a = pixel_at(now, x + d, y - 1, width, height), b = pixel_at(now, x - d, y + 1, width, height);
            if (abs(a - b) < best) best = abs(a - b), value = (a + b + 1) / 2;
        }
    }
    out[i] = value;
}

// Replaces a green screen with a background, and takes the spill out of what remains.
extern "C" __global__ void chroma_key(uchar4* out, const uchar4* front, const uchar4* back, float inner, float outer,
                                      int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    uchar4 f = front[y * width + x], b = back[y * width + x];
    float u = -0.115f * f.x - 0.385f * f.y + 0.5f * f.z + 70.0f, v = 0.5f * f.x - 0.454f * f.y - 0.046f * f.z + 85.0f;
    float alpha = __saturatef((sqrtf(u * u + v * v) - inner) / (outer - inner));
    float green = fminf(f.y, 0.5f * (f.x + f.z));
    out[y * width + x] =
        make_uchar4(b.x + alpha * (f.x - b.x), b.y + alpha * (green - b.y), b.z + alpha * (f.z - b.z), 255);
}

// A block searches every displacement of one macroblock within a shared window.
extern "C" __global__ void search_macroblocks(unsigned* best, const unsigned char* now, const unsigned char* before,
                                              int width, int height) {
    constexpr int side = 16, range = 8, span = 2 * range + 1, wide = side + 2 * range;
    __shared__ unsigned char patch[side * side], window[wide * wide];
    __shared__ unsigned winner;
    int left = blockIdx.x % (width / side) * side, top = blockIdx.x / (width / side) * side;
    if (threadIdx.x == 0) winner = 0xffffffffu;
    for (int t = threadIdx.x; t < side * side; t += blockDim.x)
        patch[t] = now[(top + t / side) * width + left + t % side];
    for (int t = threadIdx.x; t < wide * wide; t += blockDim.x)
        window[t] = pixel_at(before, left - range + t % wide, top - range + t / wide, width, height);
    __syncthreads();
    for (int c = threadIdx.x; c < span * span; c += blockDim.x) {
        const unsigned char* shifted = window + c / span * wide + c % span;
        unsigned cost = 0;
#pragma unroll 2
        for (int j = 0; j < side; ++j)
            for (int i = 0; i < side; ++i) cost += abs(patch[j * side + i] - shifted[j * wide + i]);
        atomicMin(&winner, cost << 9 | c);
    }
    __syncthreads();
    if (threadIdx.x == 0) best[blockIdx.x] = winner;
}

__device__ inline void inverse_dct8(float* v, int step) {
    constexpr float c1 = 0.490393f, c2 = 0.461940f, c3 = 0.415735f, c4 = 0.353553f;
    constexpr float c5 = 0.277785f, c6 = 0.191342f, c7 = 0.097545f;
    float p = c4 * (v[0] + v[4 * step]), q = c4 * (v[0] - v[4 * step]);
    float r = c2 * v[2 * step] + c6 * v[6 * step], s = c6 * v[2 * step] - c2 * v[6 * step];
    float a = v[step], b = v[3 * step], c = v[5 * step], d = v[7 * step];
    float even[4] = {p + r, q + s, q - s, p - r};
    float odd[4] = {c1 * a + c3 * b + c5 * c + c7 * d, c3 * a - c7 * b - c1 * c - c5 * d,
                    c5 * a - c1 * b + c7 * c + c3 * d, c7 * a - c5 * b + c3 * c - c1 * d};
    for (int k = 0; k < 4; ++k) {
        v[k * step] = even[k] + odd[k];
        v[(7 - k) * step] = even[k] - odd[k];
    }
}

// Each thread dequantises and inverts a whole 8x8 transform block in registers.
extern "C" __global__ void reconstruct_blocks(unsigned char* picture, const short* levels, const float* quantiser,
                                              int across, int down) {
    int x = global_x(), y = global_y();
    if (x >= across || y >= down) return;
    float v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) v[k] = levels[(y * across + x) * 64 + k] * quantiser[k];
#pragma unroll
    for (int k = 0; k < 8; ++k) inverse_dct8(v + 8 * k, 1);
#pragma unroll
    for (int k = 0; k < 8; ++k) inverse_dct8(v + k, 8);
#pragma unroll
    for (int k = 0; k < 64; ++k) picture[((y * 8 + k / 8) * across + x) * 8 + k % 8] = to_byte((int)(v[k] + 128.5f));
}

// Builds a waveform monitor: a histogram of luma for each column of the frame.
extern "C" __global__ void waveform_scope(unsigned* scope, const unsigned char* frame, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    const unsigned char* rgb = frame + 3 * (y * width + x);
    int luma = (54 * rgb[0] + 183 * rgb[1] + 19 * rgb[2]) >> 8;
    atomicAdd(&scope[(255 - luma) * width + x], 1u);
}

// Shrinks rows with a bank of twelve-tap fixed-point filters held in shared memory.
extern "C" __global__ void scale_lines(unsigned char* out, const unsigned char* in, const short* filters, int in_width,
                                       int width, int height) {
    constexpr int phases = 64, taps = 12;
    __shared__ short bank[phases * taps];
    for (int t = threadIdx.y * blockDim.x + threadIdx.x; t < phases * taps; t += blockDim.x * blockDim.y)
        bank[t] = filters[t];
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int position = x * (in_width - 1) * phases / (width - 1), first = position / phases - taps / 2 + 1, sum = 8192;
    for (int k = 0; k < taps; ++k)
        sum += bank[position % phases * taps + k] * in[y * in_width + clamp_index(first + k, in_width)];
    out[y * width + x] = to_byte(sum >> 14);
}

// Smooths the vertical edges between coded blocks in place, by each edge's strength.
extern "C" __global__ void deblock_edges(unsigned char* picture, const unsigned char* strength, int limit, int edges,
                                         int height) {
    int e = global_x(), y = global_y();
    if (e >= edges || y >= height) return;
    int mode = strength[y / 8 * edges + e];
    if (mode == 0) return;
    unsigned char* q = picture + (y * (edges + 1) + e + 1) * 8;
    int p1 = q[-2], p0 = q[-1], q0 = q[0], q1 = q[1];
    if (abs(p0 - q0) >= limit || abs(p1 - p0) >= limit || abs(q1 - q0) >= limit) return;
    if (mode == 1) {
        int delta = min(max((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -4), 4);
        q[-1] = to_byte(p0 + delta);
        q[0] = to_byte(q0 - delta);
    } else {
        int p2 = q[-3], q2 = q[2];
        q[-2] = (p2 + p1 + p0 + q0 + 2) >> 2;
        q[-1] = (p2 + 2 * (p1 + p0 + q0) + q1 + 4) >> 3;
        q[0] = (q2 + 2 * (q1 + q0 + p0) + p1 + 4) >> 3;
        q[1] = (q2 + q1 + q0 + p0 + 2) >> 2;
    }
}
