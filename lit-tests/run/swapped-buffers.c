// A stencil with swapped buffers is time-tiled, and the pointers get the source's final values.
// RUN: %probed -Rpass=tessera 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
#include "both.h"
#include "probe.h"
#include <stdio.h>
#include <string.h>

enum { N = 200 };
static double pool[2 * N], expected[2 * N], *last;

// REMARK: :[[@LINE+1]]:{{.*}} stencil tiled
BOTH(smooth, (long n, long steps, double *old, double *new), FOR(t, steps) {
  FOR(x, n - 2) new[x + 1] = (old[x] + old[x + 2]) / 3;
  double *spare = old;
  old = new;
  new = spare;
} last = old;)

// A contraction in such a loop is optimised as a region of its own.
// REMARK: :[[@LINE+3]]:{{.*}} product packed
void power(long n, long steps, double *old, double *new, double *A) {
  FOR(t, steps) {
    FOR(i, n) FOR(k, n) FOR(j, n) new[i * n + j] += A[i * n + k] * old[k * n + j];
    double *spare = old;
    old = new;
    new = spare;
  }
}

static void fill_arrays(void) { FOR(i, 2 * N) pool[i] = i * 7 % 11 / 64.0; }

static void report_case(long steps, long gap) {
  static volatile long n = N;
  fill_arrays();
  smooth_reference(n, steps, pool, pool + gap);
  double *expected_last = last;
  memcpy(expected, pool, sizeof pool);
  fill_arrays();
  probe_start(false);
  smooth(n, steps, pool, pool + gap);
  probe_stop();
  puts(memcmp(expected, pool, sizeof pool) || last != expected_last ? "DIFFERENT" : "identical");
}

int main(void) {
  // CHECK-COUNT-2: traces=1 {{.*}} identical
  report_case(40, N);
  report_case(41, N);
  // Overlapping buffers run the original version.
  // CHECK-COUNT-2: traces=0 {{.*}} identical
  report_case(41, 0);
  report_case(41, N / 2);
}
