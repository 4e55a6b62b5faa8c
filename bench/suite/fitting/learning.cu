// Layers and training steps of neural networks.
#include <cuda_fp16.h>

#include "../common.cuh"

// An optimiser update that streams four arrays in and three out.
extern "C" __global__ void adam_step(float* weights, float* mean, float* variance, const float* gradient, float rate,
                                     int n) {
    int i = global_x();
    if (i >= n) return;
    float g = gradient[i];
    float m = 0.9f * mean[i] + 0.1f * g, v = 0.999f * variance[i] + 0.001f * g * g;
    mean[i] = m;
    variance[i] = v;
    weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
}

__device__ inline signed char to_int8(float value) { return min(max(__float2int_rn(value), -127), 127); }

// Four floats in and four bytes out per turn of a grid-stride loop.
extern "C" __global__ void quantize_int8(char4* out, const float4* __restrict__ in, float scale, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float4 v = in[i];
        out[i] = make_char4(to_int8(v.x * scale), to_int8(v.y * scale), to_int8(v.z * scale), to_int8(v.w * scale));
    }
}

// A bias per column and an activation, stored in half precision.
extern "C" __global__ void bias_gelu(__half* __restrict__ out, const float* __restrict__ in,
                                     const float* __restrict__ bias, int features, int tokens) {
    int feature = global_x(), token = global_y();
    if (feature >= features || token >= tokens) return;
    int i = token * features + feature;
    float v = in[i] + bias[feature];
    out[i] = __float2half(0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v))));
}

// The mean of randomly chosen table rows: contiguous along x, scattered along y.
extern "C" __global__ void embedding_bag(float* __restrict__ out, const float* __restrict__ table,
                                         const int* __restrict__ rows, int bag_size, int features, int bags) {
    int feature = global_x(), bag = global_y();
    if (feature >= features || bag >= bags) return;
    float sum = 0.0f;
    for (int k = 0; k < bag_size; ++k) sum += table[rows[bag * bag_size + k] * features + feature];
    out[bag * features + feature] = sum / bag_size;
}

// A layout change that copies each zero-padded 3x3 patch into nine planes.
extern "C" __global__ void im2col(float* __restrict__ out, const float* __restrict__ in, int width, int height,
                                  int channels) {
    int x = global_x(), y = global_y(), channel = global_z();
    if (x >= width || y >= height || channel >= channels) return;
    for (int k = 0; k < 9; ++k) {
        int u = x + k % 3 - 1, v = y + k / 3 - 1;
        bool inside = u >= 0 && v >= 0 && u < width && v < height;
        out[((channel * 9 + k) * height + y) * width + x] = inside ? in[(channel * height + v) * width + u] : 0.0f;
    }
}

// A direct 3x3 convolution layer on a small feature map whose input is already padded.
extern "C" __global__ void conv_layer(float* __restrict__ out, const float* __restrict__ in,
                                      const float* __restrict__ weights, int inputs, int width, int height,
                                      int outputs) {
    int x = global_x(), y = global_y(), output = global_z();
    if (x >= width || y >= height || output >= outputs) return;
    int pitch = width + 2;
    float sum = 0.0f;
    for (int input = 0; input < inputs; ++input) {
        const float* patch = in + (input * (height + 2) + y) * pitch + x;
        const float* filter = weights + (output * inputs + input) * 9;
        for (int k = 0; k < 9; ++k) sum += filter[k] * patch[k / 3 * pitch + k % 3];
    }
    out[(output * height + y) * width + x] = fmaxf(sum, 0.0f);
}
