// The squared distance of each sample from a mean, under a precision matrix.
// bench: extents = "n d"
// bench: size = "2000x48"
// bench: arrays = "out[n] x[n][d] mean[d] precision[d][d]"
// bench: flops = "4 * n * d * d"
#include "kernel.h"
#include <span>

KERNEL void distances(size_t n, size_t d, real *out, const real *x, const real *mean,
                      const real *precision) {
  for (size_t s = 0; s < n; s++) {
    std::span row(x + s * d, d);
    real total = 0;
    for (size_t i = 0; i < d; i++) {
      real inner = 0;
      for (size_t j = 0; j < d; j++)
        inner += precision[i * d + j] * (row[j] - mean[j]);
      total += (row[i] - mean[i]) * inner;
    }
    out[s] = total;
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  distances(e[0], e[1], elements(p, 0), elements(p, 1), elements(p, 2), elements(p, 3));
}
