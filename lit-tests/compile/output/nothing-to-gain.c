// If no transformation is profitable, the object code equals that of the baseline build.
// RUN: %cc -O2 -c %s -o %t.plain.o
// RUN: %cc -O2 -c %s -o %t.tessera.o %tessera
// RUN: cmp %t.plain.o %t.tessera.o
// RUN: %cc -O3 -c %s -o %t.plain.o
// RUN: %cc -O3 -c %s -o %t.tessera.o %tessera
// RUN: cmp %t.plain.o %t.tessera.o

void axpy(long n, double a, double *x, double *y) {
  for (long i = 0; i < n; i++)
    y[i] += a * x[i];
}

void streaming(long n, double A[n][n][n], double B[n][n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        A[i][j][k] += B[i][j][k];
}

void tiny_product(double C[3][3], double A[3][3], double B[3][3]) {
  for (int i = 0; i < 3; i++)
#pragma nounroll
    for (int j = 0; j < 3; j++)
#pragma nounroll
      for (int k = 0; k < 3; k++)
        C[i][j] += A[i][k] * B[k][j];
}

void gather(long n, double C[n][n], double A[n][n], long *index) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        C[i][j] += A[index[k]][j];
}
