// Serving and fine-tuning a language model.
#include "../common.cuh"

__device__ inline float warp_total(float v) {
    for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffffu, v, offset);
    return v;
}

// A block attends from one head's new token to its cached keys and values, with capped scores.
extern "C" __global__ void attend_to_cache(float* out, const float* queries, const float* keys, const float* values,
                                           int tokens) {
    constexpr int dim = 64;
    extern __shared__ float scores[];
    float* parts = scores + tokens;
    int head = blockIdx.x, lane = threadIdx.x % 32;
    keys += head * tokens * dim;
    values += head * tokens * dim;
    float low = queries[head * dim + lane], high = queries[head * dim + 32 + lane];
    for (int t = threadIdx.x / 32; t < tokens; t += blockDim.x / 32) {
        float score = 0.125f * warp_total(low * keys[t * dim + lane] + high * keys[t * dim + 32 + lane]);
        if (lane == 0) scores[t] = __expf(fminf(score, 30.0f));
    }
    __syncthreads();
    float sum = 0.0f, norm = 0.0f;
    for (int t = threadIdx.x / dim; t < tokens; t += blockDim.x / dim)
        sum += scores[t] * values[t * dim + threadIdx.x % dim];
    parts[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= dim) return;
    for (int t = lane; t < tokens; t += 32) norm += scores[t];
    for (int p = threadIdx.x + dim; p < blockDim.x; p += dim) sum += parts[p];
    out[head * dim + threadIdx.x] = sum / warp_total(norm);
}

// A warp multiplies one row of four-bit weights by the activations.
extern "C" __global__ void nibble_matvec(float* out, const unsigned* weights, const float* scales, const float4* in,
                                         int words, int rows) {
    int row = global_x() / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int w = lane; w < words; w += 32) {
        unsigned packed = weights[row * words + w];
        float4 a = in[2 * w], b = in[2 * w + 1];
        float x[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, group = 0.0f;
        for (int k = 0; k < 8; ++k) group += ((int)(packed >> 4 * k & 15) - 8) * x[k];
        sum += group * scales[(row * words + w) / 16];
    }
    sum = warp_total(sum);
    if (lane == 0) out[row] = sum;
}

// Picks the two best experts for each token and counts each expert's load.
extern "C" __global__ void route_experts(int2* chosen, float2* gates, unsigned* load, const float* logits, int experts,
                                         int n) {
    int i = global_x();
    if (i >= n) return;
    float top = -1e30f, runner = -1e30f;
    int first = 0, second = 0;
    for (int e = 0; e < experts; ++e) {
        float v = logits[i * experts + e];
        if (v > top) runner = top, second = first, top = v, first = e;
        else if (v > runner) runner = v, second = e;
    }
    float gate = 1.0f / (1.0f + expf(runner - top));
    chosen[i] = make_int2(first, second);
    gates[i] = make_float2(gate, 1.0f - gate);
    atomicAdd(&load[first], 1u);
    atomicAdd(&load[second], 1u);
}

// Splits a fused projection into head-major queries, keys and values, adding the bias.
extern "C" __global__ void split_heads(float* q, float* k, float* v, const float* fused, const float* bias, int dim,
                                       int heads, int tokens) {
    int d = global_x(), head = global_y(), token = global_z();
    if (d >= dim || head >= heads || token >= tokens) return;
    int hidden = heads * dim, column = head * dim + d, to = (head * tokens + token) * dim + d;
    const float* row = fused + token * 3 * hidden;
    q[to] = row[column] + bias[column];
    k[to] = row[hidden + column] + bias[hidden + column];
    v[to] = row[2 * hidden + column] + bias[2 * hidden + column];
}

// Adds a low-rank product to a weight matrix, with shared panels and a 4x4 patch for each thread.
extern "C" __global__ void merge_low_rank(float* out, const float* base, const float* left, const float* right,
                                          float scale, int rank, int columns, int rows) {
    constexpr int depth = 16;
    extern __shared__ float panels[];
    int wide = 4 * blockDim.x, tall = 4 * blockDim.y, x0 = blockIdx.x * wide, y0 = blockIdx.y * tall;
    int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    float *a = panels, *b = panels + depth * tall, sum[4][4] = {};
    for (int k0 = 0; k0 < rank; k0 += depth) {
        for (int t = thread; t < depth * tall; t += threads)
            a[t] = left[(k0 + t / tall) * rows + min(y0 + t % tall, rows - 1)];
        for (int t = thread; t < depth * wide; t += threads)
            b[t] = right[(k0 + t / wide) * columns + min(x0 + t % wide, columns - 1)];
        __syncthreads();
        for (int k = 0; k < depth; ++k)
            for (int j = 0; j < 4; ++j)
                for (int i = 0; i < 4; ++i)
                    sum[j][i] +=
                        a[k * tall + j * blockDim.y + threadIdx.y] * b[k * wide + i * blockDim.x + threadIdx.x];
        __syncthreads();
    }
    for (int j = 0; j < 4; ++j)
        for (int i = 0; i < 4; ++i) {
            int x = x0 + i * blockDim.x + threadIdx.x, y = y0 + j * blockDim.y + threadIdx.y;
            if (x < columns && y < rows) out[y * columns + x] = base[y * columns + x] + scale * sum[j][i];
        }
}

// A block finds the largest logit of one sequence with a shared-memory tree; ties go to the lower token.
extern "C" __global__ void greedy_token(int* tokens, const float* logits, int vocabulary) {
    extern __shared__ float tops[];
    int* owners = (int*)(tops + blockDim.x);
    int t = threadIdx.x, owner = 0;
    float top = -1e30f;
    for (int k = t; k < vocabulary; k += blockDim.x) {
        float v = logits[blockIdx.x * vocabulary + k];
        if (v > top) top = v, owner = k;
    }
    tops[t] = top;
    owners[t] = owner;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t >= half) continue;
        float other = tops[t + half];
        if (other > tops[t] || (other == tops[t] && owners[t + half] < owners[t])) {
            tops[t] = other;
            owners[t] = owners[t + half];
        }
    }
    if (t == 0) tokens[blockIdx.x] = owners[0];
}

// Sums a gradient down its columns: sixteen rows in a thread, then the block's, then an atomic.
extern "C" __global__ void bias_gradient(float* sums, const float* gradient, int columns, int rows) {
    extern __shared__ float strips[];
    int x = global_x();
    float sum = 0.0f;
    for (int k = 0; k < 16; ++k) {
        int y = (blockIdx.y * 16 + k) * blockDim.y + threadIdx.y;
        if (x < columns && y < rows) sum += gradient[y * columns + x];
    }
    strips[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y != 0 || x >= columns) return;
    for (int j = 1; j < blockDim.y; ++j) sum += strips[j * blockDim.x + threadIdx.x];
    atomicAdd(&sums[x], sum);
}

// Writes a causal mask with a linear distance penalty for each head.
extern "C" __global__ void causal_bias(float* bias, const float* slopes, int length, int heads) {
    int key = global_x(), query = global_y(), head = global_z();
    if (key >= length || query >= length || head >= heads) return;
    bias[(head * length + query) * length + key] = key <= query ? slopes[head] * (key - query) : -1e9f;
}
