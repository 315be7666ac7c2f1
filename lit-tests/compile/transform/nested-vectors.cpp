// At -O2 the tests for empty vectors stay inside the nest. They must not hide the rows' addresses.
// RUN: %check-remarks
#include <vector>

using Matrix = std::vector<std::vector<float>>;

void product(Matrix &C, const Matrix &A, const Matrix &B) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  for (std::size_t i = 0; i < C.size(); i++)
    for (std::size_t j = 0; j < C[0].size(); j++)
      for (std::size_t k = 0; k < B.size(); k++)
        C[i][j] += A[i][k] * B[k][j];
}
