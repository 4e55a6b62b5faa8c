// Index helpers shared by the suite's kernels.
#pragma once

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline int global_z() { return blockIdx.z * blockDim.z + threadIdx.z; }

// The index in [0, size) nearest to i.
__device__ inline int clamp_index(int i, int size) { return min(max(i, 0), size - 1); }

// A pixel of a row-major image whose edges repeat outwards.
template <typename T>
__device__ inline T pixel_at(const T* image, int x, int y, int width, int height) {
    return image[clamp_index(y, height) * width + clamp_index(x, width)];
}
