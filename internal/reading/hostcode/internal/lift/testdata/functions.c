// Computes what host code computes before a launch. With PRINT, it is a program that prints the results.
//
// It avoids what is allowed to be unknown: carry, less and greater after an x86-64 add, which is how Clang ends
// some loops, and less and greater after a ccmp that may set only Z.
#include <stdint.h>

typedef struct { unsigned x, y, z; } dim3;
typedef struct { dim3 grid, block; uint64_t shared; void *stream; } config;

#define FUNCTION __attribute__((noinline)) static

FUNCTION uint64_t mix(uint64_t a, uint64_t b) { return (a << 7 | a >> 57) * 0x9e3779b97f4a7c15 + b; }

FUNCTION uint64_t push(dim3 grid, dim3 block, uint64_t shared) {
  uint64_t h = mix(mix(grid.x, grid.y), grid.z);
  return mix(mix(mix(mix(h, block.x), block.y), block.z), shared);
}

FUNCTION void construct(dim3 *d, unsigned x, unsigned y, unsigned z) {
  d->x = x;
  d->y = y;
  d->z = z;
}

FUNCTION uint64_t launch_ex(const config *c) { return push(c->grid, c->block, c->shared + (c->stream != 0)); }

FUNCTION uint64_t on_stack(int a, int b, int c, int d, int e, int f, int g, dim3 grid, dim3 block, short s) {
  return push(grid, block, a + b + c + d + e + f + g + s);
}

FUNCTION uint64_t packed(int a, int b) {
  dim3 block = {32, 8, 1};
  dim3 grid = {(a + block.x - 1) / block.x, (b + block.y - 1) / block.y, 1};
  return push(grid, block, block.x * block.y * sizeof(float));
}

FUNCTION uint64_t constructed(int a, int b) {
  config c = {0};
  construct(&c.grid, a, b, 1);
  construct(&c.block, 16, 16, 1);
  config d = {{a, a, a}, {128, 2, 1}, 4096, 0};
  config e = {{1, 1, 1}, {~0u, 0xff00, 0x1ffff}, b, &c};
  return launch_ex(&c) + launch_ex(&d) + launch_ex(&e) + on_stack(1, 2, 3, a, 5, b, 7, c.block, d.block, -3);
}

FUNCTION uint64_t chosen(int a, int b) {
  dim3 block = {a < 256 ? a : 256, b > 4 ? 4 : 1, (unsigned)a >= (unsigned)b};
  dim3 grid = {a & 1 ? 64 : 128, a == 0 ? -1 : 0, (unsigned)b < 100 ? 32 : 33};
  return push(grid, block, a < 0 ? -a : a) + (a > 3 && b == 3 ? push(block, grid, 0) : 5);
}

FUNCTION uint64_t divided(int a, int b) {
  int64_t wide = a * (int64_t)100003;
  unsigned u = a;
  dim3 grid = {a / (b | 1), u % (b | 1), a / 7 + u / 48 + a % 16};
  dim3 block = {wide / (b | 1), (uint64_t)wide % (b | 1), wide / 1000 + (uint64_t)wide / 96};
  return push(grid, block, (uint8_t)a / (uint8_t)(b | 1));
}

FUNCTION uint64_t shifted(int a, int b) {
  struct { unsigned low : 5; int middle : 11; unsigned high : 16; } bits = {a, b, a + b};
  volatile signed char small = a;
  volatile unsigned short half = b;
  dim3 block = {1u << (b & 15), a >> (b & 31), (unsigned)a >> 3 & 63};
  dim3 grid = {bits.low + small, bits.middle * half, bits.high & ~a};
  return push(grid, block, (uint64_t)a << (b & 63));
}

FUNCTION uint64_t looped(int a, int b) {
  static const dim3 blocks[] = {{32, 32, 1}, {64, 4, 2}, {8, 8, 8}, {1024, 1, 1}};
  uint64_t h = 0;
  unsigned threads = 32;
  while (threads < (unsigned)a && threads < 1024) threads *= 2;
  for (volatile int i = b & 3; i >= 0; i--) h = mix(h, push(blocks[3 - i], blocks[i], threads));
  return h;
}

FUNCTION uint64_t switched(int a, int b) {
  static uint64_t (*volatile const indirect)(int, int) = packed;
  switch (a & 7) {
    case 0: return mix(b, 1) + 3;
    case 1: return indirect(b, a);
    case 2: return chosen(b, a) * 5;
    case 3: return b * 9;
    case 4: return looped(b, 2) ^ 1;
    case 5: return shifted(b, 3) - 1;
    case 6: return b - 77;
    default: return 512;
  }
}

uint64_t all(int a, int b) {
  uint64_t h = mix(packed(a, b), constructed(a, b));
  h = mix(mix(h, chosen(a, b)), divided(a, b));
  return mix(mix(mix(h, shifted(a, b)), looped(a, b)), switched(a, b));
}

#ifdef PRINT
#include <stdio.h>

int main(void) {
  const int values[] = {0, 1, 2, 3, 4, 5, 6, 255, 1000, -7, -100000};
  for (int i = 0; i < 11; i++) {
    for (int j = i % 3; j < 11; j += 3) printf("%d %d %lu\n", values[i], values[j], all(values[i], values[j]));
  }
}
#else
// Compilers call these even without a C library.
void *memcpy(void *to, const void *from, unsigned long n) {
  while (n--) ((volatile char *)to)[n] = ((const char *)from)[n];
  return to;
}

void *memset(void *to, int c, unsigned long n) {
  while (n--) ((volatile char *)to)[n] = c;
  return to;
}
#endif
