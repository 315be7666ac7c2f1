// A product, and a way to tell how many threads ran it.
#pragma once

#include "kernels.h"
#include "trace.h"

enum { N = 400 };
double a[N * N], b[N * N], c[N * N];
static volatile int size = N;

__attribute__((noinline)) static void multiply(int n, double *c, const double *a, const double *b) {
  FOR(i, n) FOR(k, n) FOR(j, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// The test is linked with --wrap=omp_get_thread_num, which each member of a team calls.
static int max_thread_index;

int __real_omp_get_thread_num(void);

int __wrap_omp_get_thread_num(void) {
  int index = __real_omp_get_thread_num();
  __atomic_fetch_max(&max_thread_index, index, __ATOMIC_RELAXED);
  return index;
}

// Runs the product. Returns whether a team of `expected_size` ran it, or else the baseline did.
static int run_product(int expected_size) {
  max_thread_index = 0;
  multiply(size, c, a, b);
  return get_trace_count() == 0 || max_thread_index + 1 == expected_size;
}
