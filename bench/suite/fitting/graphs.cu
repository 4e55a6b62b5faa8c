// Graphs, meshes and sorting.
#include "../common.cuh"

// A level of breadth-first search: vertices on the frontier flag their unvisited neighbours.
extern "C" __global__ void frontier_expand(unsigned char* next, const int* levels, const int* degrees,
                                           const int* edges, int level, int pitch, int n) {
    int v = global_x();
    if (v >= n || levels[v] != level) return;
    int degree = degrees[v];
    for (int e = 0; e < degree; ++e) {
        int other = edges[v * pitch + e];
        if (levels[other] > level) next[other] = 1;
    }
}

// Scores each edge by the dot product of its two ends' embeddings.
extern "C" __global__ void edge_scores(float* out, const int2* edges, const float4* embeddings, int quads, int n) {
    int i = global_x();
    if (i >= n) return;
    int2 edge = edges[i];
    float sum = 0.0f;
    for (int k = 0; k < quads; ++k) {
        float4 a = embeddings[edge.x * quads + k], b = embeddings[edge.y * quads + k];
        sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    out[i] = 1.0f / (1.0f + expf(-sum));
}

// One pivot of the Floyd-Warshall algorithm, in place. The pivot's own row and column never change.
extern "C" __global__ void floyd_relax(int* distances, int* via, int pivot, int n) {
    int j = global_x(), i = global_y();
    if (i >= n || j >= n) return;
    int detour = distances[i * n + pivot] + distances[pivot * n + j];
    if (detour < distances[i * n + j]) {
        distances[i * n + j] = detour;
        via[i * n + j] = pivot;
    }
}

// The unit normal and area of each triangle of an indexed mesh.
extern "C" __global__ void face_normals(float4* out, const int* corners, const float3* vertices, int n) {
    int i = global_x();
    if (i >= n) return;
    float3 a = vertices[corners[3 * i]], b = vertices[corners[3 * i + 1]], c = vertices[corners[3 * i + 2]];
    float ux = b.x - a.x, uy = b.y - a.y, uz = b.z - a.z, vx = c.x - a.x, vy = c.y - a.y, vz = c.z - a.z;
    float x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
    float length = sqrtf(x * x + y * y + z * z), scale = 1.0f / fmaxf(length, 1e-20f);
    out[i] = make_float4(x * scale, y * scale, z * scale, 0.5f * length);
}

// One compare-and-swap pass of a bitonic sort of keys and their values.
extern "C" __global__ void bitonic_pass(float* keys, int* values, int distance, int run, int n) {
    int i = global_x(), other = i ^ distance;
    if (other <= i || other >= n) return;
    float a = keys[i], b = keys[other];
    if ((a > b) != ((i & run) == 0)) return;
    keys[i] = b;
    keys[other] = a;
    int value = values[i];
    values[i] = values[other];
    values[other] = value;
}
