// Large launches in which some warps of a block run far longer than the others.
#include "../common.cuh"

// Runs of neighbouring threads have one length, and a few runs are long.
extern "C" __global__ void age_cohorts(float* out, const float* wealth, const float* lifetimes, int n) {
    int i = global_x();
    if (i >= n) return;
    int years = 2 + int(400.0f * __powf(lifetimes[i / 32], 6.0f));
    float value = wealth[i];
    for (int year = 0; year < years; ++year) value = 1.01f * value + __sinf(value);
    out[i] = value;
}

// A search of a common list, which most threads end early.
extern "C" __global__ void first_above(int* out, const float* levels, const float* keys, int n, int count) {
    int i = global_x();
    if (i >= n) return;
    int k = 0;
    while (k < count && levels[k] < keys[i]) ++k;
    out[i] = k;
}

// Each thread visits the later entries of its own group, so the work falls from warp to warp.
extern "C" __global__ void count_inversions(int* out, const int* ranks, int n, int group) {
    int i = global_x();
    if (i >= n) return;
    int inversions = 0, end = min((i / group + 1) * group, n);
    for (int j = i + 1; j < end; ++j) inversions += ranks[j] < ranks[i];
    out[i] = inversions;
}

// Many registers, and a number of steps that differs from one batch of threads to the next.
extern "C" __global__ void react_species(double* out, const double* in, const int* steps, int n) {
    constexpr int species = 12;
    int i = global_x();
    if (i >= n) return;
    double amount[species];
    for (int s = 0; s < species; ++s) amount[s] = in[s * n + i];
    for (int t = 0; t < steps[i / 64]; ++t) {
        for (int s = 0; s < species; ++s) {
            double rate = amount[s] * amount[(s + 1) % species] / (1.0 + amount[(s + 5) % species]);
            amount[s] -= 0.01 * rate;
            amount[(s + 2) % species] += 0.01 * rate;
        }
    }
    for (int s = 0; s < species; ++s) out[s * n + i] = amount[s];
}
