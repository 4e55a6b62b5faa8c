// Work that a game engine does for each frame or asset.
#include "../common.cuh"

struct Instance {
    float x, y, z, radius;
    int mesh, material, layers, level;
};

// Sets each instance's level of detail from 1 to 5, or 0 if its bounding sphere is outside the view.
extern "C" __global__ void cull_instances(Instance* instances, const float4* planes, int layers, int n) {
    int i = global_x();
    if (i >= n) return;
    Instance s = instances[i];
    bool visible = s.layers & layers;
    for (int p = 0; p < 6; ++p)
        visible &= planes[p].x * s.x + planes[p].y * s.y + planes[p].z * s.z + planes[p].w > -fabsf(s.radius);
    instances[i].level = visible ? 1 + min((int)(3.0f * sqrtf(s.x * s.x + s.y * s.y + s.z * s.z)), 4) : 0;
}

struct Transform {
    float m[4][4];
};

// Multiplies each node's 4x4 transform by its parent's.
extern "C" __global__ void compose_transforms(Transform* world, const Transform* local, const Transform* parents,
                                              const int* parent_of, int n) {
    int i = global_x();
    if (i >= n) return;
    Transform a = parents[parent_of[i]], b = local[i], product = {};
    for (int r = 0; r < 4; ++r)
        for (int c = 0; c < 4; ++c)
            for (int k = 0; k < 4; ++k) product.m[r][c] += a.m[r][k] * b.m[k][c];
    world[i] = product;
}

// A Verlet step of a cloth whose points are tied by springs to their eight neighbours; w is the inverse mass.
extern "C" __global__ void cloth_step(float4* next, const float4* now, const float4* before, float rest,
                                      float stiffness, int columns, int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    float4 p = now[y * columns + x], old = before[y * columns + x];
    float fx = 0.0f, fy = -1e-3f, fz = 0.0f;
    for (int j = -1; j <= 1; ++j)
        for (int i = -1; i <= 1; ++i) {
            if ((!i && !j) || x + i < 0 || x + i >= columns || y + j < 0 || y + j >= rows) continue;
            float4 q = now[(y + j) * columns + x + i];
            float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z, length = i && j ? 1.41421356f * rest : rest;
            float pull = stiffness * (1.0f - length * rsqrtf(dx * dx + dy * dy + dz * dz + 1e-12f));
            fx += pull * dx, fy += pull * dy, fz += pull * dz;
        }
    next[y * columns + x] =
        make_float4(2 * p.x - old.x + fx * p.w, 2 * p.y - old.y + fy * p.w, 2 * p.z - old.z + fz * p.w, p.w);
}

// Screen-space ambient occlusion from 16 depth samples on a disc that turns from pixel to pixel.
extern "C" __global__ void ambient_occlusion(unsigned char* out, const float* depths, const float2* disc, float radius,
                                             int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float depth = depths[y * width + x], hidden = 0.0f, s, c;
    __sincosf(0.3927f * (y % 4 * 4 + x % 4), &s, &c);
    for (int k = 0; k < 16; ++k) {
        int dx = radius * (c * disc[k].x - s * disc[k].y), dy = radius * (s * disc[k].x + c * disc[k].y);
        float gap = depth - pixel_at(depths, x + dx, y + dy, width, height);
        if (gap > 0.01f) hidden += __saturatef(1.0f - gap);
    }
    out[y * width + x] = 255.0f * (1.0f - hidden / 16);
}

// Marches from each point of a height map towards the sun until the ray is blocked or clears the highest ground.
extern "C" __global__ void sun_shadows(unsigned char* lit, const float* heights, float dx, float dy, float rise,
                                       float ceiling, int width, int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float u = x, v = y, z = heights[y * width + x] + 0.05f;
    bool clear = true;
    while (clear && z < ceiling) {
        u += dx, v += dy, z += rise;
        if (u < 0.0f || v < 0.0f || u >= width || v >= height) break;
        clear = heights[(int)v * width + (int)u] <= z;
    }
    lit[y * width + x] = clear ? 255 : 0;
}

// Fills a voxel grid with the escape times of a quaternion Julia set.
extern "C" __global__ void julia_voxels(unsigned char* out, int limit, int nx, int ny, int nz) {
    int x = global_x(), y = global_y(), z = global_z();
    if (x >= nx || y >= ny || z >= nz) return;
    float a = 2.6f * x / nx - 1.3f, b = 2.6f * y / ny - 1.3f, c = 2.6f * z / nz - 1.3f, d = 0.0f;
    int steps = 0;
    for (; steps < limit && a * a + b * b + c * c + d * d < 4.0f; ++steps) {
        float twice = 2.0f * a;
        a = a * a - b * b - c * c - d * d - 0.2f;
        b = twice * b + 0.4f;
        c = twice * c + 0.2f;
        d = twice * d + 0.1f;
    }
    out[(z * ny + y) * nx + x] = steps;
}

// Compresses each 4x4 patch of a grey texture to two end points and sixteen 3-bit steps between them.
extern "C" __global__ void compress_patches(unsigned long long* out, const unsigned char* texture, int columns,
                                            int rows) {
    int x = global_x(), y = global_y();
    if (x >= columns || y >= rows) return;
    int texels[16], low = 255, high = 0;
    for (int k = 0; k < 16; ++k) {
        texels[k] = texture[(4 * y + k / 4) * 4 * columns + 4 * x + k % 4];
        low = min(low, texels[k]);
        high = max(high, texels[k]);
    }
    float scale = 7.0f / max(high - low, 1);
    unsigned long long packed = high | low << 8;
    for (int k = 0; k < 16; ++k) packed |= (unsigned long long)(int)((texels[k] - low) * scale + 0.5f) << (16 + 3 * k);
    out[y * columns + x] = packed;
}
