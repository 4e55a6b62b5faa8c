// Launches through the runtime's API.

KERNEL(exact, plain_api)
CASE plain_api(int n) {
  void *arguments[] = {&n};
  cudaLaunchKernel((const void *)exact::plain_api, dim3(3, 2), dim3(16, 4), arguments, 256, 0);
}

KERNEL(exact, template_api)
CASE template_api(int n) {
  void *arguments[] = {&n};
  cudaLaunchKernel(exact::template_api, 5, (n & 1 ? 416 : 96), arguments);
}

KERNEL(exact, cooperative)
CASE cooperative(int n) {
  void *arguments[] = {&n};
  cudaLaunchCooperativeKernel((void *)exact::cooperative, dim3(20), dim3(32, 3), arguments, 128);
}

KERNEL(exact, extended)
CASE extended(int n) {
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(6, 2);
  config.blockDim = dim3(48, 2);
  config.dynamicSmemBytes = 2048;
  cudaLaunchKernelEx(&config, exact::extended, n);
}

KERNEL(exact, with_attributes)
CASE with_attributes(int n) {
  cudaLaunchAttribute attributes[2];
  attributes[0].id = cudaLaunchAttributeCooperative;
  attributes[0].val.cooperative = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim.x = 4;
  attributes[1].val.clusterDim.y = 2;
  attributes[1].val.clusterDim.z = 1;
  cudaLaunchConfig_t config = {dim3(8, 4), dim3(144), 0, 0, attributes, 2};
  void *arguments[] = {&n};
  cudaLaunchKernelExC(&config, (const void *)exact::with_attributes, arguments);
}

// An attribute beyond numAttrs, or with the value zero, does not count.
KERNEL(exact, unused_attributes)
CASE unused_attributes(int n) {
  cudaLaunchAttribute attributes[2];
  attributes[0].id = cudaLaunchAttributeCooperative;
  attributes[0].val.cooperative = 0;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {16, 1, 1};
  cudaLaunchConfig_t config = {dim3(8), dim3(152), 0, 0, attributes, 1};
  cudaLaunchKernelEx(&config, exact::unused_attributes, n);
}

KERNEL(block, run_time_cluster)
CASE run_time_cluster(int n) {
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {unsigned(n + 1), 1, 1};
  cudaLaunchConfig_t config = {dim3(840), dim3(168), 0, 0, &attribute, 1};
  cudaLaunchKernelEx(&config, block::run_time_cluster, n);
}

KERNEL(loose, changed_config)
CASE changed_config(int n) {
  cudaLaunchConfig_t config = {dim3(1), dim3(2048), 0, 0, nullptr, 0};
  set_x(&config.blockDim, n + 1);
  cudaLaunchKernelEx(&config, loose::changed_config, n);
}

void launch_with_api(int n) {
  plain_api(n);
  template_api(n);
  cooperative(n);
  extended(n);
  with_attributes(n);
  unused_attributes(n);
  run_time_cluster(n);
  changed_config(n);
}
