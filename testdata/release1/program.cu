// A program written against the first release's headers. It must compile and pass with those
// headers, and with the ones that every later release generates from the same files.
#include <cstdio>

#include "launch_config.h"
#include "launch_config_sm90.h"

namespace fit = acme::launch;
namespace h100 = acme::launch::sm90;

static_assert(h100::scale::block_x == 992 && h100::scale::block_y == 1 && h100::scale::block_z == 1, "the measured winner");
static_assert(h100::number::threads == 128, "the one block that bench did not reject");
static_assert(h100::clear::block_x == h100::look_up::block_x, "same_block_as");
static_assert(h100::invert_pairs::tile_x == 64 && h100::invert_pairs::tile_y == 2 && h100::invert_pairs::tile_z == 1, "tile");
static_assert(h100::invert_pairs::dynamic_smem == 256 && !h100::invert_pairs::smem_opt_in, "dynamic_smem");
static_assert(fit::sm53::transpose::max_threads == 256 && fit::sm87::transpose::blocks_per_sm == 6, "limits");
static_assert(h100::without_a_rule::suggested_block <= h100::without_a_rule::max_threads, "a kernel without a rule");

#ifdef __CUDACC__
__global__ void uses_constants(float* out) {
  __shared__ float tile[fit::invert_pairs::block_y][fit::invert_pairs::block_x];
  tile[threadIdx.y][threadIdx.x] = fit::scale::threads;
  __syncthreads();
  *out = tile[0][0];
}

// It is compiled and never run, since it needs a GPU.
void launch_on_any_gpu(float* out) {
  const fit::Launch l = fit::invert_pairs::launch(uses_constants, 1920, 1080);
  if (l.status == fit::Status::ok) uses_constants<<<l.grid, l.block, l.dynamic_smem>>>(out);
}
#endif

int main() {
  const fit::Launch pairs = h100::invert_pairs::launch(1920, 1081);
  const fit::Launch strided = h100::accumulate::launch(500000, /*sm_count=*/132);
  const fit::Status statuses[] = {fit::Status::no_entry, fit::Status::stale};
  const bool passed = pairs.status == fit::Status::ok && pairs.grid.x == 30 && pairs.grid.y == 541 &&
                      pairs.block.y == 2 && pairs.dynamic_smem == 256 && strided.grid.x == 528 &&
                      h100::scale::launch(0).status == fit::Status::empty &&
                      h100::transpose::launch(1, 1 << 30).status == fit::Status::too_large &&
                      fit::describe(statuses[0]) != fit::describe(statuses[1]);
  std::puts(passed ? "passed" : "failed");
  return passed ? 0 : 1;
}
