// The program's own pthreads and OpenMP threads run generated code concurrently.
// DEFINE: %{build} = %clang -O2 -pthread %s %examples/product.c
// RUN: env RUNNER='setarch -R' %same %{build} -fsanitize=thread
// RUN: env OMP_NUM_THREADS=3 %same %{build} -fopenmp
// RUN: grep traced %t.tessera.out | count 8
#include <pthread.h>
#include <stdio.h>

enum { N = 200, THREADS = 4 };
void product(long n, double C[n][n], double A[n][n], double B[n][n]);

static double input[N][N], outputs[THREADS][N][N];

static void *multiply(void *output) {
  product(N, output, input, input);
  return NULL;
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    input[i / N][i % N] = 1.0 / (1 + i);

  pthread_t threads[THREADS];
  for (int t = 0; t < THREADS; t++)
    pthread_create(&threads[t], NULL, multiply, outputs[t]);
  for (int t = 0; t < THREADS; t++)
    pthread_join(threads[t], NULL);

#pragma omp parallel for
  for (int t = 0; t < THREADS; t++)
    multiply(outputs[t]);

  for (int i = 0; i < THREADS * N * N; i++)
    printf("%a\n", outputs[i / (N * N)][i / N % N][i % N]);
}
