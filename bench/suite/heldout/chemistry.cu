// Molecular simulation, kinetics and compound screening.
#include "../common.cuh"

__device__ inline float3 between(float4 a, float4 b) { return make_float3(b.x - a.x, b.y - a.y, b.z - a.z); }
__device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ inline float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Fixed point makes the sum independent of the order of the atomics.
__device__ inline void add_force(unsigned long long* force, float3 a, float wa, float3 b, float wb) {
    constexpr float unit = 16777216.0f;
    atomicAdd(force + 0, (unsigned long long)(long long)((a.x * wa + b.x * wb) * unit));
    atomicAdd(force + 1, (unsigned long long)(long long)((a.y * wa + b.y * wb) * unit));
    atomicAdd(force + 2, (unsigned long long)(long long)((a.z * wa + b.z * wb) * unit));
}

// Gathers the four atoms of each torsion and scatters their forces with atomics.
extern "C" __global__ void torsion_forces(unsigned long long* forces, const float4* atoms, const int4* quads,
                                          const float2* params, int n) {
    int i = global_x();
    if (i >= n) return;
    int4 q = quads[i];
    float3 b1 = between(atoms[q.x], atoms[q.y]), b2 = between(atoms[q.y], atoms[q.z]);
    float3 b3 = between(atoms[q.z], atoms[q.w]), u = cross(b1, b2), v = cross(b2, b3);
    float axis2 = dot(b2, b2) + 1e-3f, axis = sqrtf(axis2);
    float angle = atan2f(axis * dot(b1, v), dot(u, v));
    float torque = 3.0f * params[i].x * sinf(3.0f * angle - params[i].y);
    float fu = -torque * axis / (dot(u, u) + 1e-3f), fv = torque * axis / (dot(v, v) + 1e-3f);
    float p = dot(b1, b2) / axis2, r = dot(b3, b2) / axis2;
    add_force(forces + 3 * q.x, u, fu, v, 0.0f);
    add_force(forces + 3 * q.y, u, -(1.0f + p) * fu, v, r * fv);
    add_force(forces + 3 * q.z, u, p * fu, v, -(1.0f + r) * fv);
    add_force(forces + 3 * q.w, u, 0.0f, v, fv);
}

// Evaluates an orbital of s and p Gaussians on a grid, skipping distant shells.
extern "C" __global__ void orbital_on_grid(float* psi, const float4* centres, const float4* weights, int shells,
                                           float spacing, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float4 here = make_float4(x * spacing, y * spacing, z * spacing, 0.0f);
    float sum = 0.0f;
    for (int s = 0; s < shells; ++s) {
        float4 centre = centres[s];
        float3 d = between(centre, here);
        float exponent = centre.w * dot(d, d);
        if (exponent > 25.0f) continue;
        float4 w = weights[s];
        sum += (w.w + w.x * d.x + w.y * d.y + w.z * d.z) * expf(-exponent);
    }
    psi[(z * ny + y) * nx + x] = sum;
}

// Burns fuel in each cell with an adaptive step, so hot cells take longer.
extern "C" __global__ void burn_cells(double* out, const double* in, const double* temperature, double duration,
                                      int n) {
    int i = global_x();
    if (i >= n) return;
    double fuel = in[i], oxygen = in[n + i], kelvin = temperature[i], time = 0.0;
    for (int step = 0; step < 80 && time < duration; ++step) {
        double k = 2e6 * exp(-15000.0 / kelvin);
        double dt = fmin(duration - time, 0.1 / (k * (fuel + oxygen) + 1.0));
        double burnt = dt * k * fuel * oxygen / (1.0 + dt * k * (fuel + oxygen));
        fuel -= burnt;
        oxygen -= burnt;
        kelvin += 400.0 * burnt;
        time += dt;
    }
    out[i] = fuel;
    out[n + i] = oxygen;
    out[2 * n + i] = kelvin;
}

