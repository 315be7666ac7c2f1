// A static function with the name of a libm function is not libm's.
// RUN: %compare --rejection 'effects are unknown' %s %clang -O2
#include <stdio.h>
enum { N = 300 };
/* The program's own approximation; <math.h> is not included. */
__attribute__((noinline)) static double erf(double x) { return x / (1 + (x < 0 ? -x : x)); }
__attribute__((noinline)) void layer(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
    double s = 0;
    for (int k = 0; k < n; k++) s += A[i][k] * B[k][j];
    C[i][j] = erf(s);
  }
}
double A[N][N], B[N][N], C[N][N];
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) A[i][j] = B[i][j] = (i + j) % 7 * 0.01;
  layer(N, C, A, B); printf("%a\n", C[5][6]);
}
