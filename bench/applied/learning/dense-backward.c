// The three gradients of a dense layer, in one nest.
// bench: extents = "b i o"
// bench: size = "128x784x256"
// bench: arrays = "dx[b][i] dw[o][i] db[o] dy[b][o] x[b][i] w[o][i]"
// bench: flops = "4 * volume"
#include "kernel.h"

KERNEL void backward(int batch, int inputs, int outputs, real *dx, real *dw, real *db,
                     const real *dy, const real *x, const real *w) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      real d = dy[b * outputs + o];
      db[o] += d;
      for (int i = 0; i < inputs; i++) {
        dx[b * inputs + i] += w[o * inputs + i] * d;
        dw[o * inputs + i] += x[b * inputs + i] * d;
      }
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  backward(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3], p->array[4],
           p->array[5]);
}
