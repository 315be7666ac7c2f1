// The baseline can fully unroll a loop whose trip count has a constant bound. After run-time checks
// LLVM may not know that bound and would warn, so the region is rejected.
// RUN: %compare-kernels --sizes 131 --rejection llvm.loop.unroll.full %s %clang -Werror -O2 -march=native
#include "kernels.h"

KERNEL(rejected_scale_first_columns) {
  FOR(i, n) FOR(k, n) FOR(j, n) c[i][j] += a[i][k] * b[k][j];
  FOR(i, n) {
#pragma clang loop unroll(full)
    FOR(j, (n < 9 ? n : 9)) a[i][j] = c[i][j] * 3;
  }
}
