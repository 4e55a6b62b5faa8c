// Perception, estimation and planning for mobile robots and arms.
#include "../common.cuh"

// Chains the seven joints of an arm and writes the Jacobian of its tip.
extern "C" __global__ void arm_jacobian(float* jacobian, const float* angles, const float4* links, int n) {
    constexpr int joints = 7;
    int i = global_x();
    if (i >= n) return;
    float frame[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, tip[3] = {}, axis[joints][3], origin[joints][3];
#pragma unroll
    for (int j = 0; j < joints; ++j) {
        float4 link = links[j];  // length, offset, sine of the twist, home angle
        float s, c, twist_c = sqrtf(1.0f - link.z * link.z);
        sincosf(angles[j * n + i] + link.w, &s, &c);
        for (int r = 0; r < 3; ++r) {
            axis[j][r] = frame[r][2];
            origin[j][r] = tip[r];
            float along = c * frame[r][0] + s * frame[r][1], across = c * frame[r][1] - s * frame[r][0];
            tip[r] += link.x * along + link.y * axis[j][r];
            frame[r][0] = along;
            frame[r][1] = twist_c * across + link.z * axis[j][r];
            frame[r][2] = twist_c * axis[j][r] - link.z * across;
        }
    }
#pragma unroll
    for (int j = 0; j < joints; ++j)
        for (int r = 0; r < 3; ++r) {
            int a = (r + 1) % 3, b = (r + 2) % 3;
            jacobian[(j * 6 + r) * n + i] = axis[j][a] * (tip[b] - origin[j][b]) - axis[j][b] * (tip[a] - origin[j][a]);
            jacobian[(j * 6 + r + 3) * n + i] = axis[j][r];
        }
}

// Scores each pose hypothesis by looking a laser scan up in a distance map.
extern "C" __global__ void weigh_poses(float* weight, const float3* poses, const float2* scan, const float* clearance,
                                       int beams, int size, int n) {
    int i = global_x();
    if (i >= n) return;
    float3 pose = poses[i];
    float s, c, total = 0.0f;
    sincospif(2.0f * pose.z, &s, &c);
    for (int b = 0; b < beams; ++b) {
        int x = (int)(pose.x * size + c * scan[b].x - s * scan[b].y);
        int y = (int)(pose.y * size + s * scan[b].x + c * scan[b].y);
        float d = pixel_at(clearance, x, y, size, size);
        total += __logf(0.05f + 0.95f * __expf(-2.0f * d * d));
    }
    weight[i] = total;
}

// Turns a 16-bit depth image into a cloud of points, marking those out of range.
extern "C" __global__ void depth_to_cloud(float4* points, const unsigned short* depth, float inverse_focal, int width,
                                          int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    float z = 0.001f * depth[y * width + x];
    float4 point = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    if (z > 0.3f && z < 5.0f)
        point = make_float4((x - 0.5f * width) * z * inverse_focal, (y - 0.5f * height) * z * inverse_focal, z, 1.0f);
    points[y * width + x] = point;
}

// Accumulates the 27 sums of a point-to-plane alignment, reducing by shuffles and shared memory.
extern "C" __global__ void alignment_sums(double* sums, const float4* source, const float4* target,
                                          const float4* normals, int n) {
    __shared__ float by_warp[32][27];
    float sum[27] = {};
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        float4 p = source[i], q = target[i], m = normals[i];
        float row[7] = {p.y * m.z - p.z * m.y, p.z * m.x - p.x * m.z, p.x * m.y - p.y * m.x, m.x, m.y, m.z,
                        (q.x - p.x) * m.x + (q.y - p.y) * m.y + (q.z - p.z) * m.z};
        int k = 0;
#pragma unroll
        for (int a = 0; a < 6; ++a)
#pragma unroll
            for (int b = a; b < 7; ++b) sum[k++] += row[a] * row[b];
    }
#pragma unroll
    for (int k = 0; k < 27; ++k) {
        for (int offset = 16; offset > 0; offset /= 2) sum[k] += __shfl_down_sync(0xffffffffu, sum[k], offset);
        if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32][k] = sum[k];
    }
    __syncthreads();
    if (threadIdx.x >= 27) return;
    double total = 0.0;
    for (int w = 0; w < blockDim.x / 32; ++w) total += by_warp[w][threadIdx.x];
    atomicAdd(&sums[threadIdx.x], total);
}

