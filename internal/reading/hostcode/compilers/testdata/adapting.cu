// Launches that test a limit of the GPU first. Each kernel is named for what its largest launch has tested.
__global__ void clamped_threads() {}
__global__ void branched_threads() {}
__global__ void clamped_smem() {}
__global__ void generation_nothing() {}
__global__ void device_block_nothing() {}

void clamp() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, clamped_threads);
  clamped_threads<<<1, (attributes.maxThreadsPerBlock < 1024 ? attributes.maxThreadsPerBlock : 1024)>>>();
}

void branch() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, branched_threads);
  if (attributes.maxThreadsPerBlock >= 1024) branched_threads<<<1, 1024>>>();
}

void clamp_smem() {
  int bytes;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlock, 0);
  if (bytes >= 65536) clamped_smem<<<1, 1024, 65536>>>();
}

// Neither of these tests keeps a Jetson Nano from the launch.
void test_others() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  if (properties.major >= 3) generation_nothing<<<1, 1024>>>();
  if (properties.maxThreadsPerBlock >= 1024) device_block_nothing<<<1, 1024>>>();
}
