// An inherited vectorisation hint produces no warning.
// RUN: %clang --target=x86_64-linux-gnu -O2 -march=x86-64-v3 -fopenmp-simd -Werror %tessera \
// RUN:   -c %s -o %t.o 2>&1 | count 0
// RUN: llvm-nm %t.o | grep norms.tessera
void norms(int n, float C[restrict n][n], float A[restrict n][n], float B[restrict n][n], float *restrict s) {
  for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) for (int j = 0; j < n; j++)
    C[i][j] += A[i][k] * B[k][j];
  for (int i = 0; i < n; i++) {
    float t = 0;
#pragma omp simd reduction(+ : t)
    for (int j = 0; j < n; j++) t += C[i][j] * C[i][j];
    s[i] = t;
  }
}
