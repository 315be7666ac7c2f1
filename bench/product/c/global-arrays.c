// Global arrays of fixed size.
// bench: fixed = true
#include "kernel.h"
#include <string.h>

real C[M][N], A[M][K], B[K][N];

void run(const struct problem *p) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void prepare(const struct problem *p) {
  memcpy(C, p->array[0], sizeof C);
  memcpy(A, p->array[1], sizeof A);
  memcpy(B, p->array[2], sizeof B);
}

void finish(const struct problem *p) { memcpy(p->array[0], C, sizeof C); }
