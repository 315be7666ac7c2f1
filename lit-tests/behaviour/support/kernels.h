// Definitions that the tests share. It declares no library function.
#pragma once

#ifndef REAL
#define REAL double
#endif

#define FOR(i, n) for (int i = 0; i < (n); i++)

// The signature that kernel-driver.c calls. A kernel may write all three arrays.
#define KERNEL(name)                                                                               \
  void name(int n, REAL c[restrict n][n], REAL a[restrict n][n], REAL b[restrict n][n])

// Defines a matrix product on flat arrays, which needs scratch memory from a side of about 100.
#define DEFINE_PRODUCT(name)                                                                       \
  __attribute__((noinline)) void name(int n, double *c, const double *a, const double *b) {        \
    FOR(i, n) FOR(j, n) FOR(k, n) c[i * n + j] += a[i * n + k] * b[k * n + j];                     \
  }

// The plugin does not change a function that is optimised for size.
#define UNOPTIMISED __attribute__((minsize, noinline, unused))

// Fills `values` with numbers from 0.5 to 1.5 that have full mantissas.
UNOPTIMISED static void fill_array(double *values, long count, unsigned seed) {
  for (long index = 0; index < count; index++) {
    seed = seed * 1664525 + 1013904223;
    values[index] = 0.5 + seed / 4294967311.0;
  }
}

UNOPTIMISED static unsigned long hash_array(const double *values, long count) {
  unsigned long hash = 0, bits;
  for (long index = 0; index < count; index++) {
    __builtin_memcpy(&bits, &values[index], sizeof bits);
    hash = (hash ^ hash >> 29) * 1099511628211 + bits;
  }
  return hash;
}
