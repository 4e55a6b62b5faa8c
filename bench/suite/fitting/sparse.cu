// Large launches whose threads do far less, or far more, than their code suggests.
#include "../common.cuh"

// Nearly every thread leaves after one load.
extern "C" __global__ void relight_dirty(float* out, const unsigned char* age, const float4* lights, int n, int count) {
    int i = global_x();
    if (i >= n || age[i / 4096] != 0) return;
    float sum = 0.0f;
    for (int k = 0; k < count; ++k) {
        float dx = lights[k].x - i % 4096, dy = lights[k].y - i / 4096;
        sum += lights[k].w / (dx * dx + dy * dy + 1.0f);
    }
    out[i] = sum;
}

// The expensive branch is seldom taken.
extern "C" __global__ void ignite_cells(float* out, const float* temperature, float threshold, int n) {
    int i = global_x();
    if (i >= n) return;
    float t = temperature[i];
    if (t > threshold) t += powf(t, 1.7f) * expf(-2.0f / t) + logf(1.0f + t) * atanf(t);
    out[i] = t;
}

// A loop over channels, of which there is one.
extern "C" __global__ void sum_planes(float* out, const float* planes, int n, int channels) {
    int i = global_x();
    if (i >= n) return;
    float sum = 0.0f;
    for (int c = 0; c < channels; ++c) sum += planes[c * n + i];
    out[i] = sum;
}

// An argument chooses the cheapest of several formulas.
extern "C" __global__ void activate(float* out, const float* in, int kind, int n) {
    int i = global_x();
    if (i >= n) return;
    float x = in[i];
    if (kind == 0) {
        out[i] = fmaxf(x, 0.0f);
    } else if (kind == 1) {
        out[i] = x * tanhf(log1pf(expf(x)));
    } else {
        out[i] = 0.5f * x * (1.0f + erff(x * 0.70710678f)) + sinf(x);
    }
}

// Only the threads on the edges of the grid have work.
extern "C" __global__ void wrap_edges(float* out, const float* in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) return;
    out[y * width + x] = in[(height - 1 - y) * width + width - 1 - x];
}

// A search whose loads depend on each other, and scatter as it narrows.
extern "C" __global__ void descend_tree(int* out, const float* splits, const float* keys, int n, int nodes) {
    int i = global_x();
    if (i >= n) return;
    int node = 1;
    while (node < nodes) node = 2 * node + (keys[i] * (node % 7 + 1) / 4.0f > splits[node]);
    out[i] = node - nodes;
}

// Threads converge after different numbers of steps, in double precision.
extern "C" __global__ void solve_yields(double* out, const double* prices, const int* coupons, int n) {
    int i = global_x();
    if (i >= n) return;
    double low = 0.0, high = 1.0;
    while (high - low > 1e-3 * prices[i] * prices[i] + 1e-7) {
        double rate = 0.5 * (low + high), value = 0.0;
        for (int k = 1; k <= coupons[i]; ++k) value += 0.05 * exp(-rate * k);
        (value > prices[i] ? low : high) = rate;
    }
    out[i] = low;
}

// All threads run one long loop.
extern "C" __global__ void chebyshev_series(float* out, const float* in, const float* terms, int n, int degree) {
    int i = global_x();
    if (i >= n) return;
    float x = in[i], last = 0.0f, before = 0.0f;
    for (int k = degree; k > 0; --k) {
        float next = 2.0f * x * last - before + terms[k];
        before = last;
        last = next;
    }
    out[i] = x * last - before + terms[0];
}

// Each pixel takes a window whose size comes from its data.
extern "C" __global__ void depth_of_field(float* out, const float* image, const int* radii, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int radius = radii[y / 8 * (width / 8) + x / 8];
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) sum += pixel_at(image, x + dx, y + dy, width, height);
    }
    out[y * width + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

// A large launch in which x chooses a row of the array, and the loop runs along it.
extern "C" __global__ void cosine_table(float* out, const float* vectors, int n, int depth) {
    int column = global_x(), row = global_y();
    if (column >= n || row >= n) return;
    float sum = 0.0f;
    for (int k = 0; k < depth; ++k) sum += vectors[column * depth + k] * vectors[row * depth + k];
    out[row * n + column] = sum;
}

// Short threads on bytes, which the start of blocks holds back.
extern "C" __global__ void mask_bytes(unsigned char* out, const float* in, float level, int n) {
    int i = global_x();
    if (i < n) out[i] = in[i] > level ? 255 : 0;
}

extern "C" __global__ void fill_ramp(int* out, int n) {
    int i = global_x();
    if (i < n) out[i] = i;
}

// Divides each cell by its weight, where it has one.
extern "C" __global__ void resolve_splats(float* out, const float* sums, const float* weights, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int i = y * width + x;
    if (weights[i] > 0.0f) out[i] = sums[i] / weights[i];
}
