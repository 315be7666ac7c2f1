// The inputs of a kernel, and summaries of its results.
#pragma once

#include "kernel.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Defined in heap.c for benchmarks. The tests link a version with guard pages.
void *allocate_array(size_t bytes);
void release_array(void *array);

// What an array holds. KINDS in scripts/benchmark/kernels.py has the same order.
enum kind {
  UNIFORM,  // Reals in [-1, 1), with every bit of the significand in use.
  POSITIVE, // Their magnitudes.
  DEFINITE, // A symmetric square matrix of them with a dominant diagonal, which needs no pivoting.
  INT8,     // Any value.
  INT16,    // In [-512, 512), so that long sums of products fit 32 bits.
  INT32,    // In [0, 1024).
  LETTER,   // Bytes in [0, 4), so that many are equal.
};

struct array {
  enum kind kind;
  long count;
  void *data;
};

size_t size_in_bytes(struct array array);

// With `special_values`, half of the reals are signed zeros, and a few are infinite or subnormal.
struct array random_array(enum kind kind, long count, uint64_t seed, bool special_values);

// A problem without arrays. Neither alpha nor beta is a power of two, so scaling rounds.
struct problem new_problem(long m, long n, long k);

struct summary {
  // A hash of every bit, except that all NaNs are equal.
  uint64_t digest;
  // The dot product with a fixed random vector, and with itself. These compare results that are
  // rounded differently.
  double projection, squares;
};

void summarise(struct summary *summary, struct array array);
