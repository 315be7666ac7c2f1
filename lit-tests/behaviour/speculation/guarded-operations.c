// An operation that a condition guards raises no flag and sets no errno where the condition fails.
// DEFINE: %{compare} = %compare-kernels --options ignore-profitability --sizes 37 \
// DEFINE:   --data signed,huge,nan %s %clang -O2
// RUN: %{compare} -march=native
// RUN: %{compare} -fno-math-errno -DREAL=float
// RUN: %{compare} --target=aarch64-linux-gnu -ffp-contract=off
#include "kernels.h"
#include <tgmath.h>

#define SUM_IF(condition, term)                                                                    \
  FOR(j, n) {                                                                                      \
    REAL sum = 0;                                                                                  \
    FOR(i, n) {                                                                                    \
      REAL x = a[i][j];                                                                            \
      if (condition)                                                                               \
        sum += term;                                                                               \
    }                                                                                              \
    c[0][j] = sum;                                                                                 \
  }

KERNEL(division) { SUM_IF(x != 0, 3 / x) }
KERNEL(root) { SUM_IF(x > 0, sqrt(x)) }
KERNEL(logarithm) { SUM_IF(x > 0, log(x)) }
KERNEL(square) { SUM_IF(x < 2, x * x) }
KERNEL(conversion) { SUM_IF(fabs(x) < 100, (int)(x * 50)) }
