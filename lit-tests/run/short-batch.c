// A batch with fewer contractions than threads is threaded inside each one, and a longer one across
// the batch. In both cases every thread must read the correct packed buffers.
// RUN: %probed -fopenmp -Rpass=tessera 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <stdio.h>
#include <string.h>

enum { N = 70, MAX_COUNT = 7 };
static double A[MAX_COUNT][N][N], B[MAX_COUNT][N][N], C[MAX_COUNT][N][N], expected[MAX_COUNT][N][N];

// REMARK: :[[@LINE+2]]:{{.*}} product packed{{.*}} threads
BOTH(multiply, (long count, long n, double C[][n][n], double A[][n][n], double B[][n][n]),
     FOR(b, count) FOR(i, n) FOR(j, n) FOR(k, n) C[b][i][j] += A[b][i][k] * B[b][j][k];)

__attribute__((optnone)) int main(void) {
  FOR(b, MAX_COUNT) FOR(i, N) FOR(j, N)
    A[b][i][j] = 1.0 / (b + i + j + 3), B[b][i][j] = b - 0.1 * i * j;
  // CHECK-COUNT-7: traces=1 {{.*}} threads=3 {{.*}} identical
  FOR(count, MAX_COUNT) {
    multiply_reference(count + 1, N, expected, A, B);
    probe_start(false);
    multiply(count + 1, N, C, A, B);
    probe_stop();
    puts(memcmp(expected, C, sizeof C) ? "DIFFERENT" : "identical");
  }
}
