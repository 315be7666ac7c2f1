// No uninitialised lane of a packed buffer is read.
// RUN: %compare --runner 'setarch -R' %s %clang -O2 -fsanitize=memory
#include <complex.h>
#include <stdio.h>
enum { N = 101 };
__attribute__((noinline)) void product(int n, double complex C[n][n], double complex A[n][n], double complex B[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    C[i][j] += A[i][k] * B[k][j];
}
double complex A[N][N], B[N][N], C[N][N];
volatile int n = N;
int main(void) { product(n, C, A, B); printf("%g\n", creal(C[3][4])); }
