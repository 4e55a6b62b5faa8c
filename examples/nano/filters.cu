// Four kernels of an image pipeline. filters.o is this file compiled, and build.log is nvcc's output for it.

// Correct at any 1-D block.
__global__ void gain(float* pixels, float factor, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) pixels[i] *= factor;
}

// Correct at any 2-D block, given a tile with a one-pixel border in dynamic shared memory.
__global__ void blur(const float* in, float* out, int width, int height) {
  extern __shared__ float tile[];
  const int pitch = blockDim.x + 2;
  const int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y;
  for (int ty = threadIdx.y; ty < blockDim.y + 2; ty += blockDim.y)
    for (int tx = threadIdx.x; tx < pitch; tx += blockDim.x)
      tile[ty * pitch + tx] = in[min(max(top + ty - 1, 0), height - 1) * width + min(max(left + tx - 1, 0), width - 1)];
  __syncthreads();
  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = 0; dy < 3; ++dy)
    for (int dx = 0; dx < 3; ++dx) sum += tile[(threadIdx.y + dy) * pitch + threadIdx.x + dx];
  out[y * width + x] = sum / 9;
}

// Correct at any 2-D block. Its window lives in registers, too many for 1,024 threads on a Nano.
__global__ void median(const float* in, float* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float window[49];
#pragma unroll
  for (int i = 0; i < 49; ++i)
    window[i] = in[min(max(y + i / 7 - 3, 0), height - 1) * width + min(max(x + i % 7 - 3, 0), width - 1)];
#pragma unroll
  for (int i = 0; i <= 24; ++i) {
#pragma unroll
    for (int j = i + 1; j < 49; ++j) {
      const float low = fminf(window[i], window[j]);
      window[j] = fmaxf(window[i], window[j]);
      window[i] = low;
    }
  }
  out[y * width + x] = window[24];
}

// Correct only at 32x32.
__global__ void transpose(const float* in, float* out, int width, int height) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

// Runs the four on an image in device memory, with blocks that suit a desktop GPU. The result is in scratch.
void process(float* image, float* scratch, int width, int height) {
  const int count = width * height;
  gain<<<(count + 1023) / 1024, 1024>>>(image, 1.5f, count);

  const dim3 block(32, 32), grid((width + 31) / 32, (height + 31) / 32);
  blur<<<grid, block, 34 * 34 * sizeof(float)>>>(image, scratch, width, height);
  median<<<grid, block>>>(scratch, image, width, height);
  transpose<<<grid, block>>>(image, scratch, width, height);
}
