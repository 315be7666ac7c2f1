// An Elman recurrent layer, over a sequence.
// bench: extents = "t h i"
// bench: size = "100x256x128"
// bench: arrays = "state[t+1][h] x[t][i] U[h][i] W[h][h]"
// bench: flops = "2 * t * h * (h + i)"
// bench: remarks = ["rows run side by side"]
#include "kernel.h"
#include <tgmath.h>

KERNEL void recur(int steps, int hidden, int inputs, real state[steps + 1][hidden],
                  real x[steps][inputs], real U[hidden][inputs], real W[hidden][hidden]) {
  for (int t = 0; t < steps; t++)
    for (int h = 0; h < hidden; h++) {
      real sum = 0;
      for (int i = 0; i < inputs; i++)
        sum += U[h][i] * x[t][i];
      for (int j = 0; j < hidden; j++)
        sum += W[h][j] * state[t][j];
      state[t + 1][h] = tanh(sum);
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  recur(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2], p->array[3]);
}
