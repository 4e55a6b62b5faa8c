// An ocean circulation model and its diagnostics.
#include "../common.cuh"

// A polynomial equation of state in double precision, for the cells above the sea floor.
extern "C" __global__ void seawater_density(double* density, const double* temperature, const double* salinity,
                                            const double* depth, const int* floor_level, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz || z >= floor_level[y * nx + x]) return;
    int i = (z * ny + y) * nx + x;
    double t = temperature[i], s = salinity[i], p = 0.1 * depth[z];
    double surface = 999.84 + t * (6.79e-2 + t * (-9.1e-3 + t * 1e-4)) +
                     s * (0.824 + t * (-4.09e-3 + t * 7.6e-5) + sqrt(s) * (-5.7e-3 + 1e-4 * t) + 4.8e-4 * s);
    double stiffness = 19652.0 + t * (148.4 - 2.33 * t) + s * (54.7 - 0.6 * t) + p * (3.24 + 1.4e-3 * t);
    density[i] = surface / (1.0 - p / stiffness);
}

// Each thread integrates the weight of the water down its own column.
extern "C" __global__ void hydrostatic_pressure(float* pressure, const float* density, const float* thickness,
                                                int levels, int nx, int ny) {
    int x = global_x(), y = global_y();
    if (x >= nx || y >= ny) return;
    float above = 0.0f;
    for (int z = 0; z < levels; ++z) {
        int i = (z * ny + y) * nx + x;
        float weight = 9.81f * density[i] * thickness[z];
        pressure[i] = above + 0.5f * weight;
        above += weight;
    }
}

__device__ inline float2 current_at(const float2* flow, float x, float y, int nx, int ny) {
    int ix = (int)floorf(x), iy = (int)floorf(y);
    float fx = x - ix, fy = y - iy;
    float2 a = pixel_at(flow, ix, iy, nx, ny), b = pixel_at(flow, ix + 1, iy, nx, ny);
    float2 c = pixel_at(flow, ix, iy + 1, nx, ny), d = pixel_at(flow, ix + 1, iy + 1, nx, ny);
    return make_float2((a.x + fx * (b.x - a.x)) * (1.0f - fy) + (c.x + fx * (d.x - c.x)) * fy,
                       (a.y + fx * (b.y - a.y)) * (1.0f - fy) + (c.y + fx * (d.y - c.y)) * fy);
}

// Carries scattered drifters through a surface current with fourth-order Runge-Kutta.
extern "C" __global__ void drift_buoys(float2* out, const float2* in, const float2* flow, float dt, int steps,
                                       int nx, int ny, int n) {
    int i = global_x();
    if (i >= n) return;
    float x = in[i].x * nx, y = in[i].y * ny;
    for (int s = 0; s < steps; ++s) {
        float2 a = current_at(flow, x, y, nx, ny);
        float2 b = current_at(flow, x + 0.5f * dt * a.x, y + 0.5f * dt * a.y, nx, ny);
        float2 c = current_at(flow, x + 0.5f * dt * b.x, y + 0.5f * dt * b.y, nx, ny);
        float2 d = current_at(flow, x + dt * c.x, y + dt * c.y, nx, ny);
        x += dt / 6.0f * (a.x + 2.0f * (b.x + c.x) + d.x);
        y += dt / 6.0f * (a.y + 2.0f * (b.y + c.y) + d.y);
    }
    out[i] = make_float2(x / nx, y / ny);
}

__device__ inline float squared(float v) { return v * v; }

__device__ inline float weno_face(const float* cell, int step) {
    float a = cell[-2 * step], b = cell[-step], c = cell[0], d = cell[step], e = cell[2 * step];
    float w0 = 0.1f / squared(1e-6f + 13.0f / 12 * squared(a - 2 * b + c) + 0.25f * squared(a - 4 * b + 3 * c));
    float w1 = 0.6f / squared(1e-6f + 13.0f / 12 * squared(b - 2 * c + d) + 0.25f * squared(b - d));
    float w2 = 0.3f / squared(1e-6f + 13.0f / 12 * squared(c - 2 * d + e) + 0.25f * squared(3 * c - 4 * d + e));
    return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
           (6.0f * (w0 + w1 + w2));
}

// Fifth-order upwind fluxes of a tracer through each cell's east and north faces.
extern "C" __global__ void tracer_fluxes(float* east, float* north, const float* tracer, const float* u,
                                         const float* v, int nx, int ny) {
    int x = global_x(), y = global_y();
    if (x < 2 || y < 2 || x >= nx - 3 || y >= ny - 3) return;
    int i = y * nx + x;
    east[i] = u[i] * (u[i] > 0.0f ? weno_face(tracer + i, 1) : weno_face(tracer + i + 1, -1));
    north[i] = v[i] * (v[i] > 0.0f ? weno_face(tracer + i, nx) : weno_face(tracer + i + nx, -nx));
}

// Advances a wave spectrum in time, pairing each wavenumber with its mirror image.
extern "C" __global__ void evolve_swell(float2* height, float4* slope, const float2* initial, float time,
                                        float patch, int size) {
    int x = global_x(), y = global_y();
    if (x >= size || y >= size) return;
    float kx = 6.2831853f * (x - size / 2) / patch, ky = 6.2831853f * (y - size / 2) / patch, s, c;
    sincosf(sqrtf(9.81f * hypotf(kx, ky)) * time, &s, &c);
    float2 a = initial[y * size + x], b = initial[(size - y) % size * size + (size - x) % size];
    float2 h = make_float2((a.x + b.x) * c - (a.y + b.y) * s, (a.x - b.x) * s + (a.y - b.y) * c);
    height[y * size + x] = h;
    slope[y * size + x] = make_float4(-kx * h.y, kx * h.x, -ky * h.y, ky * h.x);
}

// Copies the narrow west and east edges of a subdomain into send buffers.
extern "C" __global__ void pack_halos(double* west, double* east, const double* field, int nx, int halo, int ny,
                                      int nz) {
    int h = global_x(), y = global_y(), z = global_z();
    if (h >= halo || y >= ny || z >= nz) return;
    int row = z * ny + y;
    west[row * halo + h] = field[row * nx + halo + h];
    east[row * halo + h] = field[row * nx + nx - 2 * halo + h];
}

// Walks down each column until the density has risen by a threshold.
extern "C" __global__ void mixed_layer_depth(float* depth, const float* gradient, const float* thickness,
                                             float threshold, int levels, int nx, int ny) {
    int x = global_x(), y = global_y();
    if (x >= nx || y >= ny) return;
    float rise = 0.0f, metres = 0.0f;
    for (int z = 0; z < levels; ++z) {
        float step = gradient[(z * ny + y) * nx + x] * thickness[z];
        if (rise + step > threshold) {
            metres += thickness[z] * (threshold - rise) / step;
            break;
        }
        rise += step;
        metres += thickness[z];
    }
    depth[y * nx + x] = metres;
}
