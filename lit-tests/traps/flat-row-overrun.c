// RUN: bash %S/support/same-as-O0.sh %s %t %tessera

// A flat array indexed as i * stride + j with int arithmetic, where the stride may be shorter
// than a row, zero or negative, so different (i, j) pairs can name the same element.
#include "support/trap.h"

__attribute__((noinline)) void update_columns(unsigned *a, int rows, int cols, int stride) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      a[i * stride + j] = 3 * a[i * stride + j] + i + 2 * j;
}

__attribute__((noinline)) void update_shifted_columns(unsigned *a, long rows, long cols,
                                                      long stride, long shift) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      a[i * stride + j] += 3 * a[i * stride + j + shift] + 1;
}

enum { SIZE = 16384 };
static unsigned pool[SIZE];
static volatile int cases[][4] = {
    {70, 70, 70, 0},  {70, 70, 80, 10}, {70, 70, 80, 11}, {70, 70, 69, 1},
    {70, 70, 1, 0},   {70, 70, 0, 0},   {70, 70, -70, 1}, {70, 70, -3, -1},
    {70, 70, 70, -1}, {70, 70, 70, 70}, {0, 70, 70, 0},   {70, -1, 70, 0}};

int main(void) {
  for (int t = 0; t < 12; t++) {
    int rows = cases[t][0], cols = cases[t][1], stride = cases[t][2], shift = cases[t][3];
    enum version expected = rows <= 0 || cols <= 0 ? EITHER : stride < cols ? ORIGINAL : OPTIMISED;
    fill_integers(pool, SIZE);
    EXPECT_VERSION(expected, update_columns(pool + SIZE / 2, rows, cols, stride));
    printf("sweep %dx%d stride=%d %016llx\n", rows, cols, stride, hash_integers(pool, SIZE));
    fill_integers(pool, SIZE);
    // A shifted access that leaves its row may fail the run-time check.
    if (expected == OPTIMISED && (shift < 0 || cols + shift > stride))
      expected = EITHER;
    EXPECT_VERSION(expected, update_shifted_columns(pool + SIZE / 2, rows, cols, stride, shift));
    printf("shifted %dx%d stride=%d shift=%d %016llx\n", rows, cols, stride, shift,
           hash_integers(pool, SIZE));
  }
  return 0;
}
