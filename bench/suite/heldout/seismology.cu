// Seismic modelling, trace processing and imaging.
#include "../common.cuh"

__device__ inline float staggered(const float* p, int step) {
    return 1.125f * (p[step] - p[0]) - (p[2 * step] - p[-step]) / 24.0f;
}

// Updates six stress components from three velocities on a staggered grid.
extern "C" __global__ void elastic_stress(float* __restrict__ stress, const float* __restrict__ vx,
                                          const float* __restrict__ vy, const float* __restrict__ vz,
                                          const float* __restrict__ lambda, const float* __restrict__ mu, float dt,
                                          int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < 2 || y < 2 || z < 2 || x >= nx - 2 || y >= ny - 2 || z >= nz - 2) return;
    int plane = nx * ny, cells = plane * nz, i = z * plane + y * nx + x;
    float xx = staggered(vx + i - 1, 1), yy = staggered(vy + i - nx, nx), zz = staggered(vz + i - plane, plane);
    float bulk = dt * lambda[i] * (xx + yy + zz), shear = dt * mu[i];
    stress[i] += bulk + 2.0f * shear * xx;
    stress[cells + i] += bulk + 2.0f * shear * yy;
    stress[2 * cells + i] += bulk + 2.0f * shear * zz;
    stress[3 * cells + i] += shear * (staggered(vx + i, nx) + staggered(vy + i, 1));
    stress[4 * cells + i] += shear * (staggered(vx + i, plane) + staggered(vz + i, 1));
    stress[5 * cells + i] += shear * (staggered(vy + i, plane) + staggered(vz + i, nx));
}

// Flattens reflection hyperbolas by resampling each trace, and mutes what stretches too far.
extern "C" __global__ void moveout_correct(float* out, const float* traces, const float* offset,
                                           const float* slowness, int samples, int count) {
    int t = global_x(), trace = global_y();
    if (t >= samples || trace >= count) return;
    float lag = offset[trace] * slowness[t], source = sqrtf((float)t * t + lag * lag), value = 0.0f;
    int s = (int)source;
    if (s + 1 < samples && source < 1.5f * t) {
        const float* p = traces + trace * samples + s;
        value = p[0] + (source - s) * (p[1] - p[0]);
    }
    out[trace * samples + t] = value;
}

// Sums each image point's diffraction curve over the traces within an aperture.
extern "C" __global__ void kirchhoff_migrate(float* image, const float* traces, int aperture, float slope,
                                             int samples, int nx, int nz) {
    int x = global_x(), z = global_y();
    if (x >= nx || z >= nz) return;
    int reach = min(aperture, z / 4 + 4);
    float vertical = 2.0f * z + 1.0f, sum = 0.0f;
    for (int k = max(x - reach, 0); k <= min(x + reach, nx - 1); ++k) {
        float across = slope * (k - x), time = sqrtf(vertical * vertical + across * across);
        if ((int)time < samples) sum += traces[(int)time * nx + k] * vertical / time;
    }
    image[z * nx + x] = sum;
}

// Measures how well each trial velocity lines up a gather, over a five-sample window.
extern "C" __global__ void semblance_scan(float* semblance, const float* gathers, int fold, int samples,
                                          int velocities, int count) {
    int t = global_x(), v = global_y(), g = global_z();
    if (t >= samples || v >= velocities || g >= count) return;
    float stack[5] = {}, energy = 1e-9f, slowness = 6.0f / (1.5f + 0.1f * v);
    for (int k = 0; k < fold; ++k) {
        int s = (int)hypotf((float)t, k * slowness);
        if (s + 5 > samples) break;
        for (int w = 0; w < 5; ++w) {
            float a = gathers[(g * fold + k) * samples + s + w];
            stack[w] += a;
            energy += a * a;
        }
    }
    float coherent = 0.0f;
    for (int w = 0; w < 5; ++w) coherent += stack[w] * stack[w];
    semblance[(g * velocities + v) * samples + t] = coherent / (fold * energy);
}

