// The lightest kernels, on data far larger than the L2 cache. They wait for one load, so they show where a block
// becomes too small for the rate at which blocks start.
#include "../common.cuh"

extern "C" __global__ void swap_bytes(unsigned short* out, const unsigned short* in, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i] << 8 | in[i] >> 8;
}

extern "C" __global__ void invert_mask(unsigned char* out, const unsigned char* in, int n) {
    int i = global_x();
    if (i < n) out[i] = ~in[i];
}

extern "C" __global__ void scale_samples(float* out, const float* in, float gain, int n) {
    int i = global_x();
    if (i < n) out[i] = gain * in[i];
}

extern "C" __global__ void truncate_floats(unsigned short* out, const unsigned* in, int n) {
    int i = global_x();
    if (i < n) out[i] = (in[i] + 0x8000u) >> 16;
}

extern "C" __global__ void frame_difference(unsigned char* out, const unsigned char* a, const unsigned char* b, int n) {
    int i = global_x();
    if (i < n) out[i] = abs(a[i] - b[i]);
}

extern "C" __global__ void smooth_step(float* out, const float* in, int n) {
    int i = global_x();
    if (i >= n) return;
    float x = __saturatef(in[i]);
    out[i] = x * x * (3.0f - 2.0f * x);
}