// Propagates each track's 6x6 covariance in double precision, all in registers.
extern "C" __global__ void predict_covariance(double* __restrict__ out, const double* __restrict__ covariance,
                                              const double* __restrict__ transition, double noise, int n) {
    int i = global_x();
    if (i >= n) return;
    double p[6][6];
    for (int k = 0; k < 36; ++k) p[k / 6][k % 6] = covariance[k * n + i];
#pragma unroll
    for (int r = 0; r < 6; ++r) {
        double row[6] = {};
        for (int c = 0; c < 6; ++c)
            for (int k = 0; k < 6; ++k) row[c] += transition[r * 6 + k] * p[k][c];
        for (int c = 0; c < 6; ++c) {
            double sum = r == c ? noise : 0.0;
            for (int k = 0; k < 6; ++k) sum += row[k] * transition[c * 6 + k];
            out[(r * 6 + c) * n + i] = sum;
        }
    }
}

// Raises the cost of each cell by its distance to the nearest obstacle in a window.
extern "C" __global__ void inflate_costmap(unsigned char* cost, const unsigned char* occupancy, int radius, int width,
                                           int height) {
    int x = global_x(), y = global_y();
    if (x >= width || y >= height) return;
    int nearest = radius * radius + 1;
    for (int j = max(y - radius, 0); j <= min(y + radius, height - 1); ++j)
        for (int i = max(x - radius, 0); i <= min(x + radius, width - 1); ++i)
            if (occupancy[j * width + i] > 252) nearest = min(nearest, (i - x) * (i - x) + (j - y) * (j - y));
    cost[y * width + x] = nearest > radius * radius ? 0 : (int)(254.0f * expf(-0.4f * sqrtf((float)nearest)));
}

// Drops lidar points into ground pillars, keeping a count and the greatest height.
extern "C" __global__ void fill_pillars(unsigned* counts, int* tallest, const float4* points, float cell, int size,
                                        int n) {
    int i = global_x();
    if (i >= n) return;
    float4 p = points[i];
    int x = (int)floorf(p.x / cell) + size / 2, y = (int)floorf(p.y / cell) + size / 2;
    if (x < 0 || y < 0 || x >= size || y >= size) return;
    atomicAdd(&counts[y * size + x], 1u);
    atomicMax(&tallest[y * size + x], (int)(p.z * 1000.0f));
}

// Drives a bicycle model through each sampled control sequence and totals its cost.
extern "C" __global__ void roll_out_controls(float* cost, const float2* controls, const float2* obstacles, float dt,
                                             int horizon, int n) {
    int i = global_x();
    if (i >= n) return;
    float x = 0.0f, y = 0.0f, heading = 0.7f, speed = 4.0f, total = 0.0f;
    for (int t = 0; t < horizon; ++t) {
        float2 u = controls[t * n + i];
        speed += 4.0f * u.x * dt;
        heading += speed * tanf(u.y) / 2.7f * dt;
        x += speed * cosf(heading) * dt;
        y += speed * sinf(heading) * dt;
        for (int k = 0; k < 12; ++k) {
            float dx = x - obstacles[k].x, dy = y - obstacles[k].y;
            total += fmaxf(2.0f - dx * dx - dy * dy, 0.0f);
        }
        total += 0.1f * (u.x * u.x + u.y * u.y);
    }
    cost[i] = total + hypotf(x - 15.0f, y - 15.0f);
}
