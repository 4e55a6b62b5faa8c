// Pricing, market statistics and ledgers.
#include "../common.cuh"

// The payoff of an Asian call along one random price path a thread.
extern "C" __global__ void asian_paths(float* payoffs, float strike, float drift, float spread, int steps, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned long long state = (i + 1ull) * 0x9e3779b97f4a7c15ull;
    float price = 100.0f, sum = 0.0f;
    for (int t = 0; t < steps; ++t) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        float u = ((unsigned)(state >> 44) + 1) * 0x1p-20f, v = ((unsigned)(state >> 24) & 0xfffff) * 0x1p-20f;
        price *= expf(drift + spread * sqrtf(-2.0f * logf(u)) * cosf(6.2831853f * v));
        sum += price;
    }
    payoffs[i] = fmaxf(sum / steps - strike, 0.0f);
}

// Prices an American put on a binomial tree of 80 steps, whose values stay in registers.
extern "C" __global__ void binomial_put(float* out, const float* strikes, const float* volatilities, float rate,
                                        int n) {
    constexpr int steps = 80;
    int i = global_x();
    if (i >= n) return;
    float strike = strikes[i], up = expf(volatilities[i] * rsqrtf(steps)), growth = expf(rate / steps);
    float chance = (growth - 1 / up) / (up - 1 / up), rise = chance / growth, fall = (1 - chance) / growth;
    float values[steps + 1], lowest = 100.0f * powf(up, -steps), price = lowest, gap = up * up;
#pragma unroll
    for (int k = 0; k <= steps; ++k, price *= gap) values[k] = fmaxf(strike - price, 0.0f);
    for (int t = steps; t > 0; --t) {
        price = lowest *= up;
#pragma unroll
        for (int k = 0; k < steps; ++k, price *= gap)
            values[k] = fmaxf(fall * values[k] + rise * values[k + 1], strike - price);
    }
    out[i] = values[0];
}

// The value and duration of a few thousand bonds of uneven term, discounted on a curve in doubles.
extern "C" __global__ void bond_duration(double2* out, const double* coupons, const double* spreads,
                                         const int* months, const double* curve, int n) {
    int i = global_x();
    if (i >= n) return;
    double coupon = coupons[i] / 12, spread = spreads[i], value = 0, weighted = 0;
    int term = months[i];
    for (int m = 1; m <= term; ++m) {
        double years = m / 12.0, part = m % 12 / 12.0;
        double rate = (1 - part) * curve[m / 12] + part * curve[m / 12 + 1] + spread;
        double flow = (coupon + (m == term)) * exp(-rate * years);
        value += flow;
        weighted += flow * years;
    }
    out[i] = make_double2(value, weighted / value);
}

// How many standard deviations each day's price lies from its trailing mean: x is the asset and y the day.
extern "C" __global__ void rolling_zscore(float* out, const float* prices, int window, int assets, int days) {
    int a = global_x(), d = global_y();
    if (a >= assets || d >= days) return;
    int first = max(d - window + 1, 0), count = d - first + 1;
    float today = prices[d * assets + a], sum = 0.0f, squares = 0.0f;
    for (int t = first; t <= d; ++t) {
        float gap = prices[t * assets + a] - today;
        sum += gap;
        squares += gap * gap;
    }
    float mean = sum / count;
    out[d * assets + a] = -mean * rsqrtf(fmaxf(squares / count - mean * mean, 1e-12f));
}

// The highest price and total volume of each symbol: a grid-stride loop into shared tables, merged at the end.
extern "C" __global__ void trade_summary(int* highs, int* volumes, const unsigned short* symbols, const int* prices,
                                         const int* sizes, int listed, int n) {
    extern __shared__ int summary[];
    for (int s = threadIdx.x; s < 2 * listed; s += blockDim.x) summary[s] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        int s = symbols[i];
        atomicMax(&summary[s], prices[i]);
        atomicAdd(&summary[listed + s], sizes[i]);
    }
    __syncthreads();
    for (int s = threadIdx.x; s < listed; s += blockDim.x) {
        if (summary[listed + s] == 0) continue;
        atomicMax(&highs[s], summary[s]);
        atomicAdd(&volumes[s], summary[listed + s]);
    }
}

__device__ inline unsigned rotate_left(unsigned word, int bits) { return word << bits | word >> (32 - bits); }

// XORs each 64 bytes of a ledger with its own block of the ChaCha20 key stream.
extern "C" __global__ void chacha_encrypt(uint4* out, const uint4* in, const unsigned* seed, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned start[16], s[16];
#pragma unroll
    for (int k = 0; k < 16; ++k) s[k] = start[k] = k == 12 ? i : seed[k];
    for (int round = 0; round < 10; ++round)
#pragma unroll
        for (int q = 0; q < 8; ++q) {
            int skew = q / 4;
            unsigned &a = s[q % 4], &b = s[4 + (q + skew) % 4];
            unsigned &c = s[8 + (q + 2 * skew) % 4], &d = s[12 + (q + 3 * skew) % 4];
            d = rotate_left(d ^ (a += b), 16);
            b = rotate_left(b ^ (c += d), 12);
            d = rotate_left(d ^ (a += b), 8);
            b = rotate_left(b ^ (c += d), 7);
        }
#pragma unroll
    for (int k = 0; k < 16; ++k) s[k] += start[k];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        uint4 v = in[i * 4 + k];
        out[i * 4 + k] = make_uint4(v.x ^ s[4 * k], v.y ^ s[4 * k + 1], v.z ^ s[4 * k + 2], v.w ^ s[4 * k + 3]);
    }
}
