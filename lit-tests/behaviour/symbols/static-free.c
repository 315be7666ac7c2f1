// The program owns the name `free`.
// RUN: %compare %s %clang -O2
#include <stdio.h>
enum { N = 300 };
static int free = 10; /* slots left; <stdlib.h> is not included, so the name is the program's */
int take_slot(void) { return --free; }
__attribute__((noinline)) void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    C[i][j] += A[i][k] * B[k][j];
}
double A[N][N], B[N][N], C[N][N];
int main(void) { product(N, C, A, B); printf("%d\n", take_slot()); }
