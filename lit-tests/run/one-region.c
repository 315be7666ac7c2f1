// One parallel region surrounds a time loop, unless that loop cannot be modelled.
// RUN: %probed -fopenmp -Wl,--wrap=GOMP_parallel
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s
#include "both.h"
#include <stdio.h>
#include <string.h>

enum { N = 300, STEPS = 7 };
static double grids[2][2][N][N];
static volatile int forks, progress;

void __real_GOMP_parallel(void (*body)(void *), void *frame, unsigned threads, unsigned flags);

void __wrap_GOMP_parallel(void (*body)(void *), void *frame, unsigned threads, unsigned flags) {
  forks++;
  __real_GOMP_parallel(body, frame, threads, flags);
}

// Each pass reads rows that another thread wrote in the pass before.
#define STEP                                                                                       \
  FOR(y, n) FOR(x, n) b[y][x] += a[n - 1 - y][x];                                                  \
  FOR(y, n) FOR(x, n) a[y][x] -= 2 * b[n - 1 - y][x];
#define PARAMETERS (long n, long steps, double a[n][n], double b[n][n])

BOTH(quiet, PARAMETERS, FOR(t, steps) { STEP })
BOTH(watched, PARAMETERS, FOR(t, steps) { STEP progress = t; })

static void report_case(const char *label, typeof(quiet) *kernel, typeof(quiet) *reference) {
  FOR(y, N) FOR(x, N) grids[0][0][y][x] = grids[0][1][y][x] = y - 3 * x;
  memcpy(grids[1], grids[0], sizeof grids[0]);
  reference(N, STEPS, grids[0][0], grids[0][1]);
  forks = 0;
  kernel(N, STEPS, grids[1][0], grids[1][1]);
  printf("%s: forks=%d %s\n", label, forks,
         memcmp(grids[0], grids[1], sizeof grids[0]) ? "DIFFERENT" : "identical");
}

int main(void) {
  // CHECK: quiet: forks=1 identical
  report_case("quiet", quiet, quiet_reference);
  // CHECK-NEXT: watched: forks=7 identical
  report_case("watched", watched, watched_reference);
}
