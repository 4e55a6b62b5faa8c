// Ray casting, textures and scene reconstruction.
#include "../common.cuh"

__device__ inline float3 minus(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ inline float3 times(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
__device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline float3 unit(float3 a) { return times(a, rsqrtf(dot(a, a))); }
__device__ inline float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Follows each pixel's ray between mirrored spheres until it escapes or has bounced six times.
extern "C" __global__ void mirror_spheres(float* out, const float4* spheres, int count, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float3 origin = make_float3(0.0f, 0.0f, -2.5f);
    float3 ray = unit(make_float3(x - 0.5f * width, y - 0.5f * height, 1.2f * height));
    float light = 1.0f;
    for (int bounce = 0; bounce < 6; ++bounce) {
        float nearest = 1e30f;
        int hit = -1;
        for (int k = 0; k < count; ++k) {
            float4 s = spheres[k];
            float3 to = minus(make_float3(s.x, s.y, s.z), origin);
            float radius = 0.18f + 0.08f * s.w, along = dot(to, ray);
            float inside = along * along - dot(to, to) + radius * radius;
            if (inside <= 0.0f) continue;
            float t = along - sqrtf(inside);
            if (t > 1e-3f && t < nearest) nearest = t, hit = k;
        }
        if (hit < 0) break;
        float4 s = spheres[hit];
        origin = minus(origin, times(ray, -nearest));
        float3 normal = unit(minus(origin, make_float3(s.x, s.y, s.z)));
        ray = minus(ray, times(normal, 2.0f * dot(ray, normal)));
        light *= 0.8f;
    }
    out[y * width + x] = light * (0.6f + 0.4f * ray.y);
}

// Composites the voxels along each ray through a cube of bytes, stopping once the pixel is opaque.
extern "C" __global__ void volume_cast(float* out, const unsigned char* volume, const float2* transfer, int side,
                                       int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = (x - 0.5f * width) / height, v = (y - 0.5f * height) / height;
    float3 ray = unit(make_float3(0.5f + 0.87f * u, v, 0.87f - 0.5f * u));
    float3 origin = make_float3(-0.3f * side, 0.5f * side, -0.9f * side);
    float colour = 0.0f, clear = 1.0f;
    for (float t = 0.9f * side; t < 2.3f * side && clear > 0.02f; t += 1.5f) {
        int i = floorf(origin.x + t * ray.x), j = floorf(origin.y + t * ray.y), k = floorf(origin.z + t * ray.z);
        if (i < 0 || j < 0 || k < 0 || i >= side || j >= side || k >= side) continue;
        float2 sample = transfer[volume[(k * side + j) * side + i]];
        float opacity = 0.08f * sample.y;
        colour += clear * opacity * sample.x;
        clear *= 1.0f - opacity;
    }
    out[y * width + x] = colour;
}

// A pass of jump flooding: each pixel keeps the nearest of the seeds known at nine pixels a jump apart.
extern "C" __global__ void jump_flood(short2* out, const short2* in, int jump, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    short2 best = make_short2(-1, -1);
    int least = 1 << 30;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) {
            int u = x + i * jump, v = y + j * jump;
            if (u < 0 || v < 0 || u >= width || v >= height) continue;
            short2 seed = in[v * width + u];
            int distance = (seed.x - x) * (seed.x - x) + (seed.y - y) * (seed.y - y);
            if (seed.x >= 0 && distance < least) least = distance, best = seed;
        }
    out[y * width + x] = best;
}

__device__ inline float lattice_slope(int i, int j, float s, float t) {
    unsigned h = i * 374761393u + j * 668265263u;
    h = (h ^ h >> 13) * 1274126177u;
    return (h >> 31 ? s : -s) + (h >> 30 & 1 ? t : -t);
}

// A texture of several octaves of gradient noise, computed with no loads.
extern "C" __global__ void fractal_noise(float* out, float frequency, int octaves, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = x * frequency, v = y * frequency, gain = 0.5f, sum = 0.0f;
    for (int octave = 0; octave < octaves; ++octave, u *= 2, v *= 2, gain /= 2) {
        int i = u, j = v;
        float s = u - i, t = v - j, a = s * s * (3 - 2 * s), b = t * t * (3 - 2 * t);
        float upper = (1 - a) * lattice_slope(i, j, s, t) + a * lattice_slope(i + 1, j, s - 1, t);
        float lower = (1 - a) * lattice_slope(i, j + 1, s, t - 1) + a * lattice_slope(i + 1, j + 1, s - 1, t - 1);
        sum += gain * ((1 - b) * upper + b * lower);
    }
    out[y * width + x] = sum;
}

// Fuses a depth image into a volume of signed distances and weights, skipping voxels that are hidden or out of view.
extern "C" __global__ void fuse_depth(float2* volume, const float* depths, float cell, int width, int height, int nx,
                                      int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float range = 0.4f + z * cell, zoom = 0.8f * width * cell / range;
    int u = rintf((x - nx / 2) * zoom) + width / 2, v = rintf((y - ny / 2) * zoom) + height / 2;
    if (u < 0 || v < 0 || u >= width || v >= height) return;
    float distance = (depths[v * width + u] - range) / (5 * cell);
    if (distance < -1.0f) return;
    int at = (z * ny + y) * nx + x;
    float2 old = volume[at];
    volume[at] = make_float2((old.x * old.y + fminf(distance, 1.0f)) / (old.y + 1), fminf(old.y + 1, 64.0f));
}

// The range of each beam of a laser scanner, tested against every triangle of a small scene.
extern "C" __global__ void lidar_ranges(float* out, const float3* beams, const float3* corners, int triangles, int n) {
    int i = global_x();
    if (i >= n) return;
    float3 ray = unit(beams[i]);
    float nearest = 100.0f;
    for (int k = 0; k < triangles; ++k) {
        float3 a = corners[3 * k], ab = minus(corners[3 * k + 1], a), ac = minus(corners[3 * k + 2], a);
        float3 p = cross(ray, ac);
        float determinant = dot(ab, p);
        if (fabsf(determinant) < 1e-6f) continue;
        float scale = -1.0f / determinant, u = dot(a, p) * scale;
        if (u < 0.0f || u > 1.0f) continue;
        float3 q = cross(a, ab);
        float v = dot(ray, q) * scale, t = dot(ac, q) * scale;
        if (v >= 0.0f && u + v <= 1.0f && t > 0.0f) nearest = fminf(nearest, t);
    }
    out[i] = nearest;
}
