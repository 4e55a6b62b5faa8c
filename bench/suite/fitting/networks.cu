// Layers and losses of neural networks.
#include <cuda_fp16.h>

#include "../common.cuh"

// A SwiGLU gate on pairs of half-precision values.
extern "C" __global__ void swiglu_gate(__half2* out, const __half2* gate, const __half2* up, int n) {
    int i = global_x();
    if (i >= n) return;
    float2 g = __half22float2(gate[i]), u = __half22float2(up[i]);
    out[i] = __floats2half2_rn(u.x * g.x / (1.0f + __expf(-g.x)), u.y * g.y / (1.0f + __expf(-g.y)));
}

// Drops activations by a hash of their index, saves the mask and adds the residual, in a grid-stride loop.
extern "C" __global__ void dropout_residual(float* out, unsigned char* mask, const float* in, const float* residual,
                                            float keep, unsigned seed, int n) {
    float scale = 1.0f / keep;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        unsigned h = (i + seed) * 0x9e3779b9u;
        h = (h ^ h >> 16) * 0x85ebca6bu;
        h = (h ^ h >> 13) * 0xc2b2ae35u;
        bool kept = (h >> 8) * 0x1p-24f < keep;
        mask[i] = kept;
        out[i] = fmaf(in[i], kept ? scale : 0.0f, residual[i]);
    }
}

// Root-mean-square normalisation, with one block for each row.
extern "C" __global__ void rms_norm_rows(float* out, const float* in, const float* gains, int columns, int rows) {
    __shared__ float partial[32];
    int row = blockIdx.x;
    if (row >= rows) return;
    in += row * columns;
    out += row * columns;
    float sum = 0.0f;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) sum += in[c] * in[c];
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    int lane = threadIdx.x % 32;
    if (lane == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = lane < blockDim.x / 32 ? partial[lane] : 0.0f;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    float scale = rsqrtf(sum / columns + 1e-6f);
    for (int c = threadIdx.x; c < columns; c += blockDim.x) out[c] = in[c] * scale * gains[c];
}

// Softmax over rows of 384 scores, with one warp holding each row in registers.
extern "C" __global__ void softmax_warp_rows(float* out, const float* in, int rows) {
    constexpr int each = 12;
    int row = global_x() / 32, first = row * each * 32 + threadIdx.x % 32;
    if (row >= rows) return;
    float scores[each], peak = -1e30f, sum = 0.0f;
#pragma unroll
    for (int k = 0; k < each; ++k) peak = fmaxf(peak, scores[k] = in[first + k * 32]);
    for (int offset = 16; offset > 0; offset /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, offset));
#pragma unroll
    for (int k = 0; k < each; ++k) sum += scores[k] = __expf(scores[k] - peak);
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    float scale = 1.0f / sum;
#pragma unroll
    for (int k = 0; k < each; ++k) out[first + k * 32] = scores[k] * scale;
}

// Rotary position embedding, which also moves heads outside tokens: x is the pair, y the head and z the token.
extern "C" __global__ void rotary_embed(float* out, const float* in, const float2* turns, int pairs, int heads,
                                        int tokens) {
    int p = global_x(), h = global_y(), t = global_z();
    if (p >= pairs || h >= heads || t >= tokens) return;
    int from = (t * heads + h) * 2 * pairs + p, to = (h * tokens + t) * 2 * pairs + p;
    float2 turn = turns[t * pairs + p];
    float a = in[from], b = in[from + pairs];
    out[to] = a * turn.x - b * turn.y;
    out[to + pairs] = a * turn.y + b * turn.x;
}

// Interleaves each nine channels into one of three times the width and height.
extern "C" __global__ void pixel_shuffle(float* out, const float* in, int width, int height, int channels) {
    int x = global_x(), y = global_y(), c = global_z();
    if (x >= width || y >= height || c >= channels) return;
    int plane = c * 9 + y % 3 * 3 + x % 3;
    out[(c * height + y) * width + x] = in[(plane * (height / 3) + y / 3) * (width / 3) + x / 3];
}

// The summed logistic loss of a linear classifier: a dot product a thread, then a tree in shared memory.
extern "C" __global__ void logistic_loss(double* total, const float* samples, const float* weights,
                                         const unsigned char* labels, int features, int n) {
    extern __shared__ float losses[];
    int i = global_x();
    float loss = 0.0f;
    if (i < n) {
        float score = 0.0f;
        for (int f = 0; f < features; ++f) score += weights[f] * samples[f * n + i];
        loss = log1pf(expf(labels[i] ? -score : score));
    }
    losses[threadIdx.x] = loss;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) losses[threadIdx.x] += losses[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(total, (double)losses[0]);
}
