// Causal attention for one head: scores, softmax and a weighted sum.
// bench: extents = "n d"
// bench: size = "512x64"
// bench: arrays = "out[n][d] Q[n][d] K[n][d] V[n][d] P[n][n]"
// bench: flops = "2 * n * n * d"
#include "kernel.h"
#include <tgmath.h>

KERNEL void attend(int n, int d, real *out, const real *Q, const real *K, const real *V, real *P) {
  for (int t = 0; t < n; t++) {
    real *row = P + t * n, most = -10000, total = 0;
    for (int s = 0; s <= t; s++) {
      real dot = 0;
      for (int i = 0; i < d; i++)
        dot += Q[t * d + i] * K[s * d + i];
      row[s] = dot / 8;
      if (row[s] > most)
        most = row[s];
    }
    for (int s = 0; s <= t; s++) {
      row[s] = exp(row[s] - most);
      total += row[s];
    }
    for (int i = 0; i < d; i++)
      out[t * d + i] = 0;
    for (int s = 0; s <= t; s++)
      for (int i = 0; i < d; i++)
        out[t * d + i] += row[s] / total * V[s * d + i];
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  attend(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3], p->array[4]);
}
