// The AArch64 back end fuses a product without the `contract` flag into a sum that has it.
// RUN: %compare-kernels --options ignore-profitability %s %clang -O2 --target=aarch64-linux-gnu
#include "kernels.h"

KERNEL(column_sums) {
  FOR(j, n) {
    double sum = 0;
    FOR(i, n) {
      double product = a[i][j] * b[0][i];
      {
#pragma clang fp contract(fast)
        sum += product;
      }
    }
    c[0][j] = sum;
  }
}
