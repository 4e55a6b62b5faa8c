enum class Status {
  ok,         // Launch it.
  empty,      // There is nothing to do, and CUDA would refuse a grid with no blocks.
  too_large,  // The problem needs more blocks than a grid may have.
  no_entry,   // No configuration was generated for the code that this GPU loaded.
  stale       // The kernel has changed, and no longer takes the generated configuration.
};

inline const char* describe(Status status) {
  switch (status) {
    case Status::ok: return "ok";
    case Status::empty: return "the problem is empty";
    case Status::too_large: return "the problem needs more blocks than a grid may have";
    case Status::no_entry: return "no launch configuration fits the loaded code; run launchfit tune for this GPU";
    case Status::stale: return "the kernel no longer takes its launch configuration; run launchfit tune again";
  }
  return "unknown status";
}

// Converts to dim3, without this header needing CUDA's.
struct Dim {
  unsigned x, y, z;

  template <typename T, typename = typename ::std::enable_if<::std::is_same<const T, const ::dim3>::value>::type>
  operator T() const { return T(x, y, z); }
};

// The arguments of <<<grid, block, dynamic_smem>>>. Unless status is ok, the grid is empty.
struct Launch {
  Status status;
  Dim grid;
  Dim block;
  unsigned dynamic_smem;
};

// The length of one axis of a problem, from any integer type. A negative length is empty.
struct Size {
  unsigned long long value;

  template <typename T>
  constexpr Size(T n) : value(n > T() ? static_cast<unsigned long long>(n) : 0) {}
};

namespace detail {

struct Plan {
  Dim block, tile, cluster;
  unsigned dynamic_smem;
  bool smem_opt_in;
  int blocks_per_sm;
  bool grid_counts_clusters;  // As for a kernel with __block_size__. Other grids count blocks.
};

inline Launch refuse(const Plan& plan, Status status) {
  return Launch{status, Dim{0, 0, 0}, plan.block, plan.dynamic_smem};
}

inline unsigned long long divide_up(unsigned long long n, unsigned d) { return (n - 1) / d + 1; }

// A block for every tile of the problem. A capacity cuts the grid down to that many blocks,
// for a kernel that loops over the rest.
inline Launch grid_for(const Plan& plan, Size x, Size y, Size z, unsigned long long capacity = 0) {
  if (x.value == 0 || y.value == 0 || z.value == 0) return refuse(plan, Status::empty);

  const unsigned long long size[] = {x.value, y.value, z.value};
  const unsigned tile[] = {plan.tile.x, plan.tile.y, plan.tile.z};
  const unsigned cluster[] = {plan.cluster.x, plan.cluster.y, plan.cluster.z};
  const unsigned limit[] = {2147483647, 65535, 65535};
  unsigned long long room = capacity / (cluster[0] * cluster[1] * cluster[2]);
  unsigned grid[3];
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned long long most = limit[axis] / cluster[axis];
    unsigned long long clusters = divide_up(divide_up(size[axis], tile[axis]), cluster[axis]);
    if (capacity > 0) {
      if (clusters > most) clusters = most;
      if (clusters > room) clusters = room > 0 ? room : 1;
      room /= clusters;
    } else if (clusters > most) {
      return refuse(plan, Status::too_large);
    }
    grid[axis] = static_cast<unsigned>(clusters) * (plan.grid_counts_clusters ? 1 : cluster[axis]);
  }
  return Launch{Status::ok, Dim{grid[0], grid[1], grid[2]}, plan.block, plan.dynamic_smem};
}

inline Launch resident_grid_for(const Plan& plan, Size x, Size y, Size z, int sm_count) {
  const Size sms = sm_count > 1 ? sm_count : 1;
  return grid_for(plan, x, y, z, sms.value * Size(plan.blocks_per_sm).value);
}

}  // namespace detail
