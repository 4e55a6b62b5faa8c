// Software-defined radio and radar processing.
#include "../common.cuh"

__device__ inline float2 times(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ inline float2 phasor(float half_turns) {
    float s, c;
    sincospif(half_turns, &s, &c);
    return make_float2(c, s);
}

// Mixes 16-bit complex samples down to baseband with a phase accumulator.
extern "C" __global__ void downconvert_iq(float2* out, const short2* in, unsigned phase_step, int n) {
    int i = global_x();
    if (i >= n) return;
    short2 raw = in[i];
    float half_turns = (int)(phase_step * i) / 2147483648.0f;
    out[i] = times(make_float2(raw.x / 32768.0f, raw.y / 32768.0f), phasor(-half_turns));
}

// Low-pass filters a complex stream and keeps one sample in every few.
extern "C" __global__ void decimate_channel(float2* out, const float2* in, const float* taps, int tap_count,
                                            int factor, int n) {
    int i = global_x();
    if (i >= n) return;
    float2 sum = make_float2(0.0f, 0.0f);
    for (int k = 0; k < tap_count; ++k) {
        float2 sample = in[i * factor + k];
        sum.x += taps[k] * sample.x;
        sum.y += taps[k] * sample.y;
    }
    out[i] = sum;
}

// Demodulates FM as the angle between neighbouring samples.
extern "C" __global__ void fm_discriminate(float* audio, const float2* in, float gain, int n) {
    int i = global_x();
    if (i >= n) return;
    float2 before = in[i];
    float2 turn = times(in[i + 1], make_float2(before.x, -before.y));
    audio[i] = gain * atan2f(turn.y, turn.x);
}

// One radix-4 Stockham stage over a batch of transforms.
extern "C" __global__ void stockham_stage(float2* out, const float2* in, int span, int quarter, int batches) {
    int j = global_x(), batch = global_y();
    if (j >= quarter || batch >= batches) return;
    in += batch * 4 * quarter;
    out += batch * 4 * quarter;
    int k = j & (span - 1);
    float2 w1 = phasor(-0.5f * k / span), w2 = times(w1, w1), w3 = times(w2, w1);
    float2 a = in[j], b = times(in[j + quarter], w1);
    float2 c = times(in[j + 2 * quarter], w2), d = times(in[j + 3 * quarter], w3);
    int to = (j - k) * 4 + k;
    out[to] = make_float2(a.x + c.x + b.x + d.x, a.y + c.y + b.y + d.y);
    out[to + span] = make_float2(a.x - c.x + b.y - d.y, a.y - c.y - b.x + d.x);
    out[to + 2 * span] = make_float2(a.x + c.x - b.x - d.x, a.y + c.y - b.y - d.y);
    out[to + 3 * span] = make_float2(a.x - c.x - b.y + d.y, a.y - c.y + b.x - d.x);
}

// Flags range-Doppler cells that stand above a ring of training cells in a shared tile.
extern "C" __global__ void cfar_detect(unsigned char* hits, const float* power, float factor, int ranges,
                                       int dopplers) {
    constexpr int rx = 8, ry = 3, training = (2 * rx + 1) * (2 * ry + 1) - 15;
    extern __shared__ float cells[];
    int pitch = blockDim.x + 2 * rx, rows = blockDim.y + 2 * ry;
    int left = (int)(blockIdx.x * blockDim.x) - rx, top = (int)(blockIdx.y * blockDim.y) - ry;
    for (int t = threadIdx.y * blockDim.x + threadIdx.x; t < pitch * rows; t += blockDim.x * blockDim.y) {
        int row = (top + t / pitch + dopplers) % dopplers;
        cells[t] = power[row * ranges + clamp_index(left + t % pitch, ranges)];
    }
    __syncthreads();
    int x = global_x(), y = global_y();
    if (x >= ranges || y >= dopplers) return;
    const float* centre = cells + (threadIdx.y + ry) * pitch + threadIdx.x + rx;
    float noise = 0.0f;
    for (int dy = -ry; dy <= ry; ++dy)
        for (int dx = -rx; dx <= rx; ++dx)
            if (abs(dx) > 2 || abs(dy) > 1) noise += centre[dy * pitch + dx];
    hits[y * ranges + x] = *centre * training > factor * noise;
}

// Max-log likelihoods of six bits against a 64-point constellation in shared memory.
extern "C" __global__ void demap_soft_bits(float* llr, const float2* symbols, const float2* constellation,
                                           float inverse_noise, int n) {
    __shared__ float2 points[64];
    for (int p = threadIdx.x; p < 64; p += blockDim.x) points[p] = constellation[p];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    float2 s = symbols[i];
    float nearest[6][2];
    for (int b = 0; b < 6; ++b) nearest[b][0] = nearest[b][1] = 1e30f;
#pragma unroll
    for (int p = 0; p < 64; ++p) {
        float dx = s.x - points[p].x, dy = s.y - points[p].y, distance = dx * dx + dy * dy;
#pragma unroll
        for (int b = 0; b < 6; ++b) nearest[b][p >> b & 1] = fminf(nearest[b][p >> b & 1], distance);
    }
    for (int b = 0; b < 6; ++b) llr[i * 6 + b] = inverse_noise * (nearest[b][1] - nearest[b][0]);
}

// A block transforms one windowed frame in shared memory and writes its power in decibels.
extern "C" __global__ void waterfall_rows(float* decibels, const float2* in, const float* window, int hop) {
    constexpr int bits = 10, size = 1 << bits;
    __shared__ float2 bins[size];
    for (int t = threadIdx.x; t < size; t += blockDim.x) {
        float2 s = in[blockIdx.x * hop + t];
        bins[__brev(t) >> (32 - bits)] = make_float2(s.x * window[t], s.y * window[t]);
    }
    __syncthreads();
    for (int span = 1; span < size; span *= 2) {
        for (int t = threadIdx.x; t < size / 2; t += blockDim.x) {
            int k = t & (span - 1), at = 2 * (t - k) + k;
            float2 a = bins[at], b = times(bins[at + span], phasor(-(float)k / span));
            bins[at] = make_float2(a.x + b.x, a.y + b.y);
            bins[at + span] = make_float2(a.x - b.x, a.y - b.y);
        }
        __syncthreads();
    }
    for (int t = threadIdx.x; t < size; t += blockDim.x)
        decibels[blockIdx.x * size + (t ^ (size / 2))] =
            10.0f * log10f(bins[t].x * bins[t].x + bins[t].y * bins[t].y + 1e-12f);
}

// The min-sum check update of a quasi-cyclic LDPC code, on byte messages.
extern "C" __global__ void ldpc_check_update(signed char* messages, const signed char* beliefs, const int* columns,
                                             const int* shifts, int lift, int layers, int words) {
    constexpr int degree = 8, base_columns = 68;
    int x = global_x(), layer = global_y(), word = global_z();
    if (x >= lift || layer >= layers || word >= words) return;
    int value[degree], least = 127, second = 127, signs = 0;
    for (int e = 0; e < degree; ++e) {
        int at = x + shifts[layer * degree + e];
        if (at >= lift) at -= lift;
        value[e] = beliefs[(word * base_columns + columns[layer * degree + e]) * lift + at];
        second = min(second, max(least, abs(value[e])));
        least = min(least, abs(value[e]));
        signs ^= value[e];
    }
    for (int e = 0; e < degree; ++e) {
        int size = (abs(value[e]) == least ? second : least) * 3 / 4;
        messages[((word * layers + layer) * degree + e) * lift + x] = (signs ^ value[e]) < 0 ? -size : size;
    }
}
