// Kernels whose accesses are strided along x, or irregular.
#include "../common.cuh"

// Unit-stride reads against writes a whole row apart.
extern "C" __global__ void transpose(float* out, const float* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

// Every access is strided along x and contiguous along y.
extern "C" __global__ void add_column_major(double* out, const double* a, const double* b, int columns, int rows) {
    int column = global_x(), row = global_y();
    if (column >= columns || row >= rows) return;
    int i = column * rows + row;
    out[i] = a[i] + b[i];
}

// Reads contiguous along x against writes contiguous along y, over a batch of images.
extern "C" __global__ void channels_last(float* out, const float* in, int pixels, int channels, int images) {
    int pixel = global_x(), channel = global_y(), image = global_z();
    if (pixel >= pixels || channel >= channels || image >= images) return;
    out[(image * pixels + pixel) * channels + channel] = in[(image * channels + channel) * pixels + pixel];
}

// A stencil on a volume stored with z varying fastest.
extern "C" __global__ void gradient_z_fastest(float* out, const float* in, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    int i = (x * ny + y) * nz + z;
    float dx = in[i + ny * nz] - in[i], dy = in[i + nz] - in[i], dz = in[i + 1] - in[i];
    out[i] = sqrtf(dx * dx + dy * dy + dz * dz);
}

// Random gathers in rows of unequal length, from a sparse matrix in ELLPACK form.
extern "C" __global__ void spmv_ell(float* out, const float* values, const int* columns, const int* lengths,
                                    const float* vector, int rows) {
    int row = global_x();
    if (row >= rows) return;
    float sum = 0.0f;
    for (int k = 0; k < lengths[row]; ++k) sum += values[k * rows + row] * vector[columns[k * rows + row]];
    out[row] = sum;
}

// One global atomic per thread, at a random address.
extern "C" __global__ void scatter_add(float* totals, const int* targets, const float* values, int n) {
    int i = global_x();
    if (i < n) atomicAdd(&totals[targets[i]], values[i]);
}

// Scales packed three-component vectors to unit length, field by field.
extern "C" __global__ void normalise_vectors(float3* out, const float3* in, int n) {
    int i = global_x();
    if (i >= n) return;
    float3 v = in[i];
    float scale = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 1e-12f);
    out[i] = make_float3(v.x * scale, v.y * scale, v.z * scale);
}
