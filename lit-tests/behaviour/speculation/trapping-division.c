// Inactive lanes must not compute 0/0, which would trap.
// REQUIRES: avx2
// RUN: %compare %s %clang -O3 -march=x86-64-v3
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
enum { N = 301 };
__attribute__((noinline)) void sums(int n, double *restrict s, double (*restrict a)[N], double (*restrict b)[N]) {
  for (int i = 0; i < n; i++) {
    double t = 0;
    for (int j = 0; j < n; j++) t += a[i][j] / b[i][j];
    s[i] = t;
  }
}
double s[N], a[N][N], b[N][N];
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) a[i][j] = i, b[i][j] = j + 1;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  sums(N, s, a, b);
  printf("%a\n", s[N - 1]);
}
