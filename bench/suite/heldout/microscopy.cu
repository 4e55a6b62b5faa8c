// Fluorescence microscopy: correction, restoration and measurement of cells.
#include "../common.cuh"

// The multiplicative update of an iterative deconvolution, in place and bounded.
extern "C" __global__ void refine_estimate(float* estimate, const float* correction, const float* sensitivity,
                                           float ceiling, int n) {
    int i = global_x();
    if (i < n) estimate[i] = fminf(fmaxf(estimate[i] * correction[i] / sensitivity[i], 1e-6f), ceiling);
}

// Gives each foreground pixel the least label among its neighbours, and flags any change.
extern "C" __global__ void spread_labels(int* next, int* changed, const int* labels, const unsigned char* mask,
                                         int threshold, int width, int height) {
    int x = global_x(), y = global_y(), i = y * width + x;
    bool lowered = false;
    if (x < width && y < height) {
        int label = labels[i];
        if (mask[i] > threshold) {
            if (x > 0 && mask[i - 1] > threshold) label = min(label, labels[i - 1]);
            if (x < width - 1 && mask[i + 1] > threshold) label = min(label, labels[i + 1]);
            if (y > 0 && mask[i - width] > threshold) label = min(label, labels[i - width]);
            if (y < height - 1 && mask[i + width] > threshold) label = min(label, labels[i + width]);
        }
        lowered = label != labels[i];
        next[i] = label;
    }
    if (__syncthreads_count(lowered) > 0 && threadIdx.x == 0 && threadIdx.y == 0) atomicMax(changed, 1);
}

// Marks bright voxels that exceed all 26 neighbours, leaving at the first that is brighter.
extern "C" __global__ void find_puncta(unsigned char* peaks, const float* response, float threshold, int nx, int ny,
                                       int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int i = (z * ny + y) * nx + x;
    float value = response[i];
    bool peak = value > threshold;
    for (int k = 0; k < 27 && peak; ++k)
        peak = response[i + ((k / 9 - 1) * ny + k / 3 % 3 - 1) * nx + k % 3 - 1] <= value;
    peaks[i] = peak;
}

// Fits a Gaussian's position, height and background to each 7x7 spot by damped Newton steps.
extern "C" __global__ void localise_spots(float4* fits, const float* patches, float sigma, int iterations, int n) {
    int i = global_x();
    if (i >= n) return;
    float fit[4] = {3.0f, 3.0f, 80.0f, 60.0f}, inverse = 1.0f / (sigma * sigma);
    for (int pass = 0; pass < iterations; ++pass) {
        float slope[4] = {}, curve[4] = {};
        for (int y = 0; y < 7; ++y)
            for (int x = 0; x < 7; ++x) {
                float dx = x - fit[0], dy = y - fit[1], bell = __expf(-0.5f * inverse * (dx * dx + dy * dy));
                float residual = patches[i * 49 + y * 7 + x] - fit[2] * bell - fit[3];
                float partial[4] = {fit[2] * bell * dx * inverse, fit[2] * bell * dy * inverse, bell, 1.0f};
                for (int k = 0; k < 4; ++k) {
                    slope[k] += partial[k] * residual;
                    curve[k] += partial[k] * partial[k];
                }
            }
        for (int k = 0; k < 4; ++k)
            fit[k] = fminf(fmaxf(fit[k] + 0.5f * slope[k] / (curve[k] + 1e-3f), 0.0f), k < 2 ? 6.0f : 1e4f);
    }
    fits[i] = make_float4(fit[0], fit[1], fit[2], fit[3]);
}

// The pass of a separable blur that runs along the optical axis.
extern "C" __global__ void blur_axially(float* out, const float* in, const float* weights, int radius, int nx, int ny,
                                        int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float sum = 0.0f;
    for (int k = -radius; k <= radius; ++k) sum += weights[k + radius] * in[(clamp_index(z + k, nz) * ny + y) * nx + x];
    out[(z * ny + y) * nx + x] = sum;
}

// Swaps the first and last axes of a light-sheet stack through a padded shared brick.
extern "C" __global__ void side_view(float* out, const float* in, int nx, int ny, int nz) {
    extern __shared__ float brick[];
    int x = global_x(), y = global_y(), z = global_z(), pitch = blockDim.x + 1;
    float* sheet = brick + threadIdx.y * blockDim.z * pitch;
    if (x < nx && y < ny && z < nz) sheet[threadIdx.z * pitch + threadIdx.x] = in[(z * ny + y) * nx + x];
    __syncthreads();
    int t = threadIdx.z * blockDim.x + threadIdx.x, k = t % blockDim.z, i = t / blockDim.z;
    x = blockIdx.x * blockDim.x + i;
    z = blockIdx.z * blockDim.z + k;
    if (x < nx && y < ny && z < nz) out[(x * ny + y) * nz + z] = sheet[k * pitch + i];
}

// Sums squared differences over a frame as a measure of focus, with one atomic for each block.
extern "C" __global__ void focus_score(unsigned long long* score, const unsigned short* frame, int width, int height) {
    __shared__ unsigned by_warp[32];
    int x = global_x(), y = global_y(), t = threadIdx.y * blockDim.x + threadIdx.x;
    unsigned energy = 0;
    if (x < width - 2 && y < height - 2) {
        int i = y * width + x, dx = frame[i + 2] - frame[i], dy = frame[i + 2 * width] - frame[i];
        energy = dx * dx + dy * dy;
    }
    for (int offset = 16; offset > 0; offset /= 2) energy += __shfl_down_sync(0xffffffffu, energy, offset);
    if (t % 32 == 0) by_warp[t / 32] = energy;
    __syncthreads();
    if (t != 0) return;
    unsigned long long total = 0;
    for (int w = 0; w < blockDim.x * blockDim.y / 32; ++w) total += by_warp[w];
    atomicAdd(score, total);
}

// Cuts a small rotated crop around each cell out of a large slide.
extern "C" __global__ void crop_cells(float* crops, const unsigned short* slide, const float2* centres,
                                      const float* angles, int slide_side, int side, int cells) {
    int x = global_x(), y = global_y(), cell = global_z();
    if (x >= side || y >= side || cell >= cells) return;
    float s, c, u = x - 0.5f * side, v = y - 0.5f * side;
    sincospif(angles[cell], &s, &c);
    int sx = (int)(centres[cell].x + c * u - s * v), sy = (int)(centres[cell].y + s * u + c * v);
    crops[(cell * side + y) * side + x] = pixel_at(slide, sx, sy, slide_side, slide_side) / 65535.0f;
}