// Runs short and long averages along each channel of a fibre and notes the first trigger.
extern "C" __global__ void pick_arrivals(int* onset, float* peak, const float* __restrict__ record, float threshold,
                                         int samples, int channels) {
    int c = global_x();
    if (c >= channels) return;
    float fast = 0.3f, slow = 0.3f, largest = 0.0f;
    int first = -1;
    for (int t = 0; t < samples; ++t) {
        float a = record[t * channels + c];
        fast += 0.1f * (a * a - fast);
        slow += 0.005f * (a * a - slow);
        if (first < 0 && fast > threshold * slow) first = t;
        largest = fmaxf(largest, fast);
    }
    onset[c] = first;
    peak[c] = largest;
}

// Converts big-endian base-16 floats from tape to IEEE, in a grid-stride loop.
extern "C" __global__ void convert_tape_floats(float* out, const unsigned* in, size_t n) {
    for (size_t i = global_x(); i < n; i += (size_t)gridDim.x * blockDim.x) {
        unsigned word = __byte_perm(in[i], 0, 0x0123);
        int exponent = 4 * ((int)(word >> 24 & 127) - 64) - 24;
        float size = ldexpf((float)(word & 0xffffff), min(max(exponent, -120), 100));
        out[i] = word >> 31 ? -size : size;
    }
}

// One upwind update of travel times, solving in as many dimensions as contribute.
extern "C" __global__ void eikonal_update(float* next, const float* time, const float* slowness, int nx, int ny,
                                          int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    constexpr float far = 1e9f;
    int plane = nx * ny, i = z * plane + y * nx + x;
    float p = fminf(x > 0 ? time[i - 1] : far, x < nx - 1 ? time[i + 1] : far);
    float q = fminf(y > 0 ? time[i - nx] : far, y < ny - 1 ? time[i + nx] : far);
    float r = fminf(z > 0 ? time[i - plane] : far, z < nz - 1 ? time[i + plane] : far);
    float a = fminf(p, fminf(q, r)), c = fmaxf(p, fmaxf(q, r)), b = fmaxf(fminf(p, q), fminf(fmaxf(p, q), r));
    float s = slowness[i], t = a + s;
    if (t > b) {
        t = 0.5f * (a + b + sqrtf(fmaxf(2.0f * s * s - (a - b) * (a - b), 0.0f)));
        if (t > c) {
            float sum = a + b + c;
            t = (sum + sqrtf(fmaxf(sum * sum - 3.0f * (a * a + b * b + c * c - s * s), 0.0f))) / 3.0f;
        }
    }
    next[i] = fminf(t, time[i]);
}

// A Laplacian that marches in depth, with the plane in shared memory and the column in registers.
extern "C" __global__ void sharpen_reflectors(float* out, const float* in, int nx, int ny, int nz) {
    extern __shared__ float sheet[];
    int x = global_x(), y = global_y(), pitch = blockDim.x + 4, plane = nx * ny;
    int left = (int)(blockIdx.x * blockDim.x) - 2, top = (int)(blockIdx.y * blockDim.y) - 2;
    const float* column = in + min(y, ny - 1) * nx + min(x, nx - 1);
    const float* c = sheet + (threadIdx.y + 2) * pitch + threadIdx.x + 2;
    float up2 = column[0], up1 = up2, down1 = column[plane];
    for (int z = 0; z < nz; ++z) {
        float down2 = column[min(z + 2, nz - 1) * plane];
        for (int j = threadIdx.y; j < blockDim.y + 4; j += blockDim.y)
            for (int i = threadIdx.x; i < pitch; i += blockDim.x)
                sheet[j * pitch + i] = pixel_at(in + z * plane, left + i, top + j, nx, ny);
        __syncthreads();
        float inner = c[-1] + c[1] + c[-pitch] + c[pitch] + up1 + down1;
        float outer = c[-2] + c[2] + c[-2 * pitch] + c[2 * pitch] + up2 + down2;
        if (x < nx && y < ny) out[z * plane + y * nx + x] = 7.5f * c[0] - 4.0f / 3 * inner + outer / 12.0f;
        up2 = up1, up1 = c[0], down1 = down2;
        __syncthreads();
    }
}
