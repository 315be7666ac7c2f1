// A long filter on 16-bit samples, with a 32-bit sum.
// bench: extents = "n t"
// bench: steady = "t"
// bench: size = "50000x256"
// bench: arrays = "y[n]:int16 x[n+t]:int16 h[t]:int16"
// bench: flops = "2 * volume"
#include "kernel.h"
#include <stdint.h>

KERNEL void fir(int n, int taps, int16_t *y, const int16_t *x, const int16_t *h) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int j = 0; j < taps; j++)
      sum += h[j] * x[i + j];
    y[i] = sum >> 15;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  fir(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
