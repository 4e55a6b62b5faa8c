// A stand-in for the CUDA runtime, which prints each launch as a line of JSON.
//
// It shares with NVIDIA's what identifies that one's functions in a stripped file: each starts by asking for the
// runtime's state, and each function of the API passes on its own name.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

namespace {

struct Configuration {
  dim3 grid, block;
  size_t smem;
  cudaStream_t stream;
};

struct Kernel {
  const void *stub;
  const char *symbol;
};

struct State {
  Kernel kernels[512];
  int kernel_count;
  Configuration pushed[8];
  int depth;
  const char *api;
};

__attribute__((noipa)) State *get_state() {
  static State *state = (State *)calloc(1, sizeof(State));
  return state;
}

__attribute__((noipa)) cudaError_t enter(State *state, const char *api) {
  state->api = api;
  return cudaSuccess;
}

// A kernel's handle is the address of its entry in the table.
__attribute__((noipa)) Kernel *find(State *state, const void *stub_or_handle) {
  for (Kernel *k = state->kernels; k < state->kernels + state->kernel_count; k++) {
    if (k->stub == stub_or_handle || k == stub_or_handle) return k;
  }
  abort();
}

__attribute__((noipa)) cudaError_t print(Kernel *kernel, Configuration c, dim3 cluster, bool cooperative) {
  printf("{\"Symbol\": \"%s\", \"Grid\": [%u, %u, %u], \"Block\": [%u, %u, %u], \"DynamicSmem\": %zu, "
         "\"Cluster\": [%u, %u, %u], \"Cooperative\": %s}\n",
         kernel->symbol, c.grid.x, c.grid.y, c.grid.z, c.block.x, c.block.y, c.block.z, c.smem,
         cluster.x, cluster.y, cluster.z, cooperative ? "true" : "false");
  return cudaSuccess;
}

constexpr dim3 no_cluster(0, 0, 0);

} // namespace

extern "C" {

void **__cudaRegisterFatBinary(void *) { return (void **)get_state(); }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
char __cudaInitModule(void **) { return 1; }

void __cudaRegisterFunction(void **, const char *stub, char *, const char *symbol, int, uint3 *, uint3 *, dim3 *,
                            dim3 *, int *) {
  State *state = get_state();
  state->kernels[state->kernel_count++] = {stub, symbol};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t smem, cudaStream_t stream) {
  State *state = get_state();
  state->pushed[state->depth++] = {grid, block, smem, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *smem, void *stream) {
  State *state = get_state();
  Configuration c = state->pushed[--state->depth];
  *grid = c.grid;
  *block = c.block;
  *smem = c.smem;
  *(cudaStream_t *)stream = c.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *stub) {
  *handle = (cudaKernel_t)find(get_state(), stub);
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t handle, dim3 grid, dim3 block, void **, size_t smem, cudaStream_t s) {
  return print(find(get_state(), handle), {grid, block, smem, s}, no_cluster, false);
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **, size_t smem, cudaStream_t s) {
  State *state = get_state();
  enter(state, __func__);
  return print(find(state, stub), {grid, block, smem, s}, no_cluster, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **, size_t smem, cudaStream_t s) {
  State *state = get_state();
  enter(state, __func__);
  return print(find(state, stub), {grid, block, smem, s}, no_cluster, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub, void **) {
  State *state = get_state();
  enter(state, __func__);
  dim3 cluster = no_cluster;
  bool cooperative = false;
  for (const cudaLaunchAttribute *a = config->attrs; a < config->attrs + config->numAttrs; a++) {
    if (a->id == cudaLaunchAttributeCooperative) cooperative = a->val.cooperative;
    if (a->id == cudaLaunchAttributeClusterDimension) {
      cluster = dim3(a->val.clusterDim.x, a->val.clusterDim.y, a->val.clusterDim.z);
    }
  }
  Configuration c = {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream};
  return print(find(state, stub), c, cluster, cooperative);
}

cudaError_t cudaDeviceSynchronize() { return enter(get_state(), __func__); }
cudaError_t cudaGetLastError() { return enter(get_state(), __func__); }

cudaError_t cudaMalloc(void **pointer, size_t) {
  *pointer = nullptr;
  return enter(get_state(), __func__);
}

// The device's memory holds the number 72 throughout.
cudaError_t cudaMemcpy(void *to, const void *, size_t size, cudaMemcpyKind kind) {
  enter(get_state(), __func__);
  for (size_t i = 0; kind == cudaMemcpyDeviceToHost && i < size / sizeof(int); i++) ((int *)to)[i] = 72;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
  enter(get_state(), __func__);
  *value = 768;
  return cudaSuccess;
}

// A program with a default stream per thread calls these.
#define PER_THREAD(name) cudaError_t name##_ptsz() __attribute__((alias(#name)));
PER_THREAD(__cudaLaunchKernel)
PER_THREAD(cudaLaunchKernel)
PER_THREAD(cudaLaunchCooperativeKernel)
PER_THREAD(cudaLaunchKernelExC)
cudaError_t cudaMemcpy_ptds() __attribute__((alias("cudaMemcpy")));

// These stand for the rest of the API.
#define ONE(name) cudaError_t name() { return enter(get_state(), __func__); }
#define FOUR(name) ONE(name##A) ONE(name##B) ONE(name##C) ONE(name##D)
#define SIXTEEN(name) FOUR(name##A) FOUR(name##B) FOUR(name##C) FOUR(name##D)
SIXTEEN(cudaOtherA) SIXTEEN(cudaOtherB) SIXTEEN(cudaOtherC) SIXTEEN(cudaOtherD)
}
