// A hint that LLVM can follow in the baseline produces no warning on the new loops.
// DEFINE: %{compare} = %compare-kernels --options ignore-profitability --sizes 37 %s %clang -Werror
// RUN: %{compare} -O2 -march=native
// RUN: %{compare} -O3 -DREAL=float
#include "kernels.h"

#define PRAGMA(text) _Pragma(#text)

// The hinted loop follows a product, so that it is tiled or fused with it.
#define PRODUCT_THEN_SCALE(hint, count)                                                            \
  FOR(i, n) FOR(k, n) FOR(j, n) c[i][j] += a[i][k] * b[k][j];                                      \
  FOR(i, n) {                                                                                      \
    PRAGMA(hint) FOR(j, count) a[i][j] = c[i][j] * 3;                                              \
  }

KERNEL(vectorised) { PRODUCT_THEN_SCALE(clang loop vectorize(enable), n) }
KERNEL(fixed_width) { PRODUCT_THEN_SCALE(clang loop vectorize_width(4) interleave_count(2), n) }
KERNEL(unrolled_by_four) { PRODUCT_THEN_SCALE(unroll 4, n) }

KERNEL(stencil) {
  FOR(t, n) {
#pragma clang loop vectorize(enable)
    FOR(x, n - 2) b[0][x + 1] = (a[0][x] + a[0][x + 2]) / 3;
#pragma unroll 3
    FOR(x, n - 2) a[0][x + 1] = (b[0][x] + b[0][x + 2]) / 3;
  }
}
