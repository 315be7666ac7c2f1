// Under -ffp-contract=fast the back end fuses any product that has one use. This product has two,
// and must stay rounded when the two sums get loops of their own.
// REQUIRES: avx2
// DEFINE: %{compile} = %clang -O2 -march=x86-64-v3 -ffp-contract=fast %s
// RUN: %{compile} -o %t.reference && %t.reference > %t.expected
// RUN: %{compile} %tessera -mllvm -tessera-options=ignore-profitability -Rpass=tessera \
// RUN:   -o %t 2>&1 | FileCheck %s
// RUN: %t | diff %t.expected -
#include <stdio.h>

#define FOR(i, n) for (long i = 0; i < n; i++)

__attribute__((noinline)) void transfer(long n, double C[restrict n][n], double D[restrict n][n],
                                        double A[restrict n][n], double B[restrict n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}product packed
  FOR(i, n) FOR(k, n) FOR(j, n) {
    double term = A[i][k] * B[k][j];
    C[i][j] += term;
    D[i][j] -= term;
  }
}

enum { N = 20 };
static double A[N][N], B[N][N], C[N][N], D[N][N];

__attribute__((optnone)) int main(void) {
  FOR(i, N) FOR(j, N) A[i][j] = 1.0 / (i + j + 3), B[i][j] = 1.0 / (2 * i + j + 5);
  transfer(N, C, D, A, B);
  FOR(i, N) FOR(j, N) printf("%a %a\n", C[i][j], D[i][j]);
}
