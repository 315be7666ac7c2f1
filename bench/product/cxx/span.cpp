// Operands as std::span, with a subspan for each row.
#include "kernel.h"
#include <cstddef>
#include <span>

KERNEL void product(size_t m, size_t n, size_t depth, std::span<real> C, std::span<const real> A,
                    std::span<const real> B) {
  for (size_t i = 0; i < m; i++) {
    auto result = C.subspan(i * n, n);
    for (size_t k = 0; k < depth; k++) {
      auto row = B.subspan(k * n, n);
      for (size_t j = 0; j < row.size(); j++)
        result[j] += A[i * depth + k] * row[j];
    }
  }
}

void run(const problem *p) {
  size_t m = p->m, n = p->n, k = p->k;
  product(m, n, k, {elements(p, 0), m * n}, {elements(p, 1), m * k}, {elements(p, 2), k * n});
}
