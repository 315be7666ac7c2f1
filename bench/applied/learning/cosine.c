// The cosine similarity of each query to each item.
// bench: extents = "m n k"
// bench: size = "200x1000x128"
// bench: arrays = "out[m][n] query[m][k] item[n][k]"
// bench: flops = "6 * volume"
#include "kernel.h"
#include <tgmath.h>

KERNEL void similarity(int m, int n, int k, real *out, const real *query, const real *item) {
  for (int q = 0; q < m; q++)
    for (int i = 0; i < n; i++) {
      real dot = 0, left = 0, right = 0;
      for (int d = 0; d < k; d++) {
        dot += query[q * k + d] * item[i * k + d];
        left += query[q * k + d] * query[q * k + d];
        right += item[i * k + d] * item[i * k + d];
      }
      out[q * n + i] = dot / sqrt(left * right);
    }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  similarity(e[0], e[1], e[2], p->array[0], p->array[1], p->array[2]);
}