// Folds positions into a periodic box and records which image each came from.
extern "C" __global__ void wrap_positions(double3* wrapped, int3* images, const double3* positions, double box,
                                          int n) {
    int i = global_x();
    if (i >= n) return;
    double3 p = positions[i];
    double x = floor(p.x / box), y = floor(p.y / box), z = floor(p.z / box);
    wrapped[i] = make_double3(p.x - x * box, p.y - y * box, p.z - z * box);
    images[i] = make_int3((int)x, (int)y, (int)z);
}

// Counts the points on each atom's sphere that no neighbour buries, leaving at the first that does.
extern "C" __global__ void exposed_surface(int* exposed, const float4* offsets, float radius, int points, int atoms) {
    constexpr int neighbours = 40;
    int p = global_x(), atom = global_y();
    if (p >= points || atom >= atoms) return;
    float z = 1.0f - (2.0f * p + 1.0f) / points, ring = radius * sqrtf(1.0f - z * z);
    float4 probe = make_float4(ring * __cosf(2.399963f * p), ring * __sinf(2.399963f * p), radius * z, 0.0f);
    for (int k = 0; k < neighbours; ++k) {
        float3 d = between(probe, offsets[atom * neighbours + k]);
        if (dot(d, d) < 0.5f * radius * radius) return;
    }
    atomicAdd(&exposed[atom], 1);
}

// Holds a 1024-bit fingerprint in registers and finds its most similar query.
extern "C" __global__ void tanimoto_best(float* score, int* match, const unsigned long long* library,
                                         const unsigned long long* queries, int query_count, int n) {
    constexpr int words = 16;
    extern __shared__ unsigned long long wanted[];
    for (int t = threadIdx.x; t < query_count * words; t += blockDim.x) wanted[t] = queries[t];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    unsigned long long mine[words];
    for (int w = 0; w < words; ++w) mine[w] = library[w * n + i];
    float best = -1.0f;
    int which = 0;
    for (int q = 0; q < query_count; ++q) {
        int both = 0, either = 0;
        for (int w = 0; w < words; ++w) {
            both += __popcll(mine[w] & wanted[q * words + w]);
            either += __popcll(mine[w] | wanted[q * words + w]);
        }
        float similarity = (float)both / max(either, 1);
        if (similarity > best) best = similarity, which = q;
    }
    score[i] = best;
    match[i] = which;
}

// Multiplies a half-complex charge grid by Ewald's influence function.
extern "C" __global__ void ewald_influence(float2* out, const float2* in, const float* moduli, float damping,
                                           int half, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= half || y >= ny || z >= nz) return;
    int my = 2 * y < ny ? y : y - ny, mz = 2 * z < nz ? z : z - nz;
    float m2 = x * x + my * my + mz * mz;
    float gain = m2 > 0.0f ? expf(-damping * m2) / (m2 * moduli[x] * moduli[y] * moduli[z]) : 0.0f;
    int i = (z * ny + y) * half + x;
    out[i] = make_float2(gain * in[i].x, gain * in[i].y);
}

// Relaxes the three bonds of each methyl group until their lengths converge.
extern "C" __global__ void constrain_methyls(float4* out, const float4* in, float length, int n) {
    int i = global_x();
    if (i >= n) return;
    float4 atom[4];
    for (int a = 0; a < 4; ++a) atom[a] = in[4 * i + a];
    for (int pass = 0; pass < 30; ++pass) {
        float worst = 0.0f;
        for (int h = 1; h < 4; ++h) {
            float3 d = between(atom[0], atom[h]);
            float error = 1.0f - length * rsqrtf(dot(d, d) + 1e-9f);
            float heavy = error / 13.0f, light = error - heavy;
            atom[0].x += heavy * d.x, atom[0].y += heavy * d.y, atom[0].z += heavy * d.z;
            atom[h].x -= light * d.x, atom[h].y -= light * d.y, atom[h].z -= light * d.z;
            worst = fmaxf(worst, fabsf(error));
        }
        if (worst < 1e-5f) break;
    }
    for (int a = 0; a < 4; ++a) out[4 * i + a] = atom[a];
}
