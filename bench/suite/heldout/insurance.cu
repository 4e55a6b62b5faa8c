// Actuarial projection, rating and catastrophe losses.
#include "../common.cuh"

// Discounts the monthly cash flows of each life policy over its own remaining term.
extern "C" __global__ void project_policies(double* reserve, const int* age, const int* months, const double* cover,
                                            const double* premium, const double* mortality, const double* discount,
                                            int n) {
    int i = global_x();
    if (i >= n) return;
    double alive = 1.0, factor = 1.0, value = 0.0;
    for (int m = 0; m < months[i]; ++m) {
        double dying = mortality[age[i] + m / 12], lapsing = m < 24 ? 0.008 : 0.003;
        value += factor * alive * (dying * cover[i] - 0.94 * premium[i]);
        alive *= (1.0 - dying) * (1.0 - lapsing);
        factor *= discount[m];
    }
    reserve[i] = value;
}

// Applies each treaty layer's retention and limit to the events of a simulated year.
extern "C" __global__ void cede_losses(float* ceded, const int* events, const int* event_counts, const float* losses,
                                       const float2* terms, int layers, int years) {
    constexpr int most_events = 40;
    int layer = global_x(), year = global_y();
    if (layer >= layers || year >= years) return;
    float2 term = terms[layer];
    float total = 0.0f;
    for (int e = 0; e < event_counts[year]; ++e)
        total += fminf(fmaxf(losses[events[year * most_events + e] * layers + layer] - term.x, 0.0f), term.y);
    ceded[year * layers + layer] = fminf(total, 12.0f * term.y);
}

__device__ inline float next_uniform(unsigned long long& state) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return ((unsigned)(state >> 41) + 0.5f) / 8388608.0f;
}

// Simulates a year's claims: Poisson arrivals, each with a lognormal size.
extern "C" __global__ void simulate_claims(float* totals, const unsigned long long* seeds, float rate, float mu,
                                           float sigma, int n) {
    int i = global_x();
    if (i >= n) return;
    unsigned long long state = seeds[i];
    float time = 0.0f, total = 0.0f;
    for (int claim = 0; claim < 200; ++claim) {
        time -= logf(next_uniform(state)) / rate;
        if (time > 1.0f) break;
        float radius = sqrtf(-2.0f * logf(next_uniform(state)));
        total += expf(mu + sigma * radius * cospif(2.0f * next_uniform(state)));
    }
    totals[i] = total;
}

// Totals claims by district in shared memory, over a grid-stride loop.
extern "C" __global__ void district_totals(unsigned long long* paid, unsigned* claims, const unsigned short* district,
                                           const unsigned* amount, int districts, int n) {
    extern __shared__ unsigned tallies[];
    for (int t = threadIdx.x; t < 2 * districts; t += blockDim.x) tallies[t] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&tallies[district[i]], amount[i]);
        atomicAdd(&tallies[districts + district[i]], 1u);
    }
    __syncthreads();
    for (int t = threadIdx.x; t < districts; t += blockDim.x) {
        atomicAdd(&paid[t], (unsigned long long)tallies[t]);
        atomicAdd(&claims[t], tallies[districts + t]);
    }
}

// Prices each quote by the formula of its product line.
extern "C" __global__ void rate_quotes(float* price, const unsigned char* product, const float* insured,
                                       const unsigned char* age, const int* postcode, const float* area_factor, int n) {
    int i = global_x();
    if (i >= n) return;
    float sum = insured[i], years = age[i], net;
    switch (product[i]) {
    case 0: net = area_factor[postcode[i]] * (180.0f + 0.004f * sum) * (1.0f + expf(3.7f - years / 6.0f)); break;
    case 1: net = area_factor[postcode[i]] * 0.03f * powf(sum, 0.75f); break;
    case 2: net = sum * (0.0004f + 0.00003f * expf(0.085f * years)); break;
    default: net = 12.0f * log1pf(sum) * (years > 65.0f ? 1.8f : 1.0f);
    }
    price[i] = rintf(112.0f * fmaxf(net, 40.0f)) / 100.0f;
}

// Convolves pairs of loss distributions directly, so the work grows along each row.
extern "C" __global__ void combine_distributions(float* out, const float* first, const float* second, int points,
                                                 int books) {
    int s = global_x(), book = global_y();
    if (s >= points || book >= books) return;
    const float *a = first + book * points, *b = second + book * points;
    float sum = 0.0f;
    for (int k = 0; k <= s; ++k) sum += a[k] * b[s - k];
    out[book * points + s] = sum;
}

// Keeps the twenty worst months of each scenario by insertion into a private list in shared memory.
extern "C" __global__ void worst_months(float* worst, const float* returns, int months, int n) {
    constexpr int kept = 20;
    extern __shared__ float lists[];
    int i = global_x(), step = blockDim.x;
    if (i >= n) return;
    float* list = lists + threadIdx.x;
    for (int k = 0; k < kept; ++k) list[k * step] = 1e30f;
    for (int m = 0; m < months; ++m) {
        float value = returns[m * n + i];
        int k = kept - 1;
        if (value >= list[k * step]) continue;
        for (; k > 0 && list[(k - 1) * step] > value; --k) list[k * step] = list[(k - 1) * step];
        list[k * step] = value;
    }
    for (int k = 0; k < kept; ++k) worst[k * n + i] = list[k * step];
}
