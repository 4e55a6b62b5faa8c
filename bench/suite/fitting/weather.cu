// Parts of a weather model and its diagnostics.
#include "../common.cuh"

// The dew point from temperature and relative humidity, by the Magnus formula.
extern "C" __global__ void dew_point(float* out, const float* celsius, const float* humidity, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float g = logf(humidity[i]) + 17.62f * celsius[i] / (243.12f + celsius[i]);
        out[i] = 243.12f * g / (17.62f - g);
    }
}

__device__ inline float level_laplacian(const float* p, int nx) { return 4.0f * p[0] - p[-1] - p[1] - p[-nx] - p[nx]; }

// Fourth-order horizontal diffusion on every level, with fluxes that would sharpen the field set to zero.
extern "C" __global__ void horizontal_diffusion(float* out, const float* in, const float* strength, int nx, int ny,
                                                int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < 2 || y < 2 || x >= nx - 2 || y >= ny - 2 || z >= nz) return;
    int at = (z * ny + y) * nx + x, steps[4] = {1, -1, nx, -nx};
    float centre = level_laplacian(in + at, nx), total = 0.0f;
    for (int k = 0; k < 4; ++k) {
        float flux = level_laplacian(in + at + steps[k], nx) - centre;
        if (flux * (in[at + steps[k]] - in[at]) <= 0.0f) total += flux;
    }
    out[at] = in[at] - strength[at] * total;
}

// Implicit vertical mixing: a thread solves the tridiagonal system of one 40-level column.
extern "C" __global__ void mix_vertically(float* out, const float* in, const float* mixing, int nx, int ny) {
    constexpr int levels = 40;
    int x = global_x(), y = global_y();
    if (x >= nx || y >= ny) return;
    int at = y * nx + x, plane = nx * ny;
    float c[levels], d[levels], below = 0.0f;
    for (int k = 0; k < levels; ++k) {
        float above = k + 1 < levels ? mixing[k * plane + at] : 0.0f;
        float scale = 1.0f / (1.0f + below + above - (k ? below * c[k - 1] : 0.0f));
        c[k] = above * scale;
        d[k] = (in[k * plane + at] + (k ? below * d[k - 1] : 0.0f)) * scale;
        below = above;
    }
    float value = 0.0f;
    for (int k = levels - 1; k >= 0; --k) out[k * plane + at] = value = d[k] + c[k] * value;
}

// Absolute vorticity from winds in Fortran order, periodic in longitude.
extern "C" __global__ void absolute_vorticity(double* out, const double* u, const double* v, const double* coriolis,
                                              const double* dx, double dy, int longitudes, int latitudes) {
    int i = global_x(), j = global_y();
    if (i >= longitudes || j < 1 || j >= latitudes - 1) return;
    int east = (i + 1) % longitudes, west = (i + longitudes - 1) % longitudes;
    double dv = v[east + j * longitudes] - v[west + j * longitudes];
    double du = u[i + (j + 1) * longitudes] - u[i + (j - 1) * longitudes];
    out[i + j * longitudes] = coriolis[j] + dv / (2.0 * dx[j]) - du / (2.0 * dy);
}

// The mean along each circle of latitude: a tree in each row of the block, then one atomic per row.
extern "C" __global__ void zonal_mean(float* means, const float* field, int longitudes, int latitudes) {
    extern __shared__ float partial[];
    int x = global_x(), y = global_y();
    float* row = partial + threadIdx.y * blockDim.x;
    row[threadIdx.x] = x < longitudes && y < latitudes ? field[y * longitudes + x] : 0.0f;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) row[threadIdx.x] += row[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0 && y < latitudes) atomicAdd(&means[y], row[0] / longitudes);
}

struct Station {
    float x, y, reading;
};

// Cressman analysis: a weighted mean of the stations within reach of each grid point.
extern "C" __global__ void cressman_analysis(float* out, const Station* stations, float reach2, int count, int nx,
                                             int ny) {
    int x = global_x(), y = global_y();
    if (x >= nx || y >= ny) return;
    float px = (float)x / nx, py = (float)y / ny, sum = 0.0f, weights = 0.0f;
    for (int s = 0; s < count; ++s) {
        float dx = stations[s].x - px, dy = stations[s].y - py, d2 = dx * dx + dy * dy;
        if (d2 >= reach2) continue;
        float weight = (reach2 - d2) / (reach2 + d2);
        sum += weight * stations[s].reading;
        weights += weight;
    }
    out[y * nx + x] = weights > 0.0f ? sum / weights : 0.0f;
}

// Copies a field stored level by level into contiguous columns, top first.
extern "C" __global__ void levels_to_columns(float* out, const float* in, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < nx && y < ny && z < nz) out[(y * nx + x) * nz + nz - 1 - z] = in[(z * ny + y) * nx + x];
}
