// A row-major matrix in a std::vector, and the hooks that move the problem in and out of three.
#pragma once

#include "kernel.h"
#include <algorithm>
#include <vector>

class Matrix {
public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns, const real *values)
      : rows_(rows), columns_(columns), values_(values, values + rows * columns) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }

  real &operator()(size_t i, size_t j) { return values_[i * columns_ + j]; }
  real operator()(size_t i, size_t j) const { return values_[i * columns_ + j]; }

  real &at(size_t i, size_t j) { return values_.at(i * columns_ + j); }
  real at(size_t i, size_t j) const { return values_.at(i * columns_ + j); }

  void copy_to(real *values) const { std::copy(values_.begin(), values_.end(), values); }

private:
  size_t rows_ = 0, columns_ = 0;
  std::vector<real> values_;
};

static Matrix c, a, b;

void prepare(const problem *p) {
  c = Matrix(p->m, p->n, elements(p, 0));
  a = Matrix(p->m, p->k, elements(p, 1));
  b = Matrix(p->k, p->n, elements(p, 2));
}

void finish(const problem *p) { c.copy_to(elements(p, 0)); }
