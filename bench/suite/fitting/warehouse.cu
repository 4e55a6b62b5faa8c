// Operators of a column store.
#include "../common.cuh"

// Fetches the price and category of the product that each order names.
extern "C" __global__ void join_products(double* totals, short* categories, const int* product_of,
                                         const int* quantities, const double* prices, const short* category_of, int n) {
    int i = global_x();
    if (i >= n) return;
    int product = product_of[i];
    totals[i] = prices[product] * quantities[i];
    categories[i] = category_of[product];
}

// The least and greatest value of a column, by a tree that works at any block size.
extern "C" __global__ void column_range(int* range, const int* values, int n) {
    extern __shared__ int2 spans[];
    int t = threadIdx.x, value = values[min(global_x(), n - 1)];
    spans[t] = make_int2(value, value);
    __syncthreads();
    for (int live = blockDim.x; live > 1; live = (live + 1) / 2) {
        int other = t + (live + 1) / 2;
        if (other < live) spans[t] = make_int2(min(spans[t].x, spans[other].x), max(spans[t].y, spans[other].y));
        __syncthreads();
    }
    if (t == 0) atomicMin(&range[0], spans[0].x), atomicMax(&range[1], spans[0].y);
}

// Splits fixed-width records into one array for each field.
extern "C" __global__ void records_to_columns(int* columns, const int* records, int rows, int fields) {
    int row = global_x(), field = global_y();
    if (row < rows && field < fields) columns[field * rows + row] = records[row * fields + field];
}

// Parses 16-character fields as decimal numbers, each up to its first character that does not belong.
extern "C" __global__ void parse_decimals(double* out, const char* text, int n) {
    int i = global_x();
    if (i >= n) return;
    const char* field = text + (size_t)i * 16;
    bool negative = field[0] == '-', fraction = false;
    long long digits = 0, divisor = 1;
    for (int k = negative; k < 16; ++k) {
        char c = field[k];
        if (c >= '0' && c <= '9') {
            digits = digits * 10 + c - '0';
            if (fraction) divisor *= 10;
        } else if (c == '.' && !fraction) {
            fraction = true;
        } else {
            break;
        }
    }
    out[i] = (double)(negative ? -digits : digits) / divisor;
}

// The depot nearest to each customer on the sphere, by the haversine formula; angles are in radians.
extern "C" __global__ void nearest_depot(int* nearest, const double2* customers, const double2* depots, int count,
                                         int n) {
    int i = global_x();
    if (i >= n) return;
    double2 c = customers[i];
    double shrink = cos(c.y), least = 2.0;
    int best = 0;
    for (int d = 0; d < count; ++d) {
        double across = sin(0.5 * (depots[d].x - c.x)), up = sin(0.5 * (depots[d].y - c.y));
        double h = up * up + shrink * cos(depots[d].y) * across * across;
        if (h < least) least = h, best = d;
    }
    nearest[i] = best;
}

// Expands packed 10-bit codes through a dictionary that each block copies to shared memory.
extern "C" __global__ void decode_dictionary(int* out, const unsigned* packed, const int* dictionary, int n) {
    __shared__ int entries[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) entries[k] = dictionary[k];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    int bit = 10 * i;
    out[i] = entries[__funnelshift_r(packed[bit / 32], packed[bit / 32 + 1], bit % 32) & 1023];
}

__device__ inline unsigned rotate_left(unsigned v, int by) { return v << by | v >> (32 - by); }

// One SHA-1 compression of each 64-byte row, as a fingerprint for finding duplicates.
extern "C" __global__ void fingerprint_rows(unsigned* digests, const uint4* rows, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned w[16], start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    for (int k = 0; k < 4; ++k) {
        uint4 part = rows[4 * i + k];
        w[4 * k] = part.x, w[4 * k + 1] = part.y, w[4 * k + 2] = part.z, w[4 * k + 3] = part.w;
    }
    unsigned a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
#pragma unroll
    for (int t = 0; t < 80; ++t) {
        if (t >= 16) w[t % 16] = rotate_left(w[(t + 13) % 16] ^ w[(t + 8) % 16] ^ w[(t + 2) % 16] ^ w[t % 16], 1);
        unsigned mixed = t < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                         : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                         : t < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                  : (b ^ c ^ d) + 0xca62c1d6;
        mixed += rotate_left(a, 5) + e + w[t % 16];
        e = d, d = c, c = rotate_left(b, 30), b = a, a = mixed;
    }
    unsigned state[5] = {a, b, c, d, e};
    for (int k = 0; k < 5; ++k) digests[5 * i + k] = start[k] + state[k];
}
