// Kernels that pass over their data once and do little arithmetic.
#include "../common.cuh"

// Memory bandwidth with one float per thread from each of two inputs.
extern "C" __global__ void triad(float* out, const float* a, const float* b, float scale, int n) {
    int i = global_x();
    if (i < n) out[i] = a[i] + scale * b[i];
}

// Memory bandwidth with 16-byte loads and stores.
extern "C" __global__ void copy_float4(float4* out, const float4* in, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i];
}

// Block launch rate: each thread does one byte's worth of work.
extern "C" __global__ void delta_bytes(unsigned char* out, const unsigned char* in, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i] - (i > 0 ? in[i - 1] : 0);
}

// Memory bandwidth on doubles in a grid-stride loop.
extern "C" __global__ void blend_doubles(double* out, const double* a, const double* b, double t, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) out[i] = (1.0 - t) * a[i] + t * b[i];
}

struct Particle {
    float x, y, z;
    float vx, vy, vz;
    float drag;
};

// Array-of-structures access with a 28-byte stride.
extern "C" __global__ void advance_particles(Particle* out, const Particle* in, float dt, int n) {
    int i = global_x();
    if (i >= n) return;
    Particle p = in[i];
    float keep = 1.0f - p.drag * dt;
    p.vx *= keep;
    p.vy *= keep;
    p.vz = p.vz * keep - 9.81f * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    out[i] = p;
}
