// Answers launches with the toolkit's own calculator, for comparison with the model.
// Each line of input is one launch, and each line of output its blocks per SM, or -1 for an
// architecture that the toolkit does not know. With a count as argument, it instead evaluates
// that many launches and prints the nanoseconds for one.
#include <cuda_occupancy.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <vector>

struct Case {
  cudaOccDeviceProp device;
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  int threads;
  size_t dynamic_smem;
};

static bool read(Case* c) {
  cudaOccDeviceProp& d = c->device;
  d.maxThreadsPerBlock = c->kernel.maxThreadsPerBlock = 1024;
  d.warpSize = 32;
  d.numSms = 1;
  bool opt_in;
  std::cin >> d.computeMajor >> d.computeMinor >> d.maxThreadsPerMultiprocessor >> d.regsPerBlock >>
      d.regsPerMultiprocessor >> d.sharedMemPerBlock >> d.sharedMemPerMultiprocessor >> d.sharedMemPerBlockOptin >>
      d.reservedSharedMemPerBlock >> c->kernel.numRegs >> c->kernel.sharedSizeBytes >> c->kernel.numBlockBarriers >>
      c->threads >> c->dynamic_smem >> opt_in >> c->state.carveoutConfig;
  c->kernel.shmemLimitConfig = opt_in ? FUNC_SHMEM_LIMIT_OPTIN : FUNC_SHMEM_LIMIT_DEFAULT;
  c->kernel.maxDynamicSharedSizeBytes = c->dynamic_smem;
  return bool(std::cin);
}

static int blocks_per_sm(const Case& c) {
  cudaOccResult result;
  cudaOccError status =
      cudaOccMaxActiveBlocksPerMultiprocessor(&result, &c.device, &c.kernel, &c.state, c.threads, c.dynamic_smem);
  return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

int main(int argc, char** argv) {
  std::vector<Case> cases;
  for (Case c; read(&c);) cases.push_back(c);
  if (argc < 2) {
    for (const Case& c : cases) std::cout << blocks_per_sm(c) << '\n';
    return 0;
  }
  const long count = std::atol(argv[1]);
  volatile int sink = 0;
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0, next = 0; i < count; ++i) {
    sink = blocks_per_sm(cases[next]);
    if (++next == long(cases.size())) next = 0;
  }
  std::cout << std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count << '\n';
  return sink < -1;
}
