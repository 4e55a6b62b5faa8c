// Statistics, pricing and graph kernels, one thread per record.
#include "../common.cuh"

// Assigns 16-dimensional points to centroids held in shared memory, and counts each cluster.
extern "C" __global__ void kmeans_assign(int* labels, unsigned* sizes, const float* points, const float* centroids,
                                         int clusters, int n) {
    constexpr int dimensions = 16;
    extern __shared__ float centres[];
    unsigned* counts = reinterpret_cast<unsigned*>(centres + clusters * dimensions);
    for (int t = threadIdx.x; t < clusters * dimensions; t += blockDim.x) centres[t] = centroids[t];
    for (int c = threadIdx.x; c < clusters; c += blockDim.x) counts[c] = 0;
    __syncthreads();
    int i = global_x();
    if (i < n) {
        float point[dimensions], nearest = INFINITY;
        for (int d = 0; d < dimensions; ++d) point[d] = points[d * n + i];
        int label = 0;
        for (int c = 0; c < clusters; ++c) {
            float distance = 0.0f;
            for (int d = 0; d < dimensions; ++d) {
                float gap = point[d] - centres[c * dimensions + d];
                distance += gap * gap;
            }
            if (distance < nearest) {
                nearest = distance;
                label = c;
            }
        }
        labels[i] = label;
        atomicAdd(&counts[label], 1u);
    }
    __syncthreads();
    for (int c = threadIdx.x; c < clusters; c += blockDim.x)
        if (counts[c] != 0) atomicAdd(&sizes[c], counts[c]);
}

// A PageRank step: each vertex gathers from its own run of edges, of uneven length.
extern "C" __global__ void pagerank_pull(float* rank, const float* share, const int* sources, const int* degrees,
                                         int max_degree, int n) {
    int vertex = global_x();
    if (vertex >= n) return;
    const int* edges = sources + vertex * max_degree;
    float sum = 0.0f;
    for (int k = 0; k < degrees[vertex]; ++k) sum += share[edges[k]];
    rank[vertex] = 0.15f / n + 0.85f * sum;
}

// Few threads, each bisecting the Black-Scholes price of a call on a unit spot in doubles.
extern "C" __global__ void implied_volatility(double* out, const double* prices, const double* strikes,
                                              const double* years, double rate, int n) {
    int i = global_x();
    if (i >= n) return;
    double discounted = strikes[i] * exp(-rate * years[i]), root = sqrt(years[i]), moneyness = -log(discounted);
    double low = 0.01, high = 4.0, middle = 0.0;
    for (int step = 0; step < 40; ++step) {
        middle = 0.5 * (low + high);
        double spread = middle * root, d1 = moneyness / spread + 0.5 * spread;
        double error = normcdf(d1) - discounted * normcdf(d1 - spread) - prices[i];
        if (fabs(error) < 1e-9) break;
        if (error > 0.0) high = middle;
        else low = middle;
    }
    out[i] = middle;
}

// Register pressure: each thread solves its own ridge-regularised 14x14 system by Cholesky factorisation.
extern "C" __global__ void cholesky_solve(float* out, const float* lower, const float* right, float ridge, int n) {
    constexpr int size = 14;
    int i = global_x();
    if (i >= n) return;
    // The factor's diagonal holds reciprocals.
    float factor[size][size], solution[size];
#pragma unroll
    for (int r = 0; r < size; ++r) {
        float rest = right[r * n + i];
#pragma unroll
        for (int c = 0; c <= r; ++c) {
            float value = lower[(r * (r + 1) / 2 + c) * n + i];
#pragma unroll
            for (int k = 0; k < c; ++k) value -= factor[r][k] * factor[c][k];
            factor[r][c] = c == r ? rsqrtf(value + ridge) : value * factor[c][c];
            if (c < r) rest -= factor[r][c] * solution[c];
        }
        solution[r] = rest * factor[r][r];
    }
#pragma unroll
    for (int r = size - 1; r >= 0; --r) {
#pragma unroll
        for (int k = r + 1; k < size; ++k) solution[r] -= factor[k][r] * solution[k];
        solution[r] *= factor[r][r];
        out[r * n + i] = solution[r];
    }
}
