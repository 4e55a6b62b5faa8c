// Structural, thermal and flow analysis of mechanical parts.
#include "../common.cuh"

// Multiplies a banded sparse matrix of 3x3 blocks by a displacement, a node to a thread.
extern "C" __global__ void nodal_forces(double3* force, const double* blocks, const int* offsets, const int* counts,
                                        const double3* displacement, int n) {
    int i = global_x();
    if (i >= n) return;
    double sum[3] = {};
    for (int k = 0; k < counts[i]; ++k) {
        double3 u = displacement[clamp_index(i + offsets[k * n + i], n)];
        const double* m = blocks + k * 9 * n + i;
        for (int r = 0; r < 3; ++r) sum[r] += m[3 * r * n] * u.x + m[(3 * r + 1) * n] * u.y + m[(3 * r + 2) * n] * u.z;
    }
    force[i] = make_double3(sum[0], sum[1], sum[2]);
}

// Returns trial stresses to a hardening yield surface; elastic points skip the iteration.
extern "C" __global__ void return_to_yield(float* stress, float* plastic, const float* trial, float shear, float yield,
                                           int n) {
    int i = global_x();
    if (i >= n) return;
    float s[6], norm = 0.0f, flow = 0.0f;
    for (int k = 0; k < 6; ++k) s[k] = trial[i * 6 + k];
    float mean = (s[0] + s[1] + s[2]) / 3.0f;
    for (int k = 0; k < 3; ++k) {
        s[k] -= mean;
        norm += s[k] * s[k] + 2.0f * s[k + 3] * s[k + 3];
    }
    float equivalent = sqrtf(1.5f * norm), shrink = 1.0f;
    if (equivalent > yield) {
        for (int pass = 0; pass < 12; ++pass) {
            float decay = expf(-900.0f * flow);
            float excess = equivalent - 3.0f * shear * flow - yield - 120.0f * (1.0f - decay);
            if (fabsf(excess) < 1e-3f) break;
            flow += excess / (3.0f * shear + 108000.0f * decay);
        }
        shrink = 1.0f - 3.0f * shear * flow / equivalent;
    }
    for (int k = 0; k < 6; ++k) stress[i * 6 + k] = shrink * s[k] + (k < 3 ? mean : 0.0f);
    plastic[i] = flow;
}

// Smooths the sensitivities of a topology optimisation with a cone of weights, from a shared brick.
extern "C" __global__ void filter_sensitivities(float* out, const float* sensitivity, const float* density, int nx,
                                                int ny, int nz) {
    extern __shared__ float brick[];
    int bx = blockDim.x + 4, by = blockDim.y + 4, bz = blockDim.z + 4;
    int x = global_x(), y = global_y(), z = global_z();
    int x0 = x - (int)threadIdx.x - 2, y0 = y - (int)threadIdx.y - 2, z0 = z - (int)threadIdx.z - 2;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    for (int t = thread; t < bx * by * bz; t += blockDim.x * blockDim.y * blockDim.z) {
        int row = clamp_index(z0 + t / (bx * by), nz) * ny + clamp_index(y0 + t / bx % by, ny);
        int from = row * nx + clamp_index(x0 + t % bx, nx);
        brick[t] = density[from] * sensitivity[from];
    }
    __syncthreads();
    if (x >= nx || y >= ny || z >= nz) return;
    float sum = 0.0f, total = 0.0f;
#pragma unroll
    for (int t = 0; t < 125; ++t) {
        int i = t % 5, j = t / 5 % 5, k = t / 25;
        float weight = 2.5f - sqrtf((float)((i - 2) * (i - 2) + (j - 2) * (j - 2) + (k - 2) * (k - 2)));
        if (weight <= 0.0f) continue;
        sum += weight * brick[((threadIdx.z + k) * by + threadIdx.y + j) * bx + threadIdx.x + i];
        total += weight;
    }
    int at = (z * ny + y) * nx + x;
    out[at] = sum / (total * density[at]);
}

// Rusanov fluxes across the faces of an unstructured mesh, added to both cells with atomics.
extern "C" __global__ void face_fluxes(float* residual, const float4* state, const int* neighbour,
                                       const float2* normals, int cells, int faces) {
    int f = global_x();
    if (f >= faces) return;
    int side[2] = {f / 2, clamp_index(f / 2 + neighbour[f], cells)};
    float2 m = normals[f];
    float flux[4] = {}, jump[4] = {}, fastest = 0.0f;
    for (int s = 0; s < 2; ++s) {
        float4 w = state[side[s]];  // density, two velocities, pressure
        float across = w.y * m.x + w.z * m.y, energy = 2.5f * w.w + 0.5f * w.x * (w.y * w.y + w.z * w.z);
        float held[4] = {w.x, w.x * w.y, w.x * w.z, energy}, push[4] = {0.0f, m.x, m.y, across};
        for (int k = 0; k < 4; ++k) {
            flux[k] += held[k] * across + w.w * push[k];
            jump[k] += s == 0 ? -held[k] : held[k];
        }
        fastest = fmaxf(fastest, fabsf(across) + sqrtf(1.4f * w.w / w.x * (m.x * m.x + m.y * m.y)));
    }
    for (int k = 0; k < 4; ++k) {
        float net = 0.5f * (flux[k] - fastest * jump[k]);
        atomicAdd(&residual[4 * side[0] + k], -net);
        atomicAdd(&residual[4 * side[1] + k], net);
    }
}

// The radiative view factor between every pair of surface patches.
extern "C" __global__ void view_factors(float* factors, const float4* centres, const float4* normals, int n) {
    int to = global_x(), from = global_y();
    if (to >= n || from >= n) return;
    float4 a = centres[from], b = centres[to], na = normals[from], nb = normals[to];
    float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z, r2 = dx * dx + dy * dy + dz * dz;
    float leaving = na.x * dx + na.y * dy + na.z * dz, arriving = -(nb.x * dx + nb.y * dy + nb.z * dz);
    factors[from * n + to] =
        leaving > 0.0f && arriving > 0.0f ? leaving * arriving * b.w / (r2 * (3.14159265f * r2 + b.w)) : 0.0f;
}

// A damped explicit step of each free degree of freedom in a small model.
extern "C" __global__ void central_difference_step(double* velocity, double* position, const double* force,
                                                   const double* mass, const unsigned char* fixed, double dt, int n) {
    int i = global_x();
    if (i >= n) return;
    double v = fixed[i] == 0 ? 0.0 : 0.999 * velocity[i] + dt * force[i] / mass[i];
    velocity[i] = v;
    position[i] += dt * v;
}

// Superposes the modes of a structure into each node's response at each frequency.
extern "C" __global__ void modal_response(float* amplitude, const float* shapes, const float2* modes, float damping,
                                          float step, int mode_count, int frequencies, int nodes) {
    int f = global_x(), node = global_y();
    if (f >= frequencies || node >= nodes) return;
    float omega = step * (f + 1), re = 0.0f, im = 0.0f;
    for (int m = 0; m < mode_count; ++m) {
        float2 mode = modes[m];  // natural frequency, load
        float a = mode.x * mode.x - omega * omega, b = 2.0f * damping * mode.x * omega;
        float gain = shapes[node * mode_count + m] * mode.y / (a * a + b * b);
        re += gain * a;
        im -= gain * b;
    }
    amplitude[node * frequencies + f] = hypotf(re, im);
}
