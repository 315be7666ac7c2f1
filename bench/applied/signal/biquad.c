// A second-order section on each of several interleaved channels.
// bench: extents = "n c"
// bench: size = "50000x32"
// bench: arrays = "y[n][c] x[n][c]"
// bench: flops = "9 * volume"
#include "kernel.h"

KERNEL void biquad(int n, int channels, real b0, real b1, real *y, const real *x) {
  for (int c = 0; c < channels; c++) {
    real z1 = 0, z2 = 0;
    for (int i = 0; i < n; i++) {
      real in = x[i * channels + c], out = b0 * in + z1;
      z1 = b1 * in + (real)0.5 * out + z2;
      z2 = b0 * in - (real)0.25 * out;
      y[i * channels + c] = out;
    }
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  biquad(e[0], e[1], p->alpha, p->beta, p->array[0], p->array[1]);
}
