// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// The rows of a table of pointers have no fixed stride. An offset cannot move between the
// row and the column, as it can in a flat array: A[i][-1] is not the end of the row before.
#include "support/trap.h"

#define FOR(i, n) for (long i = 0; i < n; i++)

enum { N = 24, ROWS = 2 * N };

__attribute__((noinline)) void odd_rows(long n, long offset, double C[restrict n][n], double **A) {
  FOR(i, n) FOR(j, n) C[i][j] += A[2 * i + offset][j];
}

__attribute__((noinline)) void add_reversed_rows(long n, double C[restrict n][n], double **A) {
  FOR(i, n) FOR(j, n) C[i][j] += A[i][-1 - j];
}

__attribute__((noinline)) void update_ghost_column(long n, double **U, double **V) {
  FOR(i, n) {
    U[i][-1] = V[i][n - 1];
    FOR(j, n) U[i][j] = 0.5 * U[i][j - 1] + V[i][j];
  }
}

static double pool[ROWS][2 * N], *table[ROWS], result[N][N];
static volatile long size = N, one = 1;

__attribute__((optnone)) static void print_checksum(const char *label, long count,
                                                    double elements[][N]) {
  double sum = 0;
  FOR(i, count) FOR(j, N) sum += elements[i][j] * (i + j + 1);
  printf("%s: %a\n", label, sum);
}

__attribute__((optnone)) int main(void) {
  FOR(i, ROWS) {
    table[i] = &pool[i][N];
    FOR(j, 2 * N) pool[i][j] = i + j % 13;
  }
  EXPECT_VERSION(OPTIMISED, odd_rows(size, one, result, table));
  print_checksum("odd rows", N, result);
  EXPECT_VERSION(OPTIMISED, add_reversed_rows(size, result, table));
  print_checksum("backwards", N, result);
  EXPECT_VERSION(OPTIMISED, update_ghost_column(size, table, table + N));
  print_checksum("ghost column", 2 * ROWS, (void *)pool);
}
