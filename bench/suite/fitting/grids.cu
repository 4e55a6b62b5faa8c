// Updates of regular grids in two and three dimensions.
#include "../common.cuh"

// A generation of Conway's game on a torus of bytes.
extern "C" __global__ void game_of_life(unsigned char* out, const unsigned char* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int west = x ? x - 1 : width - 1, east = x + 1 < width ? x + 1 : 0;
    int north = (y ? y - 1 : height - 1) * width, row = y * width, south = (y + 1 < height ? y + 1 : 0) * width;
    int alive = in[north + west] + in[north + x] + in[north + east] + in[row + west] + in[row + east] +
                in[south + west] + in[south + x] + in[south + east];
    out[row + x] = alive == 3 || (alive == 2 && in[row + x]);
}

// The red half of an over-relaxation sweep, in place and in doubles: a thread takes every second cell.
extern "C" __global__ void red_black_sor(double* u, const double* source, double omega, int pairs, int ny, int nz) {
    int y = global_y(), z = global_z(), nx = 2 * pairs, x = 2 * global_x() + ((y + z) & 1);
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int plane = nx * ny, i = z * plane + y * nx + x;
    double around = u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + u[i - plane] + u[i + plane];
    u[i] += omega * ((around + source[i]) / 6.0 - u[i]);
}

// A phase-field step whose Laplacian comes from a shared tile with a halo.
extern "C" __global__ void allen_cahn_tiled(float* out, const float* in, float dt, int nx, int ny, int nz) {
    extern __shared__ float tile[];
    int tx = blockDim.x + 2, ty = blockDim.y + 2, tz = blockDim.z + 2;
    int x0 = blockIdx.x * blockDim.x - 1, y0 = blockIdx.y * blockDim.y - 1, z0 = blockIdx.z * blockDim.z - 1;
    for (int k = threadIdx.z; k < tz; k += blockDim.z)
        for (int j = threadIdx.y; j < ty; j += blockDim.y)
            for (int i = threadIdx.x; i < tx; i += blockDim.x)
                tile[(k * ty + j) * tx + i] = pixel_at(in + clamp_index(z0 + k, nz) * nx * ny, x0 + i, y0 + j, nx, ny);
    __syncthreads();
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    const float* p = tile + ((threadIdx.z + 1) * ty + threadIdx.y + 1) * tx + threadIdx.x + 1;
    float laplacian = p[-1] + p[1] + p[-tx] + p[tx] + p[-tx * ty] + p[tx * ty] - 6.0f * p[0];
    out[(z * ny + y) * nx + x] = p[0] + dt * (laplacian + p[0] - p[0] * p[0] * p[0]);
}

// Cone-beam tomography: each voxel sums the detector pixel that it falls on in every view.
extern "C" __global__ void backproject(float* volume, const float* images, int views, int side, int nx, int ny,
                                       int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float px = x - 0.5f * nx, py = y - 0.5f * ny, pz = z - 0.5f * nz, sum = 0.0f, step = 6.2831853f / views;
    for (int view = 0; view < views; ++view) {
        float sine, cosine;
        __sincosf(view * step, &sine, &cosine);
        float zoom = __fdividef(600.0f, 500.0f + px * cosine + py * sine);
        int u = zoom * (py * cosine - px * sine) + side / 2, v = zoom * pz + side / 2;
        sum += zoom * zoom * pixel_at(images + view * side * side, u, v, side, side);
    }
    volume[(z * ny + y) * nx + x] = sum;
}

// Terrain slope as ported from CPU loops: x picks the row, so neighbouring threads are a row apart.
extern "C" __global__ void terrain_slope(float* out, const float* elevation, int rows, int columns) {
    int row = global_x(), column = global_y();
    if (row >= rows || column >= columns) return;
    auto at = [&](int c, int r) { return pixel_at(elevation, column + c, row + r, columns, rows); };
    out[row * columns + column] = atanf(0.5f * hypotf(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)));
}

// 3x3 max pooling with stride 2 over many small feature maps.
extern "C" __global__ void max_pool(float* out, const float* in, int width, int height, int maps) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= width || y >= height || z >= maps) return;
    const float* map = in + z * 4 * width * height;
    float best = -INFINITY;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) best = fmaxf(best, pixel_at(map, 2 * x + i, 2 * y + j, 2 * width, 2 * height));
    out[(z * height + y) * width + x] = best;
}
