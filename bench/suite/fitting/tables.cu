// Searches, joins and aggregates over the rows of tables.
#include "../common.cuh"

// Sums the revenue of the rows that pass a filter: shuffles within warps, then one atomic a block.
extern "C" __global__ void filtered_revenue(unsigned long long* total, const int* days, const int* prices,
                                            const int* quantities, int first, int last, int n) {
    __shared__ unsigned long long partial[32];
    int i = global_x();
    unsigned long long sum = i < n && days[i] >= first && days[i] < last ? prices[i] * quantities[i] : 0;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int warp = 1; warp < blockDim.x / 32; ++warp) sum += partial[warp];
    atomicAdd(total, sum);
}

// The largest magnitude in each column: down the block in shared memory, then one atomic a column.
extern "C" __global__ void column_peaks(int* peaks, const int* table, int columns, int rows) {
    extern __shared__ int cells[];
    int x = global_x(), y = global_y(), slot = threadIdx.y * blockDim.x + threadIdx.x;
    cells[slot] = x < columns && y < rows ? abs(table[y * columns + x]) : 0;
    for (int live = blockDim.y; live > 1; live = (live + 1) / 2) {
        __syncthreads();
        int half = (live + 1) / 2;
        if (threadIdx.y + half < live) cells[slot] = max(cells[slot], cells[slot + half * blockDim.x]);
    }
    if (threadIdx.y == 0 && x < columns) atomicMax(&peaks[x], cells[slot]);
}

// Probes an open-addressed table until it meets the key or an empty slot.
extern "C" __global__ void hash_probe(int* found, const unsigned* keys, const unsigned* slots, int bits, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned key = keys[i], home = key * 2654435761u >> (32 - bits), mask = (1u << bits) - 1;
    int result = -1;
    for (int probe = 0; probe < 64; ++probe) {
        unsigned slot = (home + probe) & mask, entry = slots[slot];
        if (entry % 4 == 0) break;
        if (entry >> 2 == key) {
            result = slot;
            break;
        }
    }
    found[i] = result;
}

// Walks each row down a forest of complete decision trees of depth 8.
extern "C" __global__ void forest_predict(float* out, const float* rows, const int* features, const float* values,
                                          int trees, int columns, int n) {
    int i = global_x();
    if (i >= n) return;
    float sum = 0.0f;
    for (int base = 0; base < trees * 512; base += 512) {
        int node = 1;
        while (node < 256) node = 2 * node + (rows[i * columns + features[base + node]] > values[base + node]);
        sum += values[base + node];
    }
    out[i] = sum / trees;
}

// The edit distance from a 48-letter query to reads of uneven length, with the table's row in registers.
extern "C" __global__ void edit_distance(int* out, const unsigned char* reads, const int* lengths,
                                         const unsigned char* query, int n) {
    constexpr int size = 48;
    int i = global_x();
    if (i >= n) return;
    int row[size];
#pragma unroll
    for (int k = 0; k < size; ++k) row[k] = k + 1;
    for (int t = 0; t < lengths[i]; ++t) {
        int letter = reads[t * n + i], diagonal = t, left = t + 1;
#pragma unroll
        for (int k = 0; k < size; ++k) {
            left = min(min(left, row[k]) + 1, diagonal + (letter != query[k]));
            diagonal = row[k];
            row[k] = left;
        }
    }
    out[i] = row[size - 1];
}
