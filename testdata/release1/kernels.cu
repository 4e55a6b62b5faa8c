// Kernels for the files that the first release wrote. Between them, their rules use every key.

__global__ void scale(float* out, const float* in, float gain, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = gain * in[i];
}

__global__ void look_up(unsigned char* out, const unsigned char* in, const unsigned char* table, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[in[i] % 16];
}

__global__ void accumulate(double* sums, const double* terms, double weight, unsigned long long n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sums[i] += weight * terms[i];
  }
}

// It is right only with 128 threads, so bench rejects every other block.
__global__ void number(int* out, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) out[i] = threadIdx.x;
}

__global__ void invert_pairs(float* image, int width, int height) {
  extern __shared__ float staged[];
  const int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x + 1 >= width || y >= height) return;
  volatile float* own = staged + threadIdx.y * blockDim.x + threadIdx.x;
  *own = image[y * width + x];
  image[y * width + x] = 1 - image[y * width + x + 1];
  image[y * width + x + 1] = 1 - *own;
}

__global__ void __launch_bounds__(256) transpose(float* out, const float* in, int n) {
  __shared__ float tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

namespace img {
template <typename T>
__global__ void clear(T* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = T();
}
template __global__ void clear(float*, int);
template __global__ void clear(short*, int);
}  // namespace img

__global__ void without_a_rule(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}
