// Launches too small to fill a GPU, in which each thread walks a long series, record or system of its own.
#include "../common.cuh"

// Each thread reads its own row, so a warp touches 32 cache lines with every load.
extern "C" __global__ void project_rows(float* out, const float* matrix, const float* vector, int rows, int columns) {
    int row = global_x();
    if (row >= rows) return;
    float sum = 0.0f;
    for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k] * vector[k];
    out[row] = sum;
}

// The same walk down a column, which is coalesced.
extern "C" __global__ void column_variance(float* out, const float* table, int columns, int rows) {
    int column = global_x();
    if (column >= columns) return;
    float mean = 0.0f, squares = 0.0f;
    for (int row = 0; row < rows; ++row) {
        float value = table[row * columns + column];
        float step = value - mean;
        mean += step / (row + 1);
        squares += step * (value - mean);
    }
    out[column] = squares / rows;
}

// A first-order filter, forwards and then backwards along each channel.
extern "C" __global__ void smooth_channels(float* out, const float* in, float pole, int channels, int samples) {
    int channel = global_x();
    if (channel >= channels) return;
    const float* source = in + channel * samples;
    float* target = out + channel * samples;
    float state = 0.0f;
    for (int t = 0; t < samples; ++t) target[t] = state = pole * state + source[t];
    for (int t = samples - 1; t >= 0; --t) target[t] = state = pole * state + target[t];
}

// Solves one diagonally dominant tridiagonal system for each thread. The systems lie one after another.
extern "C" __global__ void spline_systems(double* out, double* ratios, const double* right, int systems, int knots) {
    int system = global_x();
    if (system >= systems) return;
    int first = system * knots;
    double ratio = 0.0, value = 0.0;
    for (int k = first; k < first + knots; ++k) {
        ratio = 1.0 / (4.0 - ratio);
        value = (right[k] - value) * ratio;
        ratios[k] = ratio;
        out[k] = value;
    }
    for (int k = first + knots - 2; k >= first; --k) out[k] = value = out[k] - ratios[k] * value;
}

struct Spectrum {
    int bins[1024];
};

// A struct of fixed size for each thread, so the PTX shows both the stride and the length.
extern "C" __global__ void spectrum_peak(int* out, const Spectrum* spectra, int n) {
    int i = global_x();
    if (i >= n) return;
    int peak = 0;
    for (int bin = 0; bin < 1024; ++bin) peak = max(peak, spectra[i].bins[bin]);
    out[i] = peak;
}

// A running checksum of each thread's own bytes.
extern "C" __global__ void adler_pages(unsigned* out, const unsigned char* pages, int n, int page_bytes) {
    int page = global_x();
    if (page >= n) return;
    unsigned low = 1, high = 0;
    for (int k = 0; k < page_bytes; ++k) {
        low = (low + pages[page * page_bytes + k]) % 65521;
        high = (high + low) % 65521;
    }
    out[page] = high << 16 | low;
}

// The distance between each series and one query under time warping, with a row of the table in local memory.
extern "C" __global__ void warped_distance(float* out, const float* series, const float* query, int n, int length) {
    constexpr int query_length = 96;
    int i = global_x();
    if (i >= n) return;
    float row[query_length];
    for (int j = 0; j < query_length; ++j) row[j] = 1e9f;
    for (int t = 0; t < length; ++t) {
        float sample = series[t * n + i], diagonal = t == 0 ? 0.0f : 1e9f, left = 1e9f;
#pragma unroll 1
        for (int j = 0; j < query_length; ++j) {
            left = fabsf(sample - query[j]) + fminf(diagonal, fminf(left, row[j]));
            diagonal = row[j];
            row[j] = left;
        }
    }
    out[i] = row[query_length - 1];
}

// Sorts each thread's own list by insertion, so its threads diverge.
extern "C" __global__ void sort_lists(float* out, const float* in, int lists, int length) {
    int list = global_x();
    if (list >= lists) return;
    float* sorted = out + list * length;
    for (int i = 0; i < length; ++i) {
        float key = in[list * length + i];
        int place = i;
        for (; place > 0 && sorted[place - 1] > key; --place) sorted[place] = sorted[place - 1];
        sorted[place] = key;
    }
}

