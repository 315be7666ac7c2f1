// Matrices as arrays of pointers to rows.
#include "kernel.h"
#include <stdlib.h>

KERNEL void product(int m, int n, int depth, real **C, real **A, real **B) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        C[i][j] += A[i][k] * B[k][j];
}

static real **tables[3];

static void point_at_rows(const struct problem *p, int index, long rows, long columns) {
  free(tables[index]);
  tables[index] = malloc(rows * sizeof(real *));
  for (long row = 0; row < rows; row++)
    tables[index][row] = elements(p, index) + row * columns;
}

void prepare(const struct problem *p) {
  point_at_rows(p, 0, p->m, p->n);
  point_at_rows(p, 1, p->m, p->k);
  point_at_rows(p, 2, p->k, p->n);
}

void run(const struct problem *p) {
  product(p->m, p->n, p->k, tables[0], tables[1], tables[2]);
}
