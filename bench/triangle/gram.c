// G = X' * X: one triangle is computed, and mirrored.
// bench: arrays = "G[n][n] X[k][n]"
#include "kernel.h"

KERNEL void gram(int features, int samples, real G[features][features], real X[samples][features]) {
  for (int a = 0; a < features; a++)
    for (int b = 0; b <= a; b++) {
      real dot = 0;
      for (int s = 0; s < samples; s++)
        dot += X[s][a] * X[s][b];
      G[a][b] = G[b][a] = dot;
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  gram(e[0], e[1], p->array[0], p->array[1]);
}
