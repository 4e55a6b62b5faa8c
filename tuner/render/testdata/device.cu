// Device code sees the constants of the architecture that it is compiled for.
#include "launch_config.h"
#include "other/launch_config.h"

namespace config = launchfit::blur;

__global__ void __launch_bounds__(config::threads) blur(float* out) {
#if __CUDA_ARCH__ == 860
  static_assert(config::block_y == 12, "");
#else
  static_assert(config::block_y == 4, "");
#endif
  __shared__ float tile[config::block_y][config::block_x];
  tile[threadIdx.y][threadIdx.x] = *out;
  __syncthreads();
  *out = tile[0][0];
}

int main() {
  launchfit::Launch l = config::launch(blur, 1920, 1080);
  if (l.status == launchfit::Status::ok) blur<<<l.grid, l.block, l.dynamic_smem>>>(nullptr);
  return acme::gpu::sum::launch(blur, 5u).status == acme::gpu::Status::ok;
}
