// libomp prints a warning if a team exceeds OMP_THREAD_LIMIT.
// RUN: env OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=1 %compare --link '%libomp' %s %clang -O2 -fopenmp
#include <stdio.h>
enum { N = 700 };
__attribute__((noinline)) void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
    C[i][j] += A[i][k] * B[k][j];
}
double A[N][N], B[N][N], C[N][N];
int main(void) { product(N, C, A, B); puts("done"); }
