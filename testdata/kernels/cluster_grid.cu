// From CUDA 13 on, the grid of a launch counts clusters for a kernel with __block_size__.

extern "C" __global__ void __block_size__((64, 1, 1), (4, 1, 1)) in_fours(float* p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] = 1;
}

extern "C" __global__ void __block_size__((32, 2, 1), (1, 2, 1)) stacked(float* p) { p[blockIdx.y] = 1; }

// The grid of this one counts blocks.
extern "C" __global__ void __cluster_dims__(4, 1, 1) in_blocks(float* p) { p[blockIdx.x] = 1; }
