// The final value of errno is that of the baseline, despite the scratch pool and the threads.
// RUN: %probed -fopenmp
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 100 };
static double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void multiply(long n, double C[n][n], double A[n][n], double B[n][n]) {
  FOR(i, n) FOR(j, n) FOR(k, n) C[i][j] += A[i][k] * B[j][k];
}

// The reductions are threaded, and the square roots are not.
__attribute__((noinline)) void roots(long n, double C[n][n], double A[n][n], double B[n][n]) {
  FOR(i, n) FOR(j, n) {
    double sum = 0;
    FOR(k, n) sum += A[i][k] * B[j][k];
    C[i][j] = sqrt(sum);
  }
}

static void report_case(const char *label, typeof(multiply) *kernel, bool mapping_fails) {
  static volatile long n = N;
  printf("%s: ", label);
  probe_start(mapping_fails);
  errno = EINTR;
  kernel(n, c, a, b);
  int seen = errno;
  probe_stop();
  puts(seen == EINTR ? "kept" : seen == EDOM ? "EDOM" : "SPOILT");
}

int main(void) {
  FOR(i, N) FOR(j, N) a[i][j] = b[i][j] = 1;
  // CHECK: product: traces=1 acquisitions=1 {{.*}} threads=3 {{.*}} kept
  report_case("product", multiply, false);
  // CHECK-NEXT: no memory: traces=0 acquisitions=1 {{.*}} kept
  report_case("no memory", multiply, true);
  // CHECK-NEXT: positive: traces=1 {{.*}} kept
  report_case("positive", roots, false);
  a[N / 2][0] = -2 * N;
  // CHECK-NEXT: negative: traces=1 {{.*}} EDOM
  report_case("negative", roots, false);
}
