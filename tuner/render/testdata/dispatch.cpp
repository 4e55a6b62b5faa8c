// The host's side of launch_config.h. A machine with no GPU cannot load code, so the few runtime
// calls that the header makes are answered here.
#include <cstddef>

#define CUDART_VERSION 12090
enum cudaError_t { cudaSuccess, cudaErrorNoKernelImageForDevice };
enum { cudaFuncAttributeMaxDynamicSharedMemorySize, cudaDevAttrMultiProcessorCount };
struct cudaFuncAttributes {
  int ptxVersion, maxThreadsPerBlock;
  std::size_t sharedSizeBytes;
};

static cudaFuncAttributes loaded;
static int current_device, questions;

inline cudaError_t cudaGetDevice(int* device) { return *device = current_device, cudaSuccess; }
inline cudaError_t cudaFuncSetAttribute(const void*, int, int) { return cudaSuccess; }
inline cudaError_t cudaDeviceGetAttribute(int* value, int, int) { return *value = 8, cudaSuccess; }
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void*, int, std::size_t) {
  return *blocks = 3, cudaSuccess;
}
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  ++questions;
  *attributes = loaded;
  return loaded.ptxVersion ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

#include "launch_config.h"

#include "expect.h"

static void kernel(float*) {}

static launchfit::Launch on_next_gpu(cudaFuncAttributes code) {
  ++current_device;
  loaded = code;
  return launchfit::blur::launch(kernel, 1920, 1080);
}

int main() {
  using launchfit::Status;
  EXPECT(on_next_gpu({53, 1024, 0}).block.y == 4);
  EXPECT(on_next_gpu({86, 1024, 0}).block.y == 12);
  for (int i = 0; i < 100; ++i) launchfit::blur::launch(kernel, 64, 64);
  EXPECT(questions == 2);
  EXPECT(launchfit::sum::launch(kernel, 1 << 30).grid.x == 24);
  EXPECT(on_next_gpu({86, 256, 0}).status == Status::stale);
  EXPECT(on_next_gpu({86, 1024, 48000}).status == Status::stale);
  EXPECT(on_next_gpu({90, 1024, 0}).status == Status::no_entry);
  EXPECT(on_next_gpu({0, 0, 0}).status == Status::no_entry);
  std::puts("passed");
}
