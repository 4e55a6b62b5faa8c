// Steps of simulations on fields and flocks.
#include "../common.cuh"

// A step of Gray-Scott reaction and diffusion on a torus, with a nine-point Laplacian of two species.
extern "C" __global__ void gray_scott(float2* out, const float2* in, float feed, float kill, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float du = 0.0f, dv = 0.0f;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) {
            float2 cell = in[(y + j + height) % height * width + (x + i + width) % width];
            float weight = i && j ? 0.05f : i || j ? 0.2f : -1.0f;
            du += weight * cell.x;
            dv += weight * cell.y;
        }
    float2 c = in[y * width + x];
    float reaction = c.x * c.y * c.y;
    out[y * width + x] =
        make_float2(c.x + du - reaction + feed * (1 - c.x), c.y + 0.5f * dv + reaction - (feed + kill) * c.y);
}

// The Smagorinsky eddy viscosity from central differences of three velocity fields, in doubles.
extern "C" __global__ void eddy_viscosity(double* out, const double* u, const double* v, const double* w, double scale,
                                          int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int plane = nx * ny, at = z * plane + y * nx + x;
    double xx = u[at + 1] - u[at - 1], yy = v[at + nx] - v[at - nx], zz = w[at + plane] - w[at - plane];
    double xy = u[at + nx] - u[at - nx] + v[at + 1] - v[at - 1];
    double xz = u[at + plane] - u[at - plane] + w[at + 1] - w[at - 1];
    double yz = v[at + plane] - v[at - plane] + w[at + nx] - w[at - nx];
    out[at] = scale * sqrt(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
}

// Multigrid restriction by full weighting: each coarse cell averages 27 cells of a grid twice as fine.
extern "C" __global__ void restrict_grid(float* coarse, const float* fine, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float sum = 0.0f;
    for (int k = 0; k < 3; ++k)
        for (int j = 0; j < 3; ++j)
            for (int i = 0; i < 3; ++i) {
                int at = ((2 * z + k) * (2 * ny + 1) + 2 * y + j) * (2 * nx + 1) + 2 * x + i;
                sum += (1 << (i % 2 + j % 2 + k % 2)) * fine[at];
            }
    coarse[(z * ny + y) * nx + x] = sum / 64;
}

// The magnetic field of a coil on a small grid, by the Biot-Savart law over its segments.
extern "C" __global__ void coil_field(float4* out, const float4* centres, const float4* currents, int segments, int nx,
                                      int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float px = (x + 0.5f) / nx, py = (y + 0.5f) / ny, pz = (z + 0.5f) / nz, bx = 0.0f, by = 0.0f, bz = 0.0f;
    for (int s = 0; s < segments; ++s) {
        float4 centre = centres[s], current = currents[s];
        float dx = px - centre.x, dy = py - centre.y, dz = pz - centre.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4f), cube = inverse * inverse * inverse;
        bx += (current.y * dz - current.z * dy) * cube;
        by += (current.z * dx - current.x * dz) * cube;
        bz += (current.x * dy - current.y * dx) * cube;
    }
    out[(z * ny + y) * nx + x] = make_float4(bx, by, bz, sqrtf(bx * bx + by * by + bz * bz));
}

// Implicit vertical diffusion: each thread solves its own column's tridiagonal system by the Thomas algorithm.
extern "C" __global__ void diffuse_columns(float* out, const float* in, const float* mixing, int n) {
    constexpr int levels = 60;
    int i = global_x();
    if (i >= n) return;
    float ratios[levels], values[levels], below = 0.0f, ratio = 0.0f, value = 0.0f;
    for (int k = 0; k < levels; ++k) {
        float above = k + 1 < levels ? mixing[k * n + i] : 0.0f;
        float pivot = 1.0f / (1.0f + above + below * (1.0f - ratio));
        ratios[k] = ratio = above * pivot;
        values[k] = value = (in[k * n + i] + below * value) * pivot;
        below = above;
    }
    for (int k = levels - 1; k >= 0; --k) out[k * n + i] = value = values[k] + ratios[k] * value;
}

// Steers each bird of a flat flock by those in sight, testing all pairs through shared tiles.
extern "C" __global__ void flock_steer(float2* out, const float4* birds, float sight, int n) {
    extern __shared__ float4 flock[];
    int i = global_x(), seen = 0;
    float4 self = birds[min(i, n - 1)];
    float x = 0.0f, y = 0.0f;
    for (int first = 0; first < n; first += blockDim.x) {
        int count = min((int)blockDim.x, n - first);
        if (threadIdx.x < count) flock[threadIdx.x] = birds[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < count; ++k) {
            float4 other = flock[k];
            float dx = other.x - self.x, dy = other.y - self.y, squared = fmaf(dx, dx, dy * dy);
            if (squared >= sight * sight) continue;
            float pull = squared < 0.1f * sight * sight ? -4.0f : 1.0f;
            x += fmaf(pull, dx, other.z - self.z);
            y += fmaf(pull, dy, other.w - self.w);
            ++seen;
        }
        __syncthreads();
    }
    if (i < n) out[i] = make_float2(x / seen, y / seen);
}
