// Every store of the source must reach memory, whole and in its order.
// RUN: %probed -O3
// RUN: %t | FileCheck %s
#include "both.h"
#include <stdio.h>
#include <string.h>

struct pixel {
  unsigned colour : 24;
  unsigned char tag;
};

// A store of the bit-field writes three bytes, so a memset made of such stores would miss the tag.
BOTH(bit_fields, (long n, struct pixel *restrict P, int *restrict X),
     FOR(i, n) {
       memset(P + i * n, 0, n * sizeof *P);
       FOR(j, n) P[i * n + j].colour = X[j * n + i];
     })

// In the next two, a micro-kernel could vectorise a loop in which the written element is invariant.
BOTH(one_iteration, (unsigned n, unsigned key, signed char *to, signed char *from),
     for (unsigned i = 0; i < n; i++)
       if (i == key)
         for (unsigned j = 1; j < n; j++)
           to[j * n] = from[i];)

BOTH(overwritten, (unsigned n, unsigned m, unsigned width, float *row, float A[][width]),
     for (unsigned i = 1; i < n; i++)
       for (unsigned j = i; j < n; j++) {
         for (unsigned k = i + 1; k < n; k++)
           row[k] = A[1][k];
         for (unsigned k = 0; k < m; k++)
           row[k] = A[k][j];
       })

// The iterations are independent, but each reads an element that it then overwrites. If the loop is
// marked as parallel, LLVM groups the strided accesses without regard to their order.
BOTH(strided_filter, (int n, double *A),
     for (int i = 0; i < n; i++) {
       double last = 0, before = A[4 * i];
       for (unsigned j = 4; j > 0; j--) {
         double next = last - 0.3 * before;
         A[4 * i + (j - 1)] = next;
         before = last;
         last = next;
       }
     })

enum { CELLS = 256 };
static double input[CELLS], output[CELLS], expected[CELLS];
static void *const in = input, *const out = output;

__attribute__((optnone)) static void fill_arrays(void) {
  FOR(i, CELLS) {
    input[i] = 1.0 / (i + 7);
    output[i] = 1.0 / (3 * i + 11);
  }
}

#define COMPARE(name, ...)                                                                         \
  do {                                                                                             \
    fill_arrays();                                                                                 \
    name##_reference(__VA_ARGS__);                                                                 \
    memcpy(expected, output, sizeof output);                                                       \
    fill_arrays();                                                                                 \
    name(__VA_ARGS__);                                                                             \
    printf(#name ": %s\n", memcmp(expected, output, sizeof output) ? "DIFFERENT" : "identical");   \
  } while (0)

__attribute__((optnone)) int main(void) {
  // CHECK: bit_fields: identical
  COMPARE(bit_fields, 20, out, in);
  // CHECK: one_iteration: identical
  COMPARE(one_iteration, 2, 1, out, in);
  // CHECK: overwritten: identical
  COMPARE(overwritten, 2, 1, 2, out, in);
  // CHECK: strided_filter: identical
  COMPARE(strided_filter, 20, out);
}
