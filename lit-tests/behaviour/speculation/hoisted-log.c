// LLVM hoists the logarithm out of the inner loop and its guard, so the baseline may set errno.
// RUN: %compare --rejection 'guarded logarithm' %s %clang -O2 | FileCheck %s
// CHECK: errno=
#include <errno.h>
#include <math.h>
#include <stdio.h>
enum { N = 300 };
__attribute__((noinline)) void weigh(int n, double *restrict w, double (*restrict p)[N]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) p[i][j] = w[j] > 0 ? log(w[j]) : p[i][j] * 2;
}
double w[N], p[N][N];
void (*volatile run)(int, double *, double (*)[N]) = weigh;
int main(void) {
  for (int j = 0; j < N; j++) w[j] = j % 4 - 1;
  errno = 0;
  run(N, w, p);
  printf("errno=%d p=%a\n", errno, p[7][7]);
}
