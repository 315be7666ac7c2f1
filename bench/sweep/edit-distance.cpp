// The edit distance between each prefix of one string and each prefix of another.
// bench: arrays = "table[m+1][n+1]:int32 a[m]:letter b[n]:letter"
// bench: flops = "6 * m * n"
// bench: size = "6000"
// bench: remarks = ["wavefront"]
#include "kernel.h"
#include <algorithm>
#include <string_view>

KERNEL void edit_distances(int *table, std::string_view a, std::string_view b) {
  auto entry = [=](size_t i, size_t j) -> int & { return table[i * (b.size() + 1) + j]; };
  for (size_t j = 0; j <= b.size(); j++)
    entry(0, j) = j;
  for (size_t i = 1; i <= a.size(); i++) {
    entry(i, 0) = i;
    for (size_t j = 1; j <= b.size(); j++) {
      int gap = std::min(entry(i - 1, j), entry(i, j - 1)) + 1;
      entry(i, j) = std::min(gap, entry(i - 1, j - 1) + (a[i - 1] != b[j - 1]));
    }
  }
}

void run(const problem *p) {
  auto text = [p](int array, size_t size) {
    return std::string_view(static_cast<const char *>(p->array[array]), size);
  };
  edit_distances(static_cast<int *>(p->array[0]), text(1, p->m), text(2, p->n));
}
