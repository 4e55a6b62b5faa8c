// Grid-stride loops that are unrolled by hand, each with one mistake.
#include "indexes.cuh"

// at most: x global exact
__global__ void second_copy_unchecked(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += 2 * step) {
        out[i] = 1;
        out[i + step] = 1;
    }
}

// at most: x global exact
__global__ void copies_differ(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += 2 * step) {
        out[i] = 1;
        if (i + step < n) out[i + step] = 2;
    }
}

// at most: x global exact
__global__ void copies_share_a_load(const int *in, int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += 2 * step) {
        int value = in[i];
        out[i] = value;
        if (i + step < n) out[i + step] = value;
    }
}

// at most: x global exact
__global__ void copy_missing(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += 3 * step) {
        out[i] = 1;
        if (i + step < n) out[i + step] = 1;
    }
}

// at most: x global exact
__global__ void copy_too_many(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += step) {
        atomicAdd(&out[i], 1);
        if (i + step < n) atomicAdd(&out[i + step], 1);
    }
}

// at most: x global exact
__global__ void copy_has_another_bound(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i < n; i += 2 * step) {
        out[i] = 1;
        if (i + step <= n) out[i + step] = 1;
    }
}

// at most: x global exact
__global__ void tail_dropped(int *out, int n) {
    int step = total_x();
#pragma unroll 1
    for (int i = global_x(); i + step < n; i += 2 * step) {
        out[i] = 1;
        out[i + step] = 1;
    }
}

// This one has no mistake. It shows that the prover understands the form of those after it.
// proof: x global any
// weaker with -G
__global__ void remainder_is_right(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_without_entry_check(int *out, int n) {
    int i = global_x(), step = total_x();
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_with_another_entry_check(int *out, int n, int m) {
    int i = global_x(), step = total_x();
    if (i >= m) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_counts_one_more(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_of_even_counts(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (!(count & 1)) {
        out[i] = 1;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_differs(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 2;
        i += step;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_does_not_advance(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
    }
    if (count < 2) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_skips_the_loop(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 3) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_always_enters_the_loop(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 1) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}

// at most: x global exact
__global__ void remainder_skips_long_loops(int *out, int n) {
    int i = global_x(), step = total_x();
    if (i >= n) return;
    unsigned count = (unsigned)(n - 1 - i) / step + 1;
    if (count & 1) {
        out[i] = 1;
        i += step;
    }
    if (count < 2 || count > 100) return;
#pragma unroll 1
    do {
        out[i] = 1;
        out[i + step] = 1;
        i += 2 * step;
    } while (i < n);
}
