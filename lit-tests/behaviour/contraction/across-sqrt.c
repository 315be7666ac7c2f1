// The baseline splits the basic block at sqrt to set errno, and so does not fuse across it.
// REQUIRES: avx2
// DEFINE: %{flags} = -O3 -march=x86-64-v3 -ffp-contract=fast -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// RUN: %compare %s %clang %{flags}
#include <math.h>
#include <stdio.h>
enum { N = 100 };
double a[N][N], x[N], y[N];
__attribute__((noinline)) void sums(int n) {
  for (int j = 0; j < n; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += a[i][j] * x[i] + sqrt(a[i][j]);
    y[j] = s;
  }
}
int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) {
    x[i] = 40.0 / (i + 3);
    for (int j = 0; j < N; j++) a[i][j] = 1.0 / (i + j + 1);
  }
  sums(N + 1 - argc);
  unsigned long hash = 0, bits;
  for (int i = 0; i < N; i++) __builtin_memcpy(&bits, &y[i], 8), hash = hash * 31 + bits;
  printf("%lx\n", hash);
}