// Raises each 6x6 matrix to a power. It needs many registers, and little memory.
extern "C" __global__ void markov_powers(double* out, const double* chains, int n, int steps) {
    constexpr int states = 6;
    int i = global_x();
    if (i >= n) return;
    double step[states * states], power[states * states];
    for (int k = 0; k < states * states; ++k) power[k] = step[k] = chains[i * states * states + k] / 3.0;
    for (int t = 0; t < steps; ++t) {
        for (int row = 0; row < states; ++row) {
            double next[states] = {};
            for (int k = 0; k < states; ++k) {
                for (int j = 0; j < states; ++j) next[j] += power[row * states + k] * step[k * states + j];
            }
            for (int j = 0; j < states; ++j) power[row * states + j] = next[j];
        }
    }
    for (int k = 0; k < states * states; ++k) out[i * states * states + k] = power[k];
}

// One long chain of dependent arithmetic.
extern "C" __global__ void driven_pendulums(float* out, const float* angles, int n, int steps) {
    int i = global_x();
    if (i >= n) return;
    float angle = angles[i], speed = 0.0f;
    for (int t = 0; t < steps; ++t) {
        speed += 0.01f * (__cosf(0.007f * t) - __sinf(angle) - 0.5f * speed);
        angle += 0.01f * speed;
    }
    out[i] = angle;
}

// Every thread reads the same list, as a broadcast.
extern "C" __global__ void kernel_density(float* out, const float2* points, const float2* samples, int n, int count) {
    int i = global_x();
    if (i >= n) return;
    float2 p = points[i];
    float density = 0.0f;
    for (int k = 0; k < count; ++k) {
        float dx = p.x - samples[k].x, dy = p.y - samples[k].y;
        density += __expf(-20.0f * (dx * dx + dy * dy));
    }
    out[i] = density;
}

// Each load's address comes from the one before it.
extern "C" __global__ void random_walks(int* out, const int* neighbours, int walkers, int steps) {
    int i = global_x();
    if (i >= walkers) return;
    int node = i;
    for (int t = 0; t < steps; ++t) node = neighbours[node * 4 + (t + i) % 4];
    out[i] = node;
}

// Each block first fills a table, which argues against small blocks even in a small launch.
extern "C" __global__ void sample_wavetable(float* out, const float* table, const float* pitches, int n, int samples) {
    constexpr int size = 4096;
    __shared__ float wave[size];
    for (int k = threadIdx.x; k < size; k += blockDim.x) wave[k] = table[k];
    __syncthreads();
    int voice = global_x();
    if (voice >= n) return;
    for (int t = 0; t < samples; ++t) out[t * n + voice] = wave[int(t * pitches[voice] * 40.0f) % size];
}

// A small grid on two axes, whose threads each take a long dot product.
extern "C" __global__ void gram_matrix(float* out, const float* samples, int features, int count) {
    int column = global_x(), row = global_y();
    if (column >= features || row >= features) return;
    float sum = 0.0f;
    for (int k = 0; k < count; ++k) sum += samples[k * features + row] * samples[k * features + column];
    out[row * features + column] = sum;
}

// The same, along rows: x chooses a row of the array.
extern "C" __global__ void voice_scores(float* out, const float* a, const float* b, int columns, int rows, int depth) {
    int column = global_x(), row = global_y();
    if (column >= columns || row >= rows) return;
    float sum = 0.0f;
    for (int k = 0; k < depth; ++k) sum += fminf(a[column * depth + k], b[row * depth + k]);
    out[row * columns + column] = sum;
}

// A small launch whose threads are short as well.
extern "C" __global__ void clamp_weights(float* out, const float* in, float limit, int n) {
    int i = global_x();
    if (i < n) out[i] = fminf(fmaxf(in[i], -limit), limit);
}
