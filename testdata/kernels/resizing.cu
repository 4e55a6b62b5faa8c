// Kernels for the tests of what tune, check and init make of a proof.
// Each comment says at which launches its kernel is correct.
#include <cub/block/block_reduce.cuh>

// Any block.
extern "C" __global__ void guarded(float* out, const float* in, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[y * w + x] = in[y * w + x] + 1;
}

// Any block that divides the image.
extern "C" __global__ void unguarded(float* out, const float* in, int w) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * w + x] = in[y * w + x] - 1;
}

// Any block and any grid.
extern "C" __global__ void grid_stride(float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] *= 2;
}

// Any block, with a block for each row.
extern "C" __global__ void block_per_row(float* out, int w) {
  for (int x = threadIdx.x; x < w; x += blockDim.x) out[blockIdx.x * w + x] += 3;
}

// A block's threads are transposed, so the grid must be computed from the transposed block.
extern "C" __global__ void transposed(float* out, int w, int h) {
  int column = blockIdx.x * blockDim.y + threadIdx.y;
  int row = blockIdx.y * blockDim.x + threadIdx.x;
  if (column < w && row < h) out[row * w + column] += 1;
}

// Rows of 32 threads only, since threadIdx.x stands for the lane.
extern "C" __global__ void tid_as_lane(float* out, const float* in, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int at = min(y, h - 1) * w + min(x, w - 1);
  float left = __shfl_up_sync(~0u, in[at], 1);
  if (threadIdx.x == 0) left = in[max(at - 1, 0)];
  if (x < w && y < h) out[at] = in[at] - left;
}

// 32 threads only, for which CUB's storage is sized.
extern "C" __global__ void cub_for_32(float* sums, const float* weights, const float* in, int tiles) {
  using Reduce = cub::BlockReduce<float, 32>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float table[64];
  for (int i = threadIdx.x; i < 64; i += blockDim.x) table[i] = weights[i];
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    __syncthreads();
    float value = in[tile * 32 + threadIdx.x];
    float sum = Reduce(storage).Sum(table[int(value) & 63]);
    if (threadIdx.x == 0) sums[tile] = sum;
  }
}

// It needs more registers than 1,024 threads can have on a Nano.
__device__ __forceinline__ float hungry(const float* in, int n) {
  float sums[48] = {};
  for (int i = 0; i < n; i++) {
#pragma unroll
    for (int k = 0; k < 48; k++) sums[k] = sums[k] * in[i] + k;
  }
  float product = 1;
#pragma unroll
  for (int k = 0; k < 48; k++) product *= sums[k];
  return product;
}

// Any block.
extern "C" __global__ void hungry_free(float* out, const float* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = hungry(in + i, n - i);
}

// 1,024 threads only.
extern "C" __global__ void hungry_fixed(float* out, const float* in, int n) {
  int i = blockIdx.x * 1024 + threadIdx.x;
  if (i < n) out[i] = hungry(in + i, n - i);
}
