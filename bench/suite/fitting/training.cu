// Layers and bookkeeping for training neural networks.
#include "../common.cuh"

__device__ inline float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

// The element-wise part of an LSTM step, from each sample's four rows of gates.
extern "C" __global__ void lstm_cell(float* hidden, float* cell, const float* previous, const float* gates,
                                     const float* bias, int units, int batch) {
    int u = global_x(), b = global_y();
    if (u >= units || b >= batch) return;
    float g[4];
    for (int k = 0; k < 4; ++k) g[k] = gates[(b * 4 + k) * units + u] + bias[k * units + u];
    float state = sigmoid(g[1]) * previous[b * units + u] + sigmoid(g[0]) * tanhf(g[2]);
    cell[b * units + u] = state;
    hidden[b * units + u] = sigmoid(g[3]) * tanhf(state);
}

// The gradient of a leaky ReLU.
extern "C" __global__ void leaky_relu_backward(float* out, const float* gradient, const float* input, float slope,
                                               int n) {
    int i = global_x();
    if (i < n) out[i] = input[i] > 0.0f ? gradient[i] : slope * gradient[i];
}

// Batch normalisation and ReLU of an NCHW tensor, from each channel's mean, variance, gain and offset.
extern "C" __global__ void batch_norm_relu(float* out, const float* in, const float* means, const float* variances,
                                           const float* gains, const float* offsets, int pixels, int channels,
                                           int batch) {
    int p = global_x(), c = global_y(), b = global_z();
    if (p >= pixels || c >= channels || b >= batch) return;
    int at = (b * channels + c) * pixels + p;
    out[at] = fmaxf((in[at] - means[c]) * rsqrtf(variances[c] + 1e-5f) * gains[c] + offsets[c], 0.0f);
}

// The squared norm of all gradients, for clipping: shuffles within warps, then one atomic per warp.
extern "C" __global__ void gradient_norm(double* total, const float* gradients, int n) {
    float sum = 0.0f;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum += gradients[i] * gradients[i];
    for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(0xffffffff, sum, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(total, (double)sum);
}

// The cross-entropy loss of each row of logits, one block to a row.
extern "C" __global__ void cross_entropy_rows(float* losses, const float* logits, const int* labels, int classes) {
    extern __shared__ float scratch[];
    const float* row = logits + (size_t)blockIdx.x * classes;
    int t = threadIdx.x;
    float peak = -1e30f, sum = 0.0f;
    for (int c = t; c < classes; c += blockDim.x) peak = fmaxf(peak, row[c]);
    scratch[t] = peak;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half) scratch[t] = fmaxf(scratch[t], scratch[t + half]);
        __syncthreads();
    }
    peak = scratch[0];
    __syncthreads();
    for (int c = t; c < classes; c += blockDim.x) sum += expf(row[c] - peak);
    scratch[t] = sum;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half) scratch[t] += scratch[t + half];
        __syncthreads();
    }
    if (t == 0) losses[blockIdx.x] = logf(scratch[0]) + peak - row[labels[blockIdx.x]];
}

// A 3x3 depthwise convolution with zero padding, clamped to [0, 6].
extern "C" __global__ void depthwise_conv(float* out, const float* in, const float* filters, int channels, int width,
                                          int height, int planes) {
    int x = global_x(), y = global_y(), plane = global_z();
    if (x >= width || y >= height || plane >= planes) return;
    const float* filter = filters + plane % channels * 9;
    float sum = 0.0f;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i)
            if (x + i >= 0 && x + i < width && y + j >= 0 && y + j < height)
                sum += filter[3 * j + i + 4] * in[(plane * height + y + j) * width + x + i];
    out[(plane * height + y) * width + x] = fminf(fmaxf(sum, 0.0f), 6.0f);
}

// A fully connected layer for a small batch, with one row of weights for each output.
extern "C" __global__ void dense_forward(float* out, const float* in, const float* weights, const float* bias,
                                         int inputs, int outputs, int batch) {
    int o = global_x(), b = global_y();
    if (o >= outputs || b >= batch) return;
    float sum = bias[o];
    for (int k = 0; k < inputs; ++k) sum += weights[o * inputs + k] * in[b * inputs + k];
    out[b * outputs + o] = tanhf(sum);
}
