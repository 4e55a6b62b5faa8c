// Medical images and volumes.
#include "../common.cuh"

// Maps CT numbers to grey levels for display, four to a thread.
extern "C" __global__ void window_level(unsigned char* out, const short* in, float low, float gain, int n) {
    int first = blockIdx.x * blockDim.x * 4 + threadIdx.x;
    for (int k = 0; k < 4; ++k) {
        int i = first + k * blockDim.x;
        if (i < n) out[i] = fminf(fmaxf((in[i] - low) * gain, 0.0f), 255.0f);
    }
}

// The 32x32 joint histogram of two images, for their mutual information.
extern "C" __global__ void joint_histogram(unsigned* counts, const unsigned char* fixed, const unsigned char* moving,
                                           int width, int height) {
    __shared__ unsigned bins[1024];
    int rank = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int b = rank; b < 1024; b += threads) bins[b] = 0;
    __syncthreads();
    for (int y = global_y(); y < height; y += gridDim.y * blockDim.y)
        for (int x = global_x(); x < width; x += gridDim.x * blockDim.x)
            atomicAdd(&bins[fixed[y * width + x] / 8 * 32 + moving[y * width + x] / 8], 1);
    __syncthreads();
    for (int b = rank; b < 1024; b += threads)
        if (bins[b]) atomicAdd(&counts[b], bins[b]);
}

// Resamples a volume turned about its y axis, with trilinear interpolation.
extern "C" __global__ void reslice_volume(float* out, const float* in, float cosine, float sine, float shift, int nx,
                                          int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float cx = x - 0.5f * nx, cz = z - 0.5f * nz, value = 0.0f;
    float u = cosine * cx + sine * cz + 0.5f * nx, v = y + shift, w = cosine * cz - sine * cx + 0.5f * nz;
    if (u >= 0.0f && v >= 0.0f && w >= 0.0f && u < nx - 1 && v < ny - 1 && w < nz - 1) {
        int i = u, j = v, k = w;
        u -= i, v -= j, w -= k;
        for (int c = 0; c < 8; ++c)
            value += (c & 1 ? u : 1 - u) * (c & 2 ? v : 1 - v) * (c & 4 ? w : 1 - w) *
                     in[((k + c / 4) * ny + j + c / 2 % 2) * nx + i + c % 2];
    }
    out[(z * ny + y) * nx + x] = value;
}

// One step of edge-preserving diffusion, from a shared brick with a halo of one voxel.
extern "C" __global__ void perona_malik_tiled(float* out, const float* in, float sharpness, int nx, int ny, int nz) {
    extern __shared__ float brick[];
    int px = blockDim.x + 2, py = blockDim.y + 2, pz = blockDim.z + 2;
    int x0 = blockIdx.x * blockDim.x - 1, y0 = blockIdx.y * blockDim.y - 1, z0 = blockIdx.z * blockDim.z - 1;
    for (int k = threadIdx.z; k < pz; k += blockDim.z)
        for (int j = threadIdx.y; j < py; j += blockDim.y)
            for (int i = threadIdx.x; i < px; i += blockDim.x)
                brick[(k * py + j) * px + i] = pixel_at(in + clamp_index(z0 + k, nz) * nx * ny, x0 + i, y0 + j, nx, ny);
    __syncthreads();
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    int at = ((threadIdx.z + 1) * py + threadIdx.y + 1) * px + threadIdx.x + 1;
    int steps[6] = {1, -1, px, -px, px * py, -px * py};
    float flow = 0.0f;
    for (int k = 0; k < 6; ++k) {
        float gap = brick[at + steps[k]] - brick[at];
        flow += gap * __expf(-sharpness * gap * gap);
    }
    out[(z * ny + y) * nx + x] = brick[at] + flow / 7.0f;
}

// Forms an ultrasound image by delaying and summing the echoes of every element; distances are in samples.
extern "C" __global__ void delay_and_sum(float* image, const float* echoes, float spacing, int elements, int samples,
                                         int lines, int depths) {
    int line = global_x(), depth = global_y();
    if (line >= lines || depth >= depths) return;
    float x = spacing * elements * line / lines, z = 1.5f * depth + 20.0f, sum = 0.0f;
    for (int e = 0; e < elements; ++e) {
        float dx = x - e * spacing, delay = z + sqrtf(dx * dx + z * z);
        int s = delay;
        if (s + 1 >= samples) continue;
        const float* echo = echoes + e * samples + s;
        sum += echo[0] + (delay - s) * (echo[1] - echo[0]);
    }
    image[depth * lines + line] = sum;
}

// The brightest voxel along z behind each pixel, and its slice.
extern "C" __global__ void intensity_projection(ushort2* out, const unsigned short* volume, int nx, int ny, int nz) {
    int x = global_x(), y = global_y();
    if (x >= nx || y >= ny) return;
    int peak = 0, slice = 0;
    for (int z = 0; z < nz; ++z) {
        int value = volume[(z * ny + y) * nx + x];
        if (value > peak) peak = value, slice = z;
    }
    out[y * nx + x] = make_ushort2(peak, slice);
}

// The first pass of marching cubes: how many triangles each cell will emit.
extern "C" __global__ void classify_cubes(unsigned char* triangles, const unsigned char* corners,
                                          const unsigned char* cases, int level, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    int code = 0;
    for (int c = 0; c < 8; ++c)
        code |= (corners[((z + c / 4) * (ny + 1) + y + c / 2 % 2) * (nx + 1) + x + c % 2] > level) << c;
    triangles[(z * ny + y) * nx + x] = cases[code];
}
