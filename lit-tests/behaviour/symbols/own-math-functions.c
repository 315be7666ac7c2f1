// A function that the program defines is called as defined, whatever its name.
// RUN: %compare-kernels --rejection 'effects are unknown' %s %clang -O2
#include "kernels.h"

static double call_count;

// It has a side effect, which libm's function does not.
__attribute__((noinline)) static double cbrt(double x) { return x + call_count++; }
__attribute__((noinline)) static double tanh(double x) { return x / (1 + x); }

#define LAYER(activation)                                                                          \
  FOR(i, n) FOR(j, n) {                                                                            \
    double sum = 0;                                                                                \
    FOR(k, n) sum += a[i][k] * b[k][j];                                                            \
    c[i][j] = activation(sum);                                                                     \
  }

KERNEL(rejected_counting) { LAYER(cbrt) }
KERNEL(rejected_pure) { LAYER(tanh) }
