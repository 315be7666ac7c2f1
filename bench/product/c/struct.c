// Matrices as structs that hold a data pointer and extents.
#include "kernel.h"

struct matrix {
  int rows, columns;
  real *data;
};

KERNEL void product(struct matrix *C, const struct matrix *A, const struct matrix *B) {
  for (int i = 0; i < C->rows; i++)
    for (int j = 0; j < C->columns; j++)
      for (int k = 0; k < A->columns; k++)
        C->data[i * C->columns + j] += A->data[i * A->columns + k] * B->data[k * B->columns + j];
}

void run(const struct problem *p) {
  struct matrix C = {p->m, p->n, p->array[0]};
  struct matrix A = {p->m, p->k, p->array[1]};
  struct matrix B = {p->k, p->n, p->array[2]};
  product(&C, &A, &B);
}
