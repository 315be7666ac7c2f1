// At -O3 the AArch64 back end turns 2 * a into a + a, and fuses the other product.
// RUN: %compare %s %clang -O3 --target=aarch64-linux-gnu -ffp-contract=fast
#include <stdio.h>
enum { N = 200 };
double a[N][N], x[N], y[N];
__attribute__((noinline)) void sums(int n) {
  for (int j = 0; j < n; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += 2 * a[i][j] + x[i] * a[i][j];
    y[j] = s;
  }
}
int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) {
    x[i] = 90.0 / (i + 3);
    for (int j = 0; j < N; j++) a[i][j] = 1.0 / (i + j + 1);
  }
  sums(N + 1 - argc);
  unsigned long hash = 0, bits;
  for (int i = 0; i < N; i++) __builtin_memcpy(&bits, &y[i], 8), hash = hash * 31 + bits;
  printf("%lx\n", hash);
}
