// Building blocks of linear and finite-element solvers.
#include "../common.cuh"

// A Jacobi sweep over a sparse matrix whose rows differ in length; columns are stored relative to the diagonal.
extern "C" __global__ void sparse_jacobi(float* next, const float* x, const float* rhs, const float* diagonal,
                                         const float* values, const short* offsets, const int* lengths, int pitch,
                                         int n) {
    int row = global_x();
    if (row >= n) return;
    float sum = rhs[row];
    for (int k = row * pitch, end = k + lengths[row]; k < end; ++k)
        sum -= values[k] * x[clamp_index(row + offsets[k], n)];
    next[row] = sum / diagonal[row];
}

// A column-major matrix times a vector, one row to a thread.
extern "C" __global__ void gemv_column_major(double* y, const double* a, const double* x, int columns, int rows) {
    int row = global_x();
    if (row >= rows) return;
    double sum = 0.0;
    for (int c = 0; c < columns; ++c) sum += a[row + (size_t)c * rows] * x[c];
    y[row] = sum;
}

// The product of A's transpose and B from shared panels of 8 rows; a thread holds 4x4 results.
extern "C" __global__ void panel_product(float* out, const float* a, const float* b, int depth, int columns, int rows) {
    extern __shared__ float panels[];
    int wide = 4 * blockDim.x, tall = 4 * blockDim.y, left = blockIdx.x * wide, top = blockIdx.y * tall;
    float *of_a = panels, *of_b = panels + 8 * tall, sums[4][4] = {};
    for (int first = 0; first < depth; first += 8) {
        for (int k = threadIdx.x; k < 8; k += blockDim.x)
            for (int r = threadIdx.y; r < tall; r += blockDim.y)
                of_a[k * tall + r] = first + k < depth && top + r < rows ? a[(first + k) * rows + top + r] : 0.0f;
        for (int k = threadIdx.y; k < 8; k += blockDim.y)
            for (int c = threadIdx.x; c < wide; c += blockDim.x)
                of_b[k * wide + c] =
                    first + k < depth && left + c < columns ? b[(first + k) * columns + left + c] : 0.0f;
        __syncthreads();
        for (int k = 0; k < 8; ++k)
            for (int j = 0; j < 4; ++j)
                for (int i = 0; i < 4; ++i)
                    sums[j][i] += of_a[k * tall + j * blockDim.y + threadIdx.y] *
                                  of_b[k * wide + i * blockDim.x + threadIdx.x];
        __syncthreads();
    }
    for (int j = 0; j < 4; ++j)
        for (int i = 0; i < 4; ++i) {
            int r = top + j * blockDim.y + threadIdx.y, c = left + i * blockDim.x + threadIdx.x;
            if (r < rows && c < columns) out[r * columns + c] = sums[j][i];
        }
}

// The mean of a square matrix and its transpose.
extern "C" __global__ void symmetric_part(double* out, const double* a, int n) {
    int c = global_x(), r = global_y();
    if (c < n && r < n) out[r * n + c] = 0.5 * (a[r * n + c] + a[c * n + r]);
}

__device__ inline double3 cross(double3 a, double3 b) {
    return make_double3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
__device__ inline double dot(double3 a, double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The ten distinct entries of each tetrahedron's stiffness matrix for the Laplace operator.
extern "C" __global__ void element_stiffness(double* out, const double3* nodes, const int4* elements, int n) {
    int e = global_x();
    if (e >= n) return;
    int4 ids = elements[e];
    double3 origin = nodes[ids.x], edges[3] = {nodes[ids.y], nodes[ids.z], nodes[ids.w]}, g[4];
    for (int k = 0; k < 3; ++k) edges[k].x -= origin.x, edges[k].y -= origin.y, edges[k].z -= origin.z;
    for (int k = 0; k < 3; ++k) g[k + 1] = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
    g[0] = make_double3(-g[1].x - g[2].x - g[3].x, -g[1].y - g[2].y - g[3].y, -g[1].z - g[2].z - g[3].z);
    double scale = 1.0 / (6.0 * fabs(dot(edges[0], g[1])) + 1e-30);
    for (int r = 0, entry = 0; r < 4; ++r)
        for (int c = r; c < 4; ++c) out[entry++ * n + e] = scale * dot(g[r], g[c]);
}

// The residual of a Poisson problem, and its squared norm by a tree over the block.
extern "C" __global__ void poisson_residual(double* residual, double* norm, const double* u, const double* rhs, int nx,
                                            int ny, int nz) {
    extern __shared__ double squares[];
    int x = global_x(), y = global_y(), z = global_z();
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    double r = 0.0;
    if (x > 0 && y > 0 && z > 0 && x < nx - 1 && y < ny - 1 && z < nz - 1) {
        int at = (z * ny + y) * nx + x;
        r = rhs[at] - 6.0 * u[at] + u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] + u[at - nx * ny] + u[at + nx * ny];
        residual[at] = r;
    }
    squares[t] = r * r;
    __syncthreads();
    for (int half = blockDim.x * blockDim.y * blockDim.z / 2; half > 0; half /= 2) {
        if (t < half) squares[t] += squares[t + half];
        __syncthreads();
    }
    if (t == 0) atomicAdd(norm, squares[0]);
}

// Scales the rows and columns of a row-major matrix; x counts the rows.
extern "C" __global__ void equilibrate(float* out, const float* a, const float* row_scales, const float* column_scales,
                                       int rows, int columns) {
    int r = global_x(), c = global_y();
    if (r < rows && c < columns) out[r * columns + c] = row_scales[r] * a[r * columns + c] * column_scales[c];
}
