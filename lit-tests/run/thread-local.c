// Every thread works on the calling thread's copy of a thread-local array.
// RUN: %probed -fopenmp
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <stdio.h>
#include <string.h>

enum { N = 300 };
_Thread_local double in[N][N], out[N][N];
static double expected[N][N];

BOTH(shift, (long n), FOR(i, n) FOR(j, n) out[i][j] = in[i][j] + 1;)

int main(void) {
  static volatile long n = N;
  FOR(i, N) FOR(j, N) in[i][j] = i * N + j;
  shift_reference(n);
  memcpy(expected, out, sizeof out);
  memset(out, 0, sizeof out);

  probe_start(false);
  shift(n);
  probe_stop();
  // CHECK: traces=1 {{.*}} threads=3 {{.*}} identical
  puts(memcmp(expected, out, sizeof out) ? "DIFFERENT" : "identical");
}
