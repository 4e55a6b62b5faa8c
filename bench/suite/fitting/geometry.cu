// Particles, meshes and rendering.
#include "../common.cuh"

// Softened Lennard-Jones forces from a list of neighbours, given as offsets to nearby atoms.
extern "C" __global__ void lennard_jones(float4* forces, const float4* atoms, const int* offsets, int neighbours,
                                         float cutoff2, int n) {
    int i = global_x();
    if (i >= n) return;
    float4 self = atoms[i], sum = {};
    for (int k = 0; k < neighbours; ++k) {
        float4 other = atoms[clamp_index(i + offsets[k * n + i], n)];
        float dx = self.x - other.x, dy = self.y - other.y, dz = self.z - other.z, r2 = dx * dx + dy * dy + dz * dz;
        if (r2 > cutoff2) continue;
        float inverse = 1.0f / (r2 + 0.5f), sixth = inverse * inverse * inverse;
        float force = 24.0f * inverse * sixth * (2.0f * sixth - 1.0f);
        sum = make_float4(sum.x + force * dx, sum.y + force * dy, sum.z + force * dz, sum.w + sixth * (sixth - 1.0f));
    }
    forces[i] = sum;
}

// Moves each vertex by four weighted bones, whose 3x4 matrices every block copies to shared memory.
extern "C" __global__ void skin_vertices(float4* out, const float4* vertices, const uchar4* joints,
                                         const float4* weights, const float4* matrices, int bones, int n) {
    extern __shared__ float4 palette[];
    for (int t = threadIdx.x; t < 3 * bones; t += blockDim.x) palette[t] = matrices[t];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    float4 v = vertices[i], w = weights[i];
    uchar4 j = joints[i];
    auto dot = [&](float4 m) { return m.x * v.x + m.y * v.y + m.z * v.z + m.w; };
    auto blend = [&](int r) {
        return w.x * dot(palette[3 * j.x + r]) + w.y * dot(palette[3 * j.y + r]) + w.z * dot(palette[3 * j.z + r]) +
               w.w * dot(palette[3 * j.w + r]);
    };
    out[i] = make_float4(blend(0), blend(1), blend(2), 1.0f);
}

// Solves Kepler's equation by Newton's method in doubles; eccentric orbits take more steps.
extern "C" __global__ void kepler_orbits(double2* out, const double* anomalies, const double* eccentricities, int n) {
    int i = global_x();
    if (i >= n) return;
    double mean = anomalies[i], e = eccentricities[i], angle = e < 0.8 ? mean : 3.141592653589793, sine, cosine;
    for (int step = 0; step < 30; ++step) {
        sincos(angle, &sine, &cosine);
        double change = (angle - e * sine - mean) / (1.0 - e * cosine);
        if (fabs(change) < 1e-12) break;
        angle -= change;
    }
    out[i] = make_double2(cosine - e, sqrt(1.0 - e * e) * sine);
}

// Blends round splats front to back, skipping those that miss the pixel and stopping once it is opaque.
extern "C" __global__ void blend_splats(float* out, const float4* splats, int count, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = (x + 0.5f) / width, v = (y + 0.5f) / height, colour = 0.0f, clear = 1.0f;
    for (int k = 0; k < count && clear > 0.02f; ++k) {
        float4 splat = splats[k];
        float dx = u - splat.x, dy = v - splat.y, r2 = dx * dx + dy * dy, reach = 0.005f + 0.08f * splat.z;
        if (r2 > reach) continue;
        float alpha = 0.95f * expf(-3.0f * r2 / reach);
        colour += clear * alpha * splat.w;
        clear *= 1.0f - alpha;
    }
    out[y * width + x] = colour;
}

// Spreads each particle's charge over the four nearest nodes of a mesh with float atomics.
extern "C" __global__ void deposit_charge(float* mesh, const float2* positions, int side, int n) {
    int i = global_x();
    if (i >= n) return;
    float u = positions[i].x * (side - 1), v = positions[i].y * (side - 1);
    int x = min((int)u, side - 2), y = min((int)v, side - 2);
    float s = u - x, t = v - y, *node = mesh + y * side + x;
    atomicAdd(node, (1 - s) * (1 - t));
    atomicAdd(node + 1, s * (1 - t));
    atomicAdd(node + side, (1 - s) * t);
    atomicAdd(node + side + 1, s * t);
}
