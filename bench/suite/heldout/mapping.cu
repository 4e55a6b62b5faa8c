// Geographic rasters, projections and spatial joins.
#include "../common.cuh"

// Projects longitude and latitude to a transverse Mercator zone in double precision.
extern "C" __global__ void project_to_zone(double2* metres, const double2* degrees, double meridian, int n) {
    constexpr double radian = 0.017453292519943295, e = 0.0818191908426, scale = 0.9996 * 6367449.1458;
    const double series[3] = {8.377318206e-4, 7.608527774e-7, 1.197645503e-9};
    int i = global_x();
    if (i >= n) return;
    double lon = (degrees[i].x - meridian) * radian, s = sin(degrees[i].y * radian);
    double t = sinh(atanh(s) - e * atanh(e * s));
    double xi = atan2(t, cos(lon)), eta = atanh(sin(lon) * rsqrt(1.0 + t * t)), east = eta, north = xi;
    for (int k = 1; k <= 3; ++k) {
        east += series[k - 1] * cos(2 * k * xi) * sinh(2 * k * eta);
        north += series[k - 1] * sin(2 * k * xi) * cosh(2 * k * eta);
    }
    metres[i] = make_double2(500000.0 + scale * east, scale * north);
}

// Tests points against a boundary by counting crossings, staging a block's worth of edges at a time.
extern "C" __global__ void inside_boundary(unsigned char* inside, const float2* points, const float4* edges,
                                           int edge_count, int n) {
    extern __shared__ float4 staged[];
    int i = global_x(), crossings = 0;
    float2 p = points[min(i, n - 1)];
    for (int first = 0; first < edge_count; first += blockDim.x) {
        int count = min((int)blockDim.x, edge_count - first);
        if (threadIdx.x < count) staged[threadIdx.x] = edges[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < count; ++k) {
            float4 e = staged[k];
            bool left = (e.z - e.x) * (p.y - e.y) > (p.x - e.x) * (e.w - e.y);
            crossings += (e.y > p.y) != (e.w > p.y) && left == (e.w > e.y);
        }
        __syncthreads();
    }
    if (i < n) inside[i] = crossings & 1;
}

// Codes the steepest way down from each cell of a 16-bit elevation model.
extern "C" __global__ void drainage_direction(unsigned char* direction, const short* elevation, int width, int height) {
    const int dx[8] = {1, 1, 0, -1, -1, -1, 0, 1}, dy[8] = {0, 1, 1, 1, 0, -1, -1, -1};
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int here = elevation[y * width + x], steepest = 0, code = 0;
    for (int k = 0; k < 8; ++k) {
        int drop = (here - elevation[(y + dy[k]) * width + x + dx[k]]) * (k % 2 ? 70 : 99);
        if (drop > steepest) steepest = drop, code = 1 << k;
    }
    direction[y * width + x] = code;
}

// Sums a quartic kernel around each site and colours the density from a palette.
extern "C" __global__ void density_overlay(uchar4* pixels, const uchar4* palette, const float4* sites, int site_count,
                                           float bandwidth, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = (x + 0.5f) / width, v = (y + 0.5f) / height, inverse = 1.0f / (bandwidth * bandwidth), sum = 0.0f;
    for (int s = 0; s < site_count; ++s) {
        float4 site = sites[s];
        float closeness = 1.0f - ((u - site.x) * (u - site.x) + (v - site.y) * (v - site.y)) * inverse;
        if (closeness > 0.0f) sum += site.z * closeness * closeness;
    }
    pixels[y * width + x] = palette[min((int)(60.0f * sum), 255)];
}

// Keeps the highest vegetation index of each pixel over the dates on which it was clear.
extern "C" __global__ void greenest_composite(float* greenest, const unsigned short* red,
                                              const unsigned short* infrared, const unsigned char* cloud, int dates,
                                              int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float best = -1.0f;
    for (int d = 0; d < dates; ++d) {
        int i = (d * height + y) * width + x;
        if (cloud[i] > 60) continue;
        float r = red[i], n = infrared[i];
        best = fmaxf(best, (n - r) / (n + r));
    }
    greenest[y * width + x] = best;
}

// Replaces each land-cover class with the commonest in a 5x5 window, counting in a local array.
extern "C" __global__ void majority_class(unsigned char* out, const unsigned char* classes, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int votes[16] = {}, winner = 0, most = 0;
    for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -2; dx <= 2; ++dx) ++votes[pixel_at(classes, x + dx, y + dy, width, height) & 15];
    for (int c = 0; c < 16; ++c)
        if (votes[c] > most) most = votes[c], winner = c;
    out[y * width + x] = winner;
}

// Reorders a hyperspectral scene from bands by line to bands by pixel, with strided writes.
extern "C" __global__ void interleave_bands(float* spectra, const short* lines, const float* gains, int samples,
                                            int bands, int rows) {
    int x = global_x(), band = global_y(), row = global_z();
    if (x >= samples || band >= bands || row >= rows) return;
    spectra[(row * samples + x) * bands + band] = gains[band] * lines[(row * bands + band) * samples + x];
}
