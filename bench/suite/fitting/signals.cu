// Kernels over one-dimensional streams of samples and bytes.
#include "../common.cuh"

// Multiplies one spectrum by the conjugate of another.
extern "C" __global__ void cross_spectrum(float2* out, const float2* a, const float2* b, int n) {
    int i = global_x();
    if (i >= n) return;
    float2 p = a[i], q = b[i];
    out[i] = make_float2(p.x * q.x + p.y * q.y, p.y * q.x - p.x * q.y);
}

// Mixes planar 16-bit tracks with saturation, in a grid-stride loop.
extern "C" __global__ void mix_tracks(short* out, const short* samples, const float* gains, int tracks, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float sum = 0.0f;
        for (int t = 0; t < tracks; ++t) sum += gains[t] * samples[t * n + i];
        out[i] = min(max(__float2int_rn(sum), -32768), 32767);
    }
}

__device__ inline unsigned char base64_digit(unsigned v) {
    return v < 26 ? 'A' + v : v < 52 ? 'a' + v - 26 : v < 62 ? '0' + v - 52 : v == 62 ? '+' : '/';
}

// Turns each three bytes into four characters.
extern "C" __global__ void base64_encode(uchar4* out, const unsigned char* in, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    out[i] = make_uchar4(base64_digit(bits >> 18), base64_digit(bits >> 12 & 63), base64_digit(bits >> 6 & 63),
                         base64_digit(bits & 63));
}

// Each block builds the CRC-32 table, then each thread checksums one record.
extern "C" __global__ void crc32_records(unsigned* out, const unsigned* records, int words, int n) {
    __shared__ unsigned table[256];
    for (int t = threadIdx.x; t < 256; t += blockDim.x) {
        unsigned entry = t;
        for (int bit = 0; bit < 8; ++bit) entry = (entry >> 1) ^ (entry & 1 ? 0xedb88320u : 0u);
        table[t] = entry;
    }
    __syncthreads();
    int i = global_x();
    if (i >= n) return;
    unsigned crc = ~0u;
    for (int w = 0; w < words; ++w) {
        crc ^= records[i * words + w];
        for (int byte = 0; byte < 4; ++byte) crc = table[crc & 255] ^ (crc >> 8);
    }
    out[i] = ~crc;
}

// Few threads, each running a cascade of eight resonant filters down its own channel.
extern "C" __global__ void biquad_cascade(float* out, const float* in, const float* feedback, int length, int n) {
    constexpr int stages = 8;
    int channel = global_x();
    if (channel >= n) return;
    float pole[stages], first[stages] = {}, second[stages] = {};
    for (int s = 0; s < stages; ++s) pole[s] = feedback[s * n + channel];
    for (int t = 0; t < length; ++t) {
        float value = in[t * n + channel];
#pragma unroll
        for (int s = 0; s < stages; ++s) {
            float filtered = 0.2f * value + first[s];
            first[s] = 0.4f * value + pole[s] * filtered + second[s];
            second[s] = 0.2f * value - 0.3f * filtered;
            value = filtered;
        }
        out[t * n + channel] = value;
    }
}
