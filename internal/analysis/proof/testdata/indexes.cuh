#pragma once

__device__ __forceinline__ int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __forceinline__ int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ __forceinline__ int total_x() { return gridDim.x * blockDim.x; }
__device__ __forceinline__ int total_y() { return gridDim.y * blockDim.y; }

constexpr unsigned all_lanes = 0xFFFFFFFF;
