// A comparison with a quiet NaN raises no invalid flag in the baseline's scalar code, although the
// ordinary vector comparisons do.
// DEFINE: %{compare} = %compare-kernels --options ignore-profitability --sizes 37 --data nan %s %clang -O2
// DEFINE: %{check} = FileCheck %s --implicit-check-not=invalid
// RUN: %{compare} | %{check}
// RUN: %{compare} -march=native -DREAL=float | %{check}
// RUN: %{compare} --target=aarch64-linux-gnu -fno-vectorize | %{check}
// CHECK-COUNT-4: flags:
#include "kernels.h"

#define SUM_IF(condition)                                                                          \
  FOR(j, n) {                                                                                      \
    REAL sum = 0;                                                                                  \
    FOR(i, n) {                                                                                    \
      REAL x = a[i][j], y = b[i][j];                                                               \
      sum += condition ? y : 1;                                                                    \
    }                                                                                              \
    c[0][j] = sum;                                                                                 \
  }

KERNEL(greater) { SUM_IF(x > 0) }
KERNEL(not_less) { SUM_IF(!(x < a[i][0])) }
KERNEL(less_or_equal) { SUM_IF(__builtin_islessequal(x, 0.5f)) }
KERNEL(less_or_greater) { SUM_IF(__builtin_islessgreater(x, y)) }
