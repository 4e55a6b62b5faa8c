// Steps of physical simulations, on grids and by Monte Carlo.
#include "../common.cuh"

// The magnetic half of a Yee step: forward differences over three fields update three others.
extern "C" __global__ void fdtd_magnetic(float* __restrict__ h, const float* __restrict__ e, float rate, int nx,
                                         int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int plane = nx * ny, cells = plane * nz, i = z * plane + y * nx + x;
    const float *ex = e, *ey = e + cells, *ez = e + 2 * cells;
    h[i] -= rate * (ez[i + nx] - ez[i] - ey[i + plane] + ey[i]);
    h[cells + i] -= rate * (ex[i + plane] - ex[i] - ez[i + 1] + ez[i]);
    h[2 * cells + i] -= rate * (ey[i + 1] - ey[i] - ex[i + nx] + ex[i]);
}

__device__ inline float mix(float a, float b, float t) { return a + t * (b - a); }

// Semi-Lagrangian advection: a trilinear gather from a few cells upstream.
extern "C" __global__ void advect(float* out, const float* density, const float4* velocity, float dt, int nx, int ny,
                                  int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    int plane = nx * ny, i = z * plane + y * nx + x;
    float4 flow = velocity[i];
    float u = x - dt * flow.x, v = y - dt * flow.y, w = z - dt * flow.z;
    int x0 = clamp_index((int)u, nx - 1), y0 = clamp_index((int)v, ny - 1), z0 = clamp_index((int)w, nz - 1);
    float fx = __saturatef(u - x0), fy = __saturatef(v - y0), fz = __saturatef(w - z0);
    const float* front = density + z0 * plane + y0 * nx + x0;
    const float* back = front + plane;
    out[i] = mix(mix(mix(front[0], front[1], fx), mix(front[nx], front[nx + 1], fx), fy),
                 mix(mix(back[0], back[1], fx), mix(back[nx], back[nx + 1], fx), fy), fz);
}

// A Lax-Friedrichs step of the shallow-water equations in doubles, on planes of depth and two momenta.
extern "C" __global__ void shallow_water(double* out, const double* in, double ratio, int width, int height) {
    constexpr double gravity = 9.81;
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int cells = width * height, i = y * width + x;
    double depth = 0.0, momentum_x = 0.0, momentum_y = 0.0;
#pragma unroll
    for (int side = 0; side < 4; ++side) {
        int dx = (side == 0) - (side == 1), dy = (side == 2) - (side == 3), j = i + dy * width + dx;
        double h = in[j], hu = in[cells + j], hv = in[2 * cells + j];
        double keep = 0.25 - 0.5 * ratio * (dx * hu + dy * hv) / h, pressure = 0.25 * ratio * gravity * h * h;
        depth += keep * h;
        momentum_x += keep * hu - dx * pressure;
        momentum_y += keep * hv - dy * pressure;
    }
    out[i] = depth;
    out[cells + i] = momentum_x;
    out[2 * cells + i] = momentum_y;
}

// The next xorshift number, in (0, 1].
__device__ inline float next_uniform(unsigned& state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return ((state >> 8) + 1) * 0x1p-24f;
}

// Random walks through a slab, which end after very different numbers of collisions.
extern "C" __global__ void photon_walk(float* absorbed, const unsigned* seeds, float albedo, float thickness, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned state = seeds[i] | 1;
    float depth = 0.0f, cosine = 1.0f, weight = 1.0f, total = 0.0f;
    for (int collision = 0; collision < 400; ++collision) {
        depth -= cosine * logf(next_uniform(state));
        if (depth < 0.0f || depth > thickness) break;
        total += weight * (1.0f - albedo);
        weight *= albedo;
        if (weight < 0.05f) {
            if (next_uniform(state) > 0.25f) break;
            weight *= 4.0f;
        }
        cosine = 2.0f * next_uniform(state) - 1.0f;
    }
    absorbed[i] = total;
}
