namespace detail {

// Gives the plan for code that was compiled with __CUDA_ARCH__ == 10 * arch, if there is one.
typedef bool (*PlanFor)(int arch, Plan* plan);

// A plan, checked against the code that one GPU has loaded for one kernel.
struct Fit {
  const void* kernel;
  PlanFor plan_for;
  int device;
  Status status;
  Plan plan;
  int sm_count;
};

inline bool opt_in(const Fit& fit) {
  return !fit.plan.smem_opt_in ||
         cudaFuncSetAttribute(fit.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              static_cast<int>(fit.plan.dynamic_smem)) == cudaSuccess;
}

inline Status examine(Fit* fit, bool resident) {
  // ptxVersion is the __CUDA_ARCH__ of the loaded code, which may be older than the GPU.
  cudaFuncAttributes code;
  if (cudaFuncGetAttributes(&code, fit->kernel) != cudaSuccess) return Status::no_entry;
  if (!fit->plan_for(code.ptxVersion, &fit->plan)) return Status::no_entry;

  Plan& plan = fit->plan;
  const int threads = static_cast<int>(plan.block.x * plan.block.y * plan.block.z);
  if (threads > code.maxThreadsPerBlock || !opt_in(*fit)) return Status::stale;
  if (!plan.smem_opt_in && code.sharedSizeBytes + plan.dynamic_smem > 48 * 1024) return Status::stale;
  if (!resident) return Status::ok;

  // Power modes hide SMs, and the loaded code may hold fewer blocks than the code that was tuned.
  const bool counted =
      cudaDeviceGetAttribute(&fit->sm_count, cudaDevAttrMultiProcessorCount, fit->device) == cudaSuccess &&
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&plan.blocks_per_sm, fit->kernel, threads,
                                                    plan.dynamic_smem) == cudaSuccess;
  return counted && plan.blocks_per_sm > 0 ? Status::ok : Status::stale;
}

// Each thread examines a kernel once for each GPU, and then only looks the answer up.
inline Fit fit_of(const void* kernel, PlanFor plan_for, bool resident) {
  static thread_local ::std::vector<Fit> known;
  Fit fit = {kernel, plan_for, 0, Status::no_entry, Plan(), 0};
  if (cudaGetDevice(&fit.device) != cudaSuccess) return fit;
  for (const Fit& other : known) {
    // The opt-in is repeated because cudaDeviceReset, or another rule, may have undone it.
    if (other.kernel == kernel && other.plan_for == plan_for && other.device == fit.device && opt_in(other)) return other;
  }
  fit.status = examine(&fit, resident);
  if (fit.status == Status::ok) known.push_back(fit);
  return fit;
}

template <typename Kernel>
Launch launch(Kernel* kernel, PlanFor plan_for, bool resident, Size x, Size y, Size z) {
  const Fit fit = fit_of(reinterpret_cast<const void*>(kernel), plan_for, resident);
  if (fit.status != Status::ok) return refuse(fit.plan, fit.status);
  return resident ? resident_grid_for(fit.plan, x, y, z, fit.sm_count) : grid_for(fit.plan, x, y, z);
}

}  // namespace detail
