// Matrices as vectors of vectors.
// The run-time check fails for thousands of very short rows that are not in address order.
// bench: traced_from = 4
#include "kernel.h"
#include <algorithm>
#include <vector>

using Matrix = std::vector<std::vector<real>>;

KERNEL void product(Matrix &C, const Matrix &A, const Matrix &B) {
  for (size_t i = 0; i < C.size(); i++)
    for (size_t j = 0; j < C[0].size(); j++)
      for (size_t k = 0; k < B.size(); k++)
        C[i][j] += A[i][k] * B[k][j];
}

static Matrix c, a, b;

static Matrix split_rows(const real *values, long rows, long columns) {
  Matrix matrix;
  for (long row = 0; row < rows; row++, values += columns)
    matrix.emplace_back(values, values + columns);
  return matrix;
}

void prepare(const problem *p) {
  c = split_rows(elements(p, 0), p->m, p->n);
  a = split_rows(elements(p, 1), p->m, p->k);
  b = split_rows(elements(p, 2), p->k, p->n);
}

void finish(const problem *p) {
  real *values = elements(p, 0);
  for (const auto &row : c)
    values = std::copy(row.begin(), row.end(), values);
}

void run(const problem *) { product(c, a, b); }
