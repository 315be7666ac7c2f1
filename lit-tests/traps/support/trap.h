// Test data, checksums, and assertions on which version of a nest runs.
// same-as-O0.sh defines WITH_PLUGIN and IGNORES_PROFITABILITY to describe each build.
#pragma once

#include <stdio.h>
#include <stdlib.h>

enum version {
  // No optimised code may run: the nest is rejected, or a run-time check must fail.
  ORIGINAL,
  // Optimised code must run under `ignore-profitability`. Otherwise the cost model decides.
  OPTIMISED,
  // Optimised code must run under `ignore-profitability`, and must not run otherwise.
  UNPROFITABLE,
  // Both versions are correct, and the run-time checks may be conservative.
  EITHER,
};

static volatile long trace_count;

void tessera_trace(void) { trace_count = trace_count + 1; }

static inline void check_version(enum version expected, const char *file, int line) {
  int has_run = trace_count > 0;
  int must_run = IGNORES_PROFITABILITY && (expected == OPTIMISED || expected == UNPROFITABLE);
  int must_not_run = expected == ORIGINAL || (expected == UNPROFITABLE && !must_run);
  if (WITH_PLUGIN && (has_run ? must_not_run : must_run)) {
    fprintf(stderr, "%s:%d: the optimised version %s\n", file, line,
            has_run ? "ran unexpectedly" : "did not run");
    exit(1);
  }
}

// Evaluates `call`, and exits with status 1 unless the version `expected` ran.
#define EXPECT_VERSION(expected, call) \
  (trace_count = 0, (call), check_version(expected, __FILE__, __LINE__))

// Returns a pseudo-random number in [0, 8).
static inline unsigned draw_digit(void) {
  static unsigned seed = 1;
  seed = seed * 1103515245u + 12345u;
  return seed >> 16 & 7;
}

static inline void fill_integers(unsigned *array, long count) {
  for (long i = 0; i < count; i++)
    array[i] = draw_digit();
}

// Small whole numbers, so that products and sums are exact whether or not they are fused.
static inline void fill_reals(double *array, long count) {
  for (long i = 0; i < count; i++)
    array[i] = (int)draw_digit() - 3;
}

static inline unsigned long long hash_integers(const unsigned *array, long count) {
  unsigned long long hash = 0;
  for (long i = 0; i < count; i++)
    hash = hash * 1000003u + array[i];
  return hash;
}

static inline unsigned long long hash_reals(const double *array, long count) {
  unsigned long long hash = 0;
  for (long i = 0; i < count; i++)
    hash = hash * 1000003u + (unsigned long long)(long long)array[i];
  return hash;
}
