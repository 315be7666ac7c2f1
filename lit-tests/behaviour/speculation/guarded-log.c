// A guarded llvm.log must not be speculated, because its lowering sets errno.
// RUN: %compare %s %clang -O2 | FileCheck %s
// CHECK: errno=0
#include <errno.h>
#include <math.h>
#include <stdio.h>
enum { N = 300 };
__attribute__((noinline)) void entropy(int n, double *restrict h, double (*restrict p)[N]) {
  for (int j = 0; j < n; j++) {
    double s = 0;
    for (int i = 0; i < n; i++)
      s -= p[i][j] > 0 ? p[i][j] * log(p[i][j]) : 0;
    h[j] = s;
  }
}
double h[N], p[N][N];
void (*volatile run)(int, double *, double (*)[N]) = entropy; /* as if in another file */
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) p[i][j] = (i + j) % 4 * 0.25;
  errno = 0;
  run(N, h, p);
  printf("errno=%d h=%a\n", errno, h[7]);
}
