// Adds each weighted, centred sample to a symmetric matrix.
// bench: extents = "n d"
// bench: size = "4000x200"
// bench: arrays = "S[d][d] X[n][d] weight[n] mean[d]"
// bench: flops = "n * d * d"
#include "kernel.h"

KERNEL void scatter(int n, int d, real S[d][d], real X[n][d], real weight[n], real mean[d]) {
  for (int s = 0; s < n; s++)
    for (int a = 0; a < d; a++)
      for (int b = 0; b <= a; b++)
        S[a][b] += weight[s] * (X[s][a] - mean[a]) * (X[s][b] - mean[b]);
  for (int a = 0; a < d; a++)
    for (int b = 0; b < a; b++)
      S[b][a] = S[a][b];
}

void run(const struct problem *p) {
  const long *e = p->extent;
  scatter(e[0], e[1], p->array[0], p->array[1], p->array[2], p->array[3]);
}
