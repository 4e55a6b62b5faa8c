// Reduction of telescope data, and models of stars and galaxies.
#include "../common.cuh"

// Subtracts the dark frame and each row's bias from a raw exposure, and divides by the flat field.
extern "C" __global__ void calibrate_exposure(float* out, const unsigned short* raw, const float* dark,
                                              const float* flat, const float* bias, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int at = y * width + x;
    out[at] = (raw[at] - bias[y] - dark[at]) / flat[at];
}

// Averages each pixel over 16 exposures, leaving out outliers in three rounds of sigma clipping.
extern "C" __global__ void stack_clipped(float* out, const float* frames, float sigmas, int n) {
    int i = global_x();
    if (i >= n) return;
    float values[16], mean = 0.0f, limit = 1e30f;
    for (int f = 0; f < 16; ++f) values[f] = frames[f * n + i];
    for (int round = 0; round < 3; ++round) {
        float sum = 0.0f, squares = 0.0f, kept = 1e-6f;
        for (int f = 0; f < 16; ++f)
            if (fabsf(values[f] - mean) <= limit) sum += values[f], squares += values[f] * values[f], kept += 1.0f;
        mean = sum / kept;
        limit = sigmas * sqrtf(fmaxf(squares / kept - mean * mean, 0.0f));
    }
    out[i] = mean;
}

// The softened gravitational potential at each star of a cluster, with the others staged in shared memory.
extern "C" __global__ void cluster_potential(float* out, const float4* stars, float softening, int n) {
    extern __shared__ float4 staged[];
    int i = global_x();
    float4 self = stars[min(i, n - 1)];
    float potential = 0.0f;
    for (int first = 0; first < n; first += blockDim.x) {
        int count = min((int)blockDim.x, n - first);
        if (threadIdx.x < count) staged[threadIdx.x] = stars[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < count; ++k) {
            float4 other = staged[k];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            potential -= other.w * rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        }
        __syncthreads();
    }
    if (i < n) out[i] = potential;
}

// A histogram of the distances from every galaxy to every point of a reference catalogue.
extern "C" __global__ void pair_separations(unsigned* counts, const float3* galaxies, const float3* references,
                                            float bins_per_unit, int m, int n) {
    __shared__ unsigned bins[128];
    for (int b = threadIdx.x; b < 128; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) {
        float3 g = galaxies[i];
        for (int j = 0; j < m; ++j) {
            float3 r = references[j];
            float dx = g.x - r.x, dy = g.y - r.y, dz = g.z - r.z;
            int bin = sqrtf(dx * dx + dy * dy + dz * dz) * bins_per_unit;
            if (bin < 128) atomicAdd(&bins[bin], 1);
        }
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 128; b += blockDim.x) atomicAdd(&counts[b], bins[b]);
}

// Sums a radio spectrogram along the delay curve of each trial dispersion measure.
extern "C" __global__ void dedisperse(float* out, const unsigned char* power, const float* delays, int channels,
                                      int pitch, int samples, int trials) {
    int t = global_x(), trial = global_y();
    if (t >= samples || trial >= trials) return;
    int sum = 0;
    for (int c = 0; c < channels; ++c) sum += power[c * pitch + t + (int)(delays[c] * trial)];
    out[trial * samples + t] = sum;
}

// The periodogram of an unevenly sampled light curve, one frequency to a thread.
extern "C" __global__ void lomb_scargle(float* power, const float* times, const float* fluxes, float step, int samples,
                                        int n) {
    int f = global_x();
    if (f >= n) return;
    float omega = (f + 1) * step, yc = 0.0f, ys = 0.0f, cc = 0.0f, cs = 0.0f;
    for (int k = 0; k < samples; ++k) {
        float s, c;
        sincosf(omega * times[k], &s, &c);
        yc += fluxes[k] * c;
        ys += fluxes[k] * s;
        cc += c * c;
        cs += c * s;
    }
    float ss = samples - cc;
    power[f] = (ss * yc * yc + cc * ys * ys - 2.0f * cs * yc * ys) / (cc * ss - cs * cs + 1e-6f);
}

// A microlensing map: bends a grid of rays past point masses and counts where they land.
extern "C" __global__ void shoot_lens_rays(int* map, const float2* lenses, float mass, int count, int side, int columns,
                                           int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    float px = (x + 0.5f) / columns, py = (y + 0.5f) / rows, u = px, v = py;
    for (int k = 0; k < count; ++k) {
        float dx = px - lenses[k].x, dy = py - lenses[k].y, pull = __fdividef(mass, dx * dx + dy * dy + 1e-9f);
        u -= pull * dx;
        v -= pull * dy;
    }
    if (u < 0.0f || u >= 1.0f || v < 0.0f || v >= 1.0f) return;
    atomicAdd(&map[clamp_index(v * side, side) * side + clamp_index(u * side, side)], 1);
}
