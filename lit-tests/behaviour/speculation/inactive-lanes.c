// The inactive lanes of partial tiles raise no exception flag, whatever the operation and the data.
// DEFINE: %{compare} = %compare-kernels --options ignore-profitability --sizes 5,37 \
// DEFINE:   --data positive,signed,huge %s %clang -O2
// RUN: %{compare} -march=native
// RUN: %{compare} -DREAL=float
// RUN: %{compare} --target=aarch64-linux-gnu -ffp-contract=off -DREAL=float
#include "kernels.h"
#include <tgmath.h>

#define SUM_COLUMNS(term)                                                                          \
  FOR(j, n) {                                                                                      \
    REAL sum = 0;                                                                                  \
    FOR(i, n) sum += term;                                                                         \
    c[0][j] = sum;                                                                                 \
  }

KERNEL(quotients) { SUM_COLUMNS(a[i][j] / b[i][j]) }
KERNEL(row_reciprocals) { SUM_COLUMNS(1 / a[j][i]) }
KERNEL(shifted_roots) { SUM_COLUMNS(sqrt(a[i][j] - (REAL)0.25)) }
KERNEL(conversions) { SUM_COLUMNS((int)(1 / (fabs(a[i][j]) + b[0][0] * b[0][0]))) }
KERNEL(product_of_quotients) { FOR(i, n) FOR(j, n) FOR(k, n) c[i][j] += a[i][k] / b[k][j]; }
KERNEL(normalised_product) {
  FOR(i, n) FOR(j, n) {
    REAL sum = 0;
    FOR(k, n) sum += a[i][k] * b[k][j];
    c[i][j] /= sum;
  }
}
