// Bounding these subscripts takes few isl operations, but their coefficients grow without bound.
// RUN: %check-remarks

// CHECK: remark: nest left alone: the compile budget is spent
int n;
void skewed(long alpha, int m, int key, long (*restrict C)[n + m + 3], long (*restrict A)[n + m + 3],
            long offset) {
  long(*B)[n + m + 3][n + m + 3] = (void *)((char *)A + offset);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) {
        if (k > (unsigned char)(key + j))
          C[j][k + 1] += B[k + 1][j][i] * B[i][j][k + 1];
        if (alpha != 1)
          A[j][k + 2] = 5 - (A[k][j] < 0 ? -A[k][j] : A[k][j]);
      }
}
