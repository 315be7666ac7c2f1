// Contractions of several types and layouts, at sizes around tile boundaries, rounded upwards.
#include <fenv.h>
#include <stdio.h>

enum { MAX_SIZE = 70 };

#define PRODUCT(name, T, a, b)                                                                     \
  __attribute__((noinline)) static void name(int m, int n, int p, T *C, T *A, T *B) {              \
    for (int i = 0; i < m; i++)                                                                    \
      for (int j = 0; j < n; j++)                                                                  \
        for (int k = 0; k < p; k++)                                                                \
          C[i * n + j] += A[a] * B[b];                                                             \
  }                                                                                                \
  static void check_##name(int m, int n, int p) {                                                  \
    static T C[MAX_SIZE * MAX_SIZE], A[MAX_SIZE * MAX_SIZE], B[MAX_SIZE * MAX_SIZE];               \
    for (int i = 0; i < MAX_SIZE * MAX_SIZE; i++)                                                  \
      C[i] = (T)(i % 101) / 3, A[i] = (T)(i % 1009) / 7, B[i] = (T)(i % 499) / 11;                 \
    name(m, n, p, C, A, B);                                                                        \
    unsigned long hash = 0;                                                                        \
    for (size_t i = 0; i < sizeof C; i++)                                                          \
      hash = hash * 257 + ((unsigned char *)C)[i];                                                 \
    printf(#name " %dx%dx%d %lx\n", m, n, p, hash);                                                \
  }

PRODUCT(doubles, double, i * p + k, k * n + j)
PRODUCT(transposed_floats, float, k * m + i, j * p + k)
PRODUCT(integers, int, i * p + k, k * n + j)

int main(void) {
  static const int sizes[] = {1, 7, 24, 33, MAX_SIZE};
  for (int i = 0; i < 125; i++) {
    int m = sizes[i % 5], n = sizes[i / 5 % 5], p = sizes[i / 25];
    // Set midway, so that the mode must be passed to threads that already exist.
    if (i == 60)
      fesetround(FE_UPWARD);
    check_doubles(m, n, p);
    check_transposed_floats(m, n, p);
    check_integers(m, n, p);
  }
}
