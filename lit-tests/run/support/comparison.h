// One matrix multiplication, C += A * B, in an optimised build and a reference build.
#pragma once

#include <stdbool.h>

// The extents, and the element of one shared pool at which each array starts.
struct layout {
  long m, n, k;
  long c, a, b;
};

// Returns a layout in which C, A and B are consecutive.
struct layout make_disjoint_layout(long m, long n, long k);

// Whether both builds leave bit-identical contents in a pool of random numbers.
bool are_builds_identical(struct layout layout);

// Prints a line: `label`, the probe's measurements, and `identical` or `DIFFERENT`.
void report_case(const char *label, struct layout layout, bool mapping_fails);
