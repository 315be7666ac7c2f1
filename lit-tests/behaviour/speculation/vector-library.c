// The optimised version must not call the vector exp where the baseline calls the scalar one.
// REQUIRES: avx2
// DEFINE: %{cc} = %clang -O3 -march=x86-64-v3 -fno-math-errno -fveclib=libmvec
// RUN: %compare --rejection=-fveclib %s %{cc} -fno-vectorize -fno-slp-vectorize
// RUN: %compare --rejection=-fveclib %s %{cc}
#include <math.h>
#include <stdio.h>
#include <string.h>
enum { N = 301 };
__attribute__((noinline)) void sums(int n, double *restrict s, double (*restrict a)[N]) {
  for (int i = 0; i < n; i++) {
    double t = 0;
    for (int j = 0; j < n; j++) t = 0.5 * t + exp(a[i][j]);
    s[i] = t;
  }
}
double s[N], a[N][N];
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) a[i][j] = (i * 37 + j * 101) % 997 / 113.0;
  sums(N, s, a);
  unsigned long h = 0, u;
  for (int i = 0; i < N; i++) memcpy(&u, &s[i], 8), h = h * 31 + u;
  printf("hash=%016lx\n", h);
}
