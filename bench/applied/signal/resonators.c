// Goertzel's recurrence for a bank of frequencies.
// bench: extents = "f n"
// bench: size = "128x20000"
// bench: arrays = "power[f] factor[f] x[n]"
// bench: flops = "3 * volume"
#include "kernel.h"

KERNEL void detect(int tones, int n, real *power, const real *factor, const real *x) {
  for (int f = 0; f < tones; f++) {
    real last = 0, before = 0;
    for (int i = 0; i < n; i++) {
      real now = x[i] + factor[f] * last - before;
      before = last;
      last = now;
    }
    power[f] = last * last + before * before - factor[f] * last * before;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  detect(e[0], e[1], p->array[0], p->array[1], p->array[2]);
}
