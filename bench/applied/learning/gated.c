// A gated layer: two products of one input, multiplied together.
// bench: extents = "m n k"
// bench: size = "256x512x256"
// bench: arrays = "out[m][n] x[m][k] gate[n][k] up[n][k]"
// bench: flops = "4 * volume"
#include "kernel.h"

KERNEL void gated(int m, int n, int k, real *out, const real *x, const real *gate, const real *up) {
  for (int t = 0; t < m; t++)
    for (int o = 0; o < n; o++) {
      real g = 0, u = 0;
      for (int i = 0; i < k; i++) {
        g += x[t * k + i] * gate[o * k + i];
        u += x[t * k + i] * up[o * k + i];
      }
      out[t * n + o] = g > 0 ? g * u : 0;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  gated(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3]);
}
