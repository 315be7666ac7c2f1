// AArch64 dot products are optimised, and keep the baseline's bits at every length: its vector loop
// rounds each product, and its scalar remainder fuses.
// DEFINE: %{compare} = %compare-kernels --sizes 1,3,4,7,8,15,16,17,33,70,101 \
// DEFINE:   --options ignore-profitability %s %clang --target=aarch64-linux-gnu
// RUN: %{compare} -O2
// RUN: %{compare} -O3 -DREAL=float
// RUN: %{compare} -O2 -mcpu=neoverse-n1 -DREAL=float
// RUN: %{compare} -O3 -mcpu=apple-m1
// RUN: %compare-kernels --sizes 131 %s %clang --target=aarch64-linux-gnu -O2 -mcpu=cortex-a72
#include "kernels.h"

KERNEL(matrix_vector) {
  FOR(i, n) {
    REAL sum = 0;
    FOR(j, n) sum += a[i][j] * b[0][j];
    c[0][i] = sum;
  }
}

KERNEL(transposed_product) { FOR(i, n) FOR(j, n) FOR(k, n) c[i][j] += a[i][k] * b[j][k]; }

void flat_product(int n, REAL *c, REAL *a, REAL *b) {
  FOR(i, n) FOR(j, n) {
    REAL sum = 0;
    FOR(k, n) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  }
}
