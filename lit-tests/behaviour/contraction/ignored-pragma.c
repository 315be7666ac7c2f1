// Under -ffp-contract=fast the back end ignores the pragma, and fuses the square.
// REQUIRES: avx2
// DEFINE: %{flags} = -O3 -march=x86-64-v3 -ffp-contract=fast -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// RUN: %compare %s %clang %{flags}
#include <stdio.h>
enum { N = 64 };
double a[N][N], b[N][N], c[N][N];
__attribute__((noinline)) void update(int n) {
#pragma STDC FP_CONTRACT OFF
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[i][k] + b[k][j];
}
int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = 3.0 / (i + j + 1), b[i][j] = 0.1 / (2 * i + j + 3);
  update(N + 1 - argc);
  unsigned long hash = 0, bits;
  for (int i = 0; i < N * N; i++) __builtin_memcpy(&bits, &c[i / N][i % N], 8), hash = hash * 31 + bits;
  printf("%lx\n", hash);
}
