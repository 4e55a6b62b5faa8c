#include <cstdio>
#include <vector>

#include "launch_config.h"

// The block size is a constant here, chosen for the architecture that is being compiled.
__global__ void saxpy(float a, const float* x, float* y, int count) {
  const int i = blockIdx.x * launchfit::saxpy::block_x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

int main() {
  const int count = 1000000;
  const launchfit::Launch l = launchfit::saxpy::launch(saxpy, count);
  if (l.status != launchfit::Status::ok) {
    std::fprintf(stderr, "saxpy: %s\n", launchfit::describe(l.status));
    return 1;
  }

  std::vector<float> values(2 * count, 1.0f);
  float* x = nullptr;
  cudaMalloc(&x, values.size() * sizeof(float));
  cudaMemcpy(x, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  saxpy<<<l.grid, l.block>>>(2.0f, x, x + count, count);
  cudaMemcpy(values.data(), x, values.size() * sizeof(float), cudaMemcpyDeviceToHost);

  const bool ok = cudaGetLastError() == cudaSuccess && values.back() == 3.0f;
  std::printf("%u blocks of %u threads: %s\n", l.grid.x, l.block.x, ok ? "correct" : "failed");
  return !ok;
}
