// The per-architecture headers, with no CUDA header in sight.
#include "launch_config_sm53.h"
#include "launch_config_sm86.h"
#include "launch_config.h"
#include "other/launch_config.h"

#include "expect.h"

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned a = 1, unsigned b = 1, unsigned c = 1) : x(a), y(b), z(c) {}
};

using launchfit::Status;
namespace nano = launchfit::sm53;

static_assert(nano::blur::block_x == 32 && nano::blur::threads == 128 && nano::blur::max_threads == 128, "");
static_assert(nano::class_::block_x == 64 && nano::a_b::block_x == 64, "");
static_assert(acme::gpu::sm53::blur::dynamic_smem == 816, "");

int main() {
  const launchfit::Launch l = nano::blur::launch(1920, 1081);
  const dim3 grid = l.grid, block(l.block);
  EXPECT(l.status == Status::ok && grid.x == 60 && grid.y == 271 && grid.z == 1 && block.y == 4 && l.dynamic_smem == 816);
  EXPECT(nano::blur::launch(0, 5).status == Status::empty);
  EXPECT(nano::blur::launch(5, -1).status == Status::empty);
  EXPECT(nano::blur::launch(5, 4 * 65535).status == Status::ok);
  EXPECT(nano::blur::launch(5, 4 * 65535 + 1).status == Status::too_large);
  EXPECT(nano::blur::launch(~0ull, 1).status == Status::too_large);
  EXPECT(nano::halo::launch(100, 14).grid.x == 8 && nano::halo::launch(100, 14).grid.y == 1);
  EXPECT(nano::sum::launch(1000, 2).grid.x == 4);
  EXPECT(nano::sum::launch(~0ull, 2).grid.x == 16);
  EXPECT(launchfit::describe(Status::stale)[0] != '\0');
  std::puts("passed");
}
