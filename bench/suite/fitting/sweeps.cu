// Grid-stride loops under a grid of constant size. A rule's problem is then the grid's threads, and says nothing
// of how long each of them runs.
#include "../common.cuh"

__device__ inline int grid_threads() { return gridDim.x * blockDim.x; }

extern "C" __global__ void apply_taper(float* out, const float* in, const float* window, int n) {
    for (int i = global_x(); i < n; i += grid_threads()) out[i] = in[i] * window[i];
}

// One atomic for each thread, after its loop.
extern "C" __global__ void count_matches(unsigned* total, const int* keys, int wanted, int n) {
    unsigned matches = 0;
    for (int i = global_x(); i < n; i += grid_threads()) matches += keys[i] % 16 == wanted;
    atomicAdd(total, matches);
}

// Each thread takes twelve neighbouring words at a time.
extern "C" __global__ void stripe_parity(unsigned* out, const unsigned* words, int stripes) {
    for (int stripe = global_x(); stripe < stripes; stripe += grid_threads()) {
        unsigned parity = 0;
        for (int k = 0; k < 12; ++k) parity ^= words[stripe * 12 + k];
        out[stripe] = parity;
    }
}

// Much integer arithmetic for each vector that is written.
extern "C" __global__ void add_dither(float4* out, const float4* in, int n) {
    for (int i = global_x(); i < n; i += grid_threads()) {
        unsigned left = i, right = 0x9e3779b9u;
        for (int round = 0; round < 16; ++round) {
            left += (right << 4) ^ (right >> 5) ^ (right + round);
            right += (left << 4) ^ (left >> 5) ^ (left + round);
        }
        float4 v = in[i];
        out[i] = make_float4(v.x + (left & 255), v.y + (left >> 24), v.z + (right & 255), v.w + (right >> 24));
    }
}

// The threads of a block are kept in step.
extern "C" __global__ void soft_threshold_in_step(float2* out, const float2* in, float level, int n) {
    for (int first = 0; first < n; first += grid_threads()) {
        int i = first + global_x();
        if (i < n) {
            float2 v = in[i];
            float gain = fmaxf(1.0f - level * rsqrtf(v.x * v.x + v.y * v.y + 1e-9f), 0.0f);
            out[i] = make_float2(v.x * gain, v.y * gain);
        }
        __syncthreads();
    }
}

// This grid has a thread for every element, so the loop runs once.
extern "C" __global__ void widen_samples(float* out, const short* in, int n) {
    for (int i = global_x(); i < n; i += grid_threads()) out[i] = in[i] / 32768.0f;
}

extern "C" __global__ void decay_traces(float* out, const float* traces, const float* spikes, int n) {
    for (int i = global_x(); i < n; i += grid_threads()) out[i] = 0.95f * traces[i] + spikes[i];
}
