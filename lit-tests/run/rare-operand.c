// An operand that the source reads only for a NaN may not exist, so it must not be packed.
// RUN: %probed
// RUN: %t | FileCheck %s
#include "both.h"
#include <stdio.h>

__attribute__((noinline)) void multiply(long n, double C[restrict n][n], double A[restrict n][n],
                                        double B[restrict n][n], double spare[restrict][n]) {
  FOR(i, n) FOR(j, n) FOR(k, n) {
    double term = A[i][k] * B[k][j];
    if (term != term)
      term = spare[i][k];
    C[i][j] += term;
  }
}

enum { N = 300 };
static double A[N][N], B[N][N], C[N][N];

__attribute__((optnone)) int main(void) {
  FOR(i, N) FOR(j, N) A[i][j] = 2, B[i][j] = 3;
  multiply(N, C, A, B, NULL);
  // CHECK: 1800 1800
  printf("%g %g\n", C[0][0], C[N - 1][N - 1]);
}
