// The NaN test of a complex product raises no invalid flag. NEON's unordered comparison would.
// RUN: %compare-kernels --sizes 200 --data nan %s %clang -O2 --target=aarch64-linux-gnu
// RUN: %compare-kernels --sizes 200 --data nan %s %clang -O2
#include "kernels.h"
KERNEL(complex_product) {
  _Complex REAL *z = (void *)c, *x = (void *)a, *y = (void *)b;
  int m = n / 2;
  FOR(i, m) FOR(j, m) FOR(k, m) z[i * m + j] += x[i * m + k] * y[k * m + j];
}
