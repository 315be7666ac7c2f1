// Pointer induction variables along rows and down columns, instead of subscripts.
#include "kernel.h"

KERNEL void product(int m, int n, int depth, real *C, const real *A, const real *B) {
  for (int i = 0; i < m; i++, A += depth)
    for (int j = 0; j < n; j++) {
      const real *a = A, *b = B + j;
      real sum = *C;
      for (int k = 0; k < depth; k++, b += n)
        sum += *a++ * *b;
      *C++ = sum;
    }
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, p->array[0], p->array[1], p->array[2]);
}
