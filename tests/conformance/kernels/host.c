// bench.py's baseline: what some of the kernels compute, written as one would for a CPU.
#include <stddef.h>
#include <stdint.h>

void saxpy(const float *x, float *y, float a, uint32_t n) {
  for (size_t i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

// Square matrices. The loop order walks memory in sequence.
void matmul(const float *a, const float *b, float *c, uint32_t n) {
  for (size_t row = 0; row < n; row++) {
    for (size_t column = 0; column < n; column++) c[row * n + column] = 0;
    for (size_t i = 0; i < n; i++) {
      float factor = a[row * n + i];
      for (size_t column = 0; column < n; column++) c[row * n + column] += factor * b[i * n + column];
    }
  }
}

void reduce(const uint32_t *in, uint32_t *sums, uint32_t n) {
  for (size_t group = 0; group < n / 2048; group++) {
    uint32_t sum = 0;
    for (size_t i = 0; i < 2048; i++) sum += in[group * 2048 + i];
    sums[group] = sum;
  }
}

void mandelbrot(uint32_t *out, float left, float top, float step, uint32_t limit, uint32_t size) {
  for (uint32_t row = 0; row < size; row++)
    for (uint32_t column = 0; column < size; column++) {
      float cx = left + step * column, cy = top + step * row, x = 0, y = 0;
      uint32_t n = 0;
      for (; n < limit && x * x + y * y <= 4; n++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      out[row * size + column] = n;
    }
}

void murmur_hash(const uint32_t *keys, uint32_t *out, uint32_t rounds, uint32_t n) {
  for (uint32_t i = 0; i < n; i++) {
    uint32_t key = keys[i], h = i;
    for (uint32_t round = 0; round < rounds; round++) {
      h ^= __builtin_rotateleft32((key + round) * 0xcc9e2d51, 15) * 0x1b873593;
      h = __builtin_rotateleft32(h, 13) * 5 + 0xe6546b64;
    }
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    out[i] = h ^ h >> 16;
  }
}

// matrix.cl's product, of 64 x k by k x 32, in f32.
void gemm(const float *a, const float *b, float *c, uint32_t k) {
  for (size_t row = 0; row < 64; row++)
    for (size_t i = 0; i < k; i++) {
      float factor = a[row * k + i];
      for (size_t column = 0; column < 32; column++) c[row * 32 + column] += factor * b[i * 32 + column];
    }
}
