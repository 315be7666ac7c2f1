// Every access checked by std::vector::at.
#include "matrix.h"

KERNEL void product(Matrix &C, const Matrix &A, const Matrix &B) {
  for (size_t i = 0; i < C.rows(); i++)
    for (size_t j = 0; j < C.columns(); j++)
      for (size_t k = 0; k < A.columns(); k++)
        C.at(i, j) += A.at(i, k) * B.at(k, j);
}

void run(const problem *) { product(c, a, b); }
