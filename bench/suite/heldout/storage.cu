// A storage engine: parity, hashing, page tables and column encodings.
#include "../common.cuh"

// Doubles four bytes at once in GF(256).
__device__ inline unsigned field_double(unsigned v) { return (v & 0x7f7f7f7fu) << 1 ^ (v >> 7 & 0x01010101u) * 0x1d; }

// Computes both RAID-6 parities across the disks, sixteen bytes to a thread.
extern "C" __global__ void raid_parities(uint4* p, uint4* q, const uint4* stripes, int disks, int n) {
    int i = global_x();
    if (i >= n) return;
    uint4 a = make_uint4(0, 0, 0, 0), b = a;
    for (int d = disks - 1; d >= 0; --d) {
        uint4 v = stripes[d * n + i];
        a = make_uint4(a.x ^ v.x, a.y ^ v.y, a.z ^ v.z, a.w ^ v.w);
        b = make_uint4(field_double(b.x) ^ v.x, field_double(b.y) ^ v.y, field_double(b.z) ^ v.z,
                       field_double(b.w) ^ v.w);
    }
    p[i] = a;
    q[i] = b;
}

// Widens bit-packed integers and adds their frame's base, four to a thread.
extern "C" __global__ void widen_packed(unsigned* out, const unsigned* packed, const unsigned* bases, int bits, int n) {
    for (int k = 0; k < 4; ++k) {
        int i = (blockIdx.x * 4 + k) * blockDim.x + threadIdx.x;
        if (i >= n) return;
        size_t at = (size_t)i * bits;
        unsigned field = __funnelshift_r(packed[at / 32], packed[at / 32 + 1], at % 32);
        out[i] = bases[i / 1024] + (field & ((1u << bits) - 1));
    }
}

__device__ inline unsigned rotate_left(unsigned v, int by) { return v << by | v >> (32 - by); }

// Runs the SHA-1 compression function over each 512-byte sector.
extern "C" __global__ void digest_sectors(unsigned* digests, const uint4* sectors, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned h[5] = {0x67452301u, 0xefcdab89u, 0x98badcfeu, 0x10325476u, 0xc3d2e1f0u};
#pragma unroll 1
    for (int chunk = 0; chunk < 8; ++chunk) {
        unsigned w[16], a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
        for (int k = 0; k < 4; ++k) {
            uint4 v = sectors[i * 32 + chunk * 4 + k];
            w[4 * k] = v.x, w[4 * k + 1] = v.y, w[4 * k + 2] = v.z, w[4 * k + 3] = v.w;
        }
#pragma unroll
        for (int t = 0; t < 80; ++t) {
            if (t >= 16) w[t % 16] = rotate_left(w[(t + 13) % 16] ^ w[(t + 8) % 16] ^ w[(t + 2) % 16] ^ w[t % 16], 1);
            unsigned f = t < 20   ? ((b & c) | (~b & d)) + 0x5a827999u
                         : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1u
                         : t < 60 ? ((b & c) | (d & (b | c))) + 0x8f1bbcdcu
                                  : (b ^ c ^ d) + 0xca62c1d6u;
            unsigned next = rotate_left(a, 5) + f + e + w[t % 16];
            e = d, d = c, c = rotate_left(b, 30), b = a, a = next;
        }
        h[0] += a, h[1] += b, h[2] += c, h[3] += d, h[4] += e;
    }
    for (int k = 0; k < 5; ++k) digests[i * 5 + k] = h[k];
}

// Marks content-defined chunk boundaries with a rolling hash whose table is in shared memory.
extern "C" __global__ void find_chunk_cuts(unsigned* cuts, const unsigned char* data, const unsigned* gear,
                                           unsigned mask, int n) {
    __shared__ unsigned table[256];
    for (int t = threadIdx.x; t < 256; t += blockDim.x) table[t] = gear[t];
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    unsigned hash = 0, found = 0;
    for (int k = 0; k < 64; ++k) {
        hash = 2 * hash + table[data[i * 32 + k]];
        if (k >= 32 && (hash >> 16 & mask) == 0) found |= 1u << (k - 32);
    }
    cuts[i] = found;
}

// Follows each address down a four-level radix tree, stopping at a hole.
extern "C" __global__ void translate_addresses(int* physical, const unsigned* logical, const int* nodes, int root,
                                               int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned address = logical[i];
    int node = root;
    for (int shift = 24; shift >= 0 && node >= 0; shift -= 8) node = nodes[node * 256 + (address >> shift & 255)];
    physical[i] = max(node, -1);
}

// A warp copies one extent of varying length from the journal to its own slot.
extern "C" __global__ void replay_extents(unsigned* out, const unsigned* journal, const int* starts, const int* lengths,
                                          int n) {
    constexpr int slot = 512;
    int extent = global_x() / 32;
    if (extent >= n) return;
    int start = starts[extent], length = lengths[extent];
    for (int k = threadIdx.x % 32; k < length; k += 32) out[extent * slot + k] = journal[start + k];
}

// A block undoes the delta coding of one page with a running shuffle scan.
extern "C" __global__ void integrate_pages(unsigned* values, const unsigned short* deltas, int page) {
    __shared__ unsigned totals[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned carry = 0;
    for (int first = 0; first < page; first += blockDim.x) {
        int k = first + threadIdx.x;
        unsigned sum = k < page ? deltas[blockIdx.x * page + k] : 0;
        for (int offset = 1; offset < 32; offset *= 2) {
            unsigned lower = __shfl_up_sync(0xffffffffu, sum, offset);
            if (lane >= offset) sum += lower;
        }
        if (lane == 31) totals[warp] = sum;
        __syncthreads();
        sum += carry;
        for (int w = 0; w < blockDim.x / 32; ++w) {
            if (w < warp) sum += totals[w];
            carry += totals[w];
        }
        if (k < page) values[blockIdx.x * page + k] = sum;
        __syncthreads();
    }
}

// Packs which keys have expired into a bitmap by ballot, and counts them once a block.
extern "C" __global__ void mark_expired(unsigned* bitmap, unsigned* expired, const long long* written,
                                        const int* lifetime, long long now, int n) {
    int i = global_x();
    bool dead = i < n && written[i] + lifetime[i] < now;
    unsigned votes = __ballot_sync(0xffffffffu, dead);
    if (i < n && i % 32 == 0) bitmap[i / 32] = votes;
    int count = __syncthreads_count(dead);
    if (threadIdx.x == 0 && count > 0) atomicAdd(expired, (unsigned)count);
}
