// An image pipeline whose launches come from launchfit: sharpen, remove noise, add up.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "launch_config.h"

__host__ __device__ inline int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

struct Image {
  int* pixels;
  int width, height;

  __host__ __device__ int at(int x, int y) const { return pixels[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)]; }
};

__host__ __device__ inline int sharpened(Image in, int x, int y) {
  return clamp(5 * in.at(x, y) - in.at(x - 1, y) - in.at(x + 1, y) - in.at(x, y - 1) - in.at(x, y + 1), 0, 255);
}

// Correct at any 2-D block.
__global__ void sharpen(Image in, int* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < in.width && y < in.height) out[y * in.width + x] = sharpened(in, x, y);
}

constexpr int kRadius = 4, kSide = 2 * kRadius + 1, kWindow = kSide * kSide;

// Correct only at 32x32. Its window wants more than the 32 registers that 1,024 threads may have on
// a Jetson Nano, so without the launch bounds the build fails, and says so.
__global__ void __launch_bounds__(1024) median_tiles(Image in, int* out) {
  __shared__ int tile[32 + 2 * kRadius][32 + 2 * kRadius];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int ty = threadIdx.y; ty < 32 + 2 * kRadius; ty += 32)
    for (int tx = threadIdx.x; tx < 32 + 2 * kRadius; tx += 32) tile[ty][tx] = in.at(left + tx - kRadius, top + ty - kRadius);
  __syncthreads();

  int window[kWindow];
#pragma unroll
  for (int i = 0; i < kWindow; ++i) window[i] = tile[threadIdx.y + i / kSide][threadIdx.x + i % kSide];
#pragma unroll
  for (int i = 0; i <= kWindow / 2; ++i) {
#pragma unroll
    for (int j = i + 1; j < kWindow; ++j) {
      const int low = min(window[i], window[j]);
      window[j] = max(window[i], window[j]);
      window[i] = low;
    }
  }
  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x < in.width && y < in.height) out[y * in.width + x] = window[kWindow / 2];
}

// Correct at any power of two and any grid, given a slot of dynamic shared memory for each thread.
__global__ void sum(const int* values, int count, unsigned long long* total) {
  extern __shared__ unsigned long long partial[];
  unsigned long long own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += values[i];
  partial[threadIdx.x] = own;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

static void require(bool ok, const char* what) {
  if (ok) return;
  std::fprintf(stderr, "pipeline: %s\n", what);
  std::exit(1);
}

static void require(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

static launchfit::Launch checked(const char* name, launchfit::Launch l) {
  require(l.status == launchfit::Status::ok, launchfit::describe(l.status));
  std::printf("%s: %ux%u blocks of %ux%u threads\n", name, l.grid.x, l.grid.y, l.block.x, l.block.y);
  return l;
}

static unsigned long long sum_on_cpu(Image in) {
  std::vector<int> pixels(in.width * in.height);
  for (int i = 0; i < in.width * in.height; ++i) pixels[i] = sharpened(in, i % in.width, i / in.width);
  const Image sharp = {pixels.data(), in.width, in.height};
  unsigned long long total = 0;
  for (int i = 0; i < in.width * in.height; ++i) {
    int window[kWindow];
    for (int j = 0; j < kWindow; ++j) window[j] = sharp.at(i % in.width + j % kSide - kRadius, i / in.width + j / kSide - kRadius);
    std::nth_element(window, window + kWindow / 2, window + kWindow);
    total += window[kWindow / 2];
  }
  return total;
}

int main() {
  const int width = 1000, height = 750, count = width * height;
  std::vector<int> pixels(count);
  for (int& pixel : pixels) pixel = std::rand() % 256;

  int *a, *b;
  unsigned long long *total, result;
  require(cudaMalloc(&a, count * sizeof(int)));
  require(cudaMalloc(&b, count * sizeof(int)));
  require(cudaMalloc(&total, sizeof result));
  require(cudaMemcpy(a, pixels.data(), count * sizeof(int), cudaMemcpyHostToDevice));
  require(cudaMemset(total, 0, sizeof result));

  launchfit::Launch l = checked("sharpen", launchfit::sharpen::launch(sharpen, width, height));
  sharpen<<<l.grid, l.block, l.dynamic_smem>>>(Image{a, width, height}, b);
  l = checked("median_tiles", launchfit::median_tiles::launch(median_tiles, width, height));
  median_tiles<<<l.grid, l.block, l.dynamic_smem>>>(Image{b, width, height}, a);
  l = checked("sum", launchfit::sum::launch(sum, count));
  sum<<<l.grid, l.block, l.dynamic_smem>>>(a, count, total);

  require(cudaGetLastError());
  require(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  require(result == sum_on_cpu(Image{pixels.data(), width, height}), "the GPU's result differs from the CPU's");
  std::puts("the GPU's result equals the CPU's");
}
