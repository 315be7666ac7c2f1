// The total of a table of integers, taken column by column.
// bench: arrays = "table[m][n]:int32 result[1]:int32"
// bench: flops = "m * n"
// bench: size = "5000"
// bench: remarks = ["outer loop moved"]
#include "kernel.h"

KERNEL void add_up(int m, int n, int table[m][n], unsigned *result) {
  unsigned total = 0;
  for (int column = 0; column < n; column++)
    for (int row = 0; row < m; row++)
      total += table[row][column];
  *result = total;
}

void run(const struct problem *p) {
  const long *e = p->extent;
  add_up(e[0], e[1], p->array[0], p->array[1]);
}
