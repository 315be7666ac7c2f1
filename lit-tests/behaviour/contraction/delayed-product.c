// A product that is added two iterations later is not fused in the baseline.
// REQUIRES: avx2
// DEFINE: %{flags} = -O3 -march=x86-64-v3 -ffp-contract=fast -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// RUN: %compare %s %clang %{flags}
#include <stdio.h>
enum { N = 100 };
double signal[N][N];
__attribute__((noinline)) void echo(int n, double gain) {
  for (int channel = 0; channel < n; channel++) {
    double z1 = 0, z2 = 0;
    for (int t = 0; t < n; t++) {
      double v = signal[channel][t] + z2;
      signal[channel][t] = v;
      z2 = z1;
      z1 = gain * v;
    }
  }
}
int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) signal[i][j] = 1.0 / (i + 3 * j + 1);
  echo(N + 1 - argc, 0.7 * argc);
  unsigned long hash = 0, bits;
  for (int i = 0; i < N * N; i++) __builtin_memcpy(&bits, &signal[i / N][i % N], 8), hash = hash * 31 + bits;
  printf("%lx\n", hash);
}
