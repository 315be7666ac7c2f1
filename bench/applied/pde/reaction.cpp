// Two species that react and diffuse, in grids that are swapped after each step.
// bench: extents = "m n t"
// bench: steady = "t"
// bench: size = "800x800x20"
// bench: arrays = "u[m][n]:positive v[m][n]:positive nu[m][n] nv[m][n]"
// bench: flops = "24 * volume"
// bench: restore = true
// bench: remarks = ["stencil tiled"]
#include "kernel.h"
#include <utility>

struct Grid {
  real *values;
  int width;
  real &operator()(int i, int j) const { return values[i * width + j]; }
  real around(int i, int j) const {
    return (*this)(i - 1, j) + (*this)(i + 1, j) + (*this)(i, j - 1) + (*this)(i, j + 1);
  }
};

KERNEL void evolve(int m, int n, int steps, real *a, real *b, real *c, real *d) {
  Grid u{a, n}, v{b, n}, next_u{c, n}, next_v{d, n};
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        real rate = u(i, j) * v(i, j) * v(i, j) / 16;
        next_u(i, j) = u(i, j) / 2 + u.around(i, j) / 8 - rate;
        next_v(i, j) = v(i, j) / 2 + v.around(i, j) / 16 + rate;
      }
    std::swap(u, next_u);
    std::swap(v, next_v);
  }
}

void run(const struct problem *p) {
  const long *e = p->extent;
  evolve(e[0], e[1], e[2], elements(p, 0), elements(p, 1), elements(p, 2), elements(p, 3));
}
