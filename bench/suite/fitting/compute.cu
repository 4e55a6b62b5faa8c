// Kernels with much arithmetic or many registers per thread.
#include "../common.cuh"

// An untiled matrix product: one operand is shared along x, the other along y.
extern "C" __global__ void matmul(float* c, const float* a, const float* b, int columns, int rows, int inner) {
    int column = global_x(), row = global_y();
    if (column >= columns || row >= rows) return;
    float sum = 0.0f;
    for (int k = 0; k < inner; ++k) sum += a[row * inner + k] * b[k * columns + column];
    c[row * columns + column] = sum;
}

// Few threads, each looping over every body in global memory.
extern "C" __global__ void nbody_direct(float4* acceleration, const float4* bodies, float softening, int n) {
    int i = global_x();
    if (i >= n) return;
    float4 self = bodies[i], sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int j = 0; j < n; ++j) {
        float4 other = bodies[j];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        float pull = other.w * inverse * inverse * inverse;
        sum.x += pull * dx;
        sum.y += pull * dy;
        sum.z += pull * dz;
    }
    acceleration[i] = sum;
}

// All-pairs potentials through shared tiles of one body per thread, with two barriers a tile.
extern "C" __global__ void nbody_tiled(float* potential, const float4* bodies, float softening, int n) {
    extern __shared__ float4 tile[];
    int i = global_x();
    float4 self = bodies[min(i, n - 1)];
    float sum = 0.0f;
    for (int first = 0; first < n; first += blockDim.x) {
        int count = min((int)blockDim.x, n - first);
        if (threadIdx.x < count) tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < count; ++j) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            sum += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        }
        __syncthreads();
    }
    if (i < n) potential[i] = sum;
}

template <int size>
__device__ inline float lorenz_slope(const float (&state)[size], int k) {
    constexpr float forcing = 8.0f;
    return (state[(k + 1) % size] - state[(k + size - 2) % size]) * state[(k + size - 1) % size] - state[k] + forcing;
}

// Register pressure: each thread integrates its own 56-variable Lorenz-96 system by the midpoint rule.
extern "C" __global__ void lorenz_ensemble(float* out, const float* in, float dt, int steps, int n) {
    constexpr int size = 56;
    int i = global_x();
    if (i >= n) return;
    float state[size], midpoint[size];
#pragma unroll
    for (int k = 0; k < size; ++k) state[k] = in[k * n + i];
    for (int step = 0; step < steps; ++step) {
#pragma unroll
        for (int k = 0; k < size; ++k) midpoint[k] = state[k] + 0.5f * dt * lorenz_slope(state, k);
#pragma unroll
        for (int k = 0; k < size; ++k) state[k] += dt * lorenz_slope(midpoint, k);
    }
#pragma unroll
    for (int k = 0; k < size; ++k) out[k * n + i] = state[k];
}

// Register pressure with heavy memory traffic: a periodic D3Q27 lattice Boltzmann step in doubles.
extern "C" __global__ void lattice_boltzmann(double* out, const double* in, double omega, int nx, int ny, int nz) {
    constexpr int directions = 27;
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    int cells = nx * ny * nz;
    double f[directions], density = 0.0, ux = 0.0, uy = 0.0, uz = 0.0;
#pragma unroll
    for (int q = 0; q < directions; ++q) {
        int cx = q % 3 - 1, cy = q / 3 % 3 - 1, cz = q / 9 - 1;
        int source = ((z - cz + nz) % nz * ny + (y - cy + ny) % ny) * nx + (x - cx + nx) % nx;
        f[q] = in[q * cells + source];
        density += f[q];
        ux += cx * f[q];
        uy += cy * f[q];
        uz += cz * f[q];
    }
    ux /= density;
    uy /= density;
    uz /= density;
    double base = 1.0 - 1.5 * (ux * ux + uy * uy + uz * uz);
#pragma unroll
    for (int q = 0; q < directions; ++q) {
        int cx = q % 3 - 1, cy = q / 3 % 3 - 1, cz = q / 9 - 1;
        double weight = (cx ? 1.0 : 4.0) * (cy ? 1.0 : 4.0) * (cz ? 1.0 : 4.0) / 216.0;
        double along = cx * ux + cy * uy + cz * uz;
        double equilibrium = weight * density * (base + 3.0 * along + 4.5 * along * along);
        out[q * cells + (z * ny + y) * nx + x] = f[q] + omega * (equilibrium - f[q]);
    }
}
