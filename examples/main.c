// Multiplies two matrices of the given size, and prints a hash of every bit of the result.
#include <stdio.h>
#include <stdlib.h>

void product(long n, double C[n][n], double A[n][n], double B[n][n]);

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 203;
  double(*matrices)[n][n] = malloc(3 * sizeof *matrices);
  if (!matrices)
    return 1;
  for (long m = 0; m < 3; m++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        matrices[m][i][j] = 1.0 / (1 + m + 2 * i + 3 * j);

  product(n, matrices[0], matrices[1], matrices[2]);

  const unsigned char *bytes = (const unsigned char *)matrices;
  unsigned long hash = 0;
  for (size_t i = 0; i < sizeof *matrices; i++)
    hash = hash * 257 + bytes[i];
  printf("%016lx\n", hash);
  free(matrices);
}
