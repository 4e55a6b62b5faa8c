// Launches kernels in many ways, and prints a launch list with what the runtime answered to each.
#include <cstdio>

#include "zoo.cu"
#ifdef CLUSTERS
#include "clusters.cu"
#endif

static float* memory;

static void probe(const char* name, const void* kernel, dim3 grid, dim3 block, unsigned cluster = 0, bool opt_in = false) {
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster, 1, 1};
  cudaLaunchConfig_t config = {grid, block, 0, nullptr, &attribute, cluster ? 1u : 0u};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, opt_in);
  double zero = 0;
  void* args[] = {&memory, &zero, &zero};
  cudaError_t error = cudaLaunchKernelExC(&config, kernel, args);
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  std::printf("%s,%u,%u,%u,%u,%u,%d,%s\n", name, grid.x, grid.y, block.x, block.y, cluster, opt_in, cudaGetErrorName(error));
}

#define PROBE(kernel, ...) probe(#kernel, (const void*)kernel, __VA_ARGS__)

int main() {
  cudaMalloc(&memory, 1 << 20);
  cudaMemset(memory, 0, 1 << 20);
  std::puts("kernel,grid_x,grid_y,block_x,block_y,cluster_x,cluster_opt_in,result");
  for (dim3 block : {dim3(1), dim3(64, 2), dim3(128), dim3(129), dim3(16, 16), dim3(257), dim3(896), dim3(897), dim3(1025)}) {
    PROBE(bounded, 2, block);
    PROBE(heavy, 2, block);
#ifdef CLUSTERS
    PROBE(fixed, 2, block);
    PROBE(capped, 2, block);
    PROBE(paired, 3, block);
#endif
  }
#ifdef CLUSTERS
  for (unsigned cluster : {0, 1, 2, 3, 4, 8, 9, 16, 17})
    for (dim3 grid : {dim3(17 * 16 * 9), dim3(5, 2)})
      for (bool opt_in : {false, true}) {
        PROBE(light, grid, 32, cluster, opt_in);
        PROBE(paired, grid, 32, cluster, opt_in);
        PROBE(clustered, grid, 32, cluster, opt_in);
        PROBE(capped, grid, 32, cluster, opt_in);
        PROBE(fixed, grid, dim3(64, 2), cluster, opt_in);
      }
#endif
}
