// Processing of DNA sequences and genotypes.
#include "../common.cuh"

// Reverses a sequence and complements its letters through a table that each block copies.
extern "C" __global__ void reverse_complement(unsigned char* out, const unsigned char* in,
                                              const unsigned char* complements, int n) {
    __shared__ unsigned char table[256];
    for (int k = threadIdx.x; k < 256; k += blockDim.x) table[k] = complements[k];
    __syncthreads();
    int i = global_x();
    if (i < n) out[i] = table[in[n - 1 - i]];
}

// Counts every run of ten bases.
extern "C" __global__ void count_kmers(unsigned* counts, const unsigned char* bases, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned code = 0;
    for (int k = 0; k < 10; ++k) code = code << 2 | (bases[i + k] & 3);
    atomicAdd(&counts[code], 1);
}

// The length of each read up to the first window of four bases whose quality is too low.
extern "C" __global__ void trim_reads(int* kept, const unsigned char* qualities, const int* lengths, int least,
                                      int pitch, int n) {
    int r = global_x();
    if (r >= n) return;
    const unsigned char* q = qualities + (size_t)r * pitch;
    int length = lengths[r], window = q[0] + q[1] + q[2], end = 3;
    for (; end < length; ++end) {
        window += q[end];
        if (window < least) break;
        window -= q[end - 3];
    }
    kept[r] = end;
}

// The best local alignment of a 32-base adapter in each read, with affine gaps and the columns in registers.
extern "C" __global__ void align_adapter(int* scores, const unsigned char* reads, const unsigned char* adapter,
                                         int length, int n) {
    int r = global_x();
    if (r >= n) return;
    int h[32] = {}, e[32] = {}, best = 0;
    for (int j = 0; j < length; ++j) {
        int base = reads[j * n + r], diagonal = 0, above = 0, f = 0;
#pragma unroll
        for (int i = 0; i < 32; ++i) {
            e[i] = max(e[i] - 1, h[i] - 4);
            f = max(f - 1, above - 4);
            above = max(max(diagonal + (adapter[i] == base ? 2 : -3), 0), max(e[i], f));
            diagonal = h[i];
            h[i] = above;
            best = max(best, above);
        }
    }
    scores[r] = best;
}

// The number of markers at which each pair of people differs, from rows of packed bits.
extern "C" __global__ void genotype_distance(int* out, const unsigned long long* markers, int words, int people) {
    int a = global_x(), b = global_y();
    if (a >= people || b >= people) return;
    int differing = 0;
    for (int w = 0; w < words; ++w) differing += __popcll(markers[a * words + w] ^ markers[b * words + w]);
    out[b * people + a] = differing;
}

// Tests keys against a Bloom filter, stopping at the first clear bit.
extern "C" __global__ void bloom_contains(unsigned char* found, const unsigned long long* keys, const unsigned* filter,
                                          unsigned bits, int probes, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned long long hash = keys[i] * 0x9e3779b97f4a7c15ull;
    unsigned at = hash >> 32, step = (unsigned)hash | 1;
    bool present = true;
    for (int p = 0; p < probes && present; ++p, at += step) {
        unsigned bit = at % bits;
        present = filter[bit / 32] >> bit % 32 & 1;
    }
    found[i] = present;
}

// Scores every position against every 12-base motif; a block keeps its motifs' weights in shared memory.
extern "C" __global__ void motif_scores(float* out, const unsigned char* bases, const float* weights, int positions,
                                        int motifs) {
    extern __shared__ float motif_weights[];
    int p = global_x(), m = global_y();
    float* own = motif_weights + threadIdx.y * 48;
    if (m < motifs)
        for (int k = threadIdx.x; k < 48; k += blockDim.x) own[k] = weights[m * 48 + k];
    __syncthreads();
    if (p >= positions || m >= motifs) return;
    float score = 0.0f;
    for (int k = 0; k < 12; ++k) score += own[4 * k + (bases[p + k] & 3)];
    out[m * positions + p] = score;
}
