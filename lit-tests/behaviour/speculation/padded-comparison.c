// A short vector is padded behind a fence, and its NaN test must stay quiet.
// DEFINE: %{compare} = %compare-kernels --options 'ignore-profitability;vector-bits=64' --sizes 3,37 --data nan %s %clang -O2 -DREAL=float
// RUN: %{compare} --target=aarch64-linux-gnu -fno-vectorize | FileCheck %s --implicit-check-not=invalid
// CHECK: flags:
#include "kernels.h"

KERNEL(shortest_paths) {
  FOR(k, n) FOR(i, n) FOR(j, n) {
    REAL length = a[i][k] + b[k][j];
    c[i][j] = c[i][j] < length ? c[i][j] : length;
  }
}
