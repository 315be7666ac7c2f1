// A stride may be a sum, as that of a flat grid with a halo is.
// RUN: %ir %s | %opt -passes='print<tessera-scop>' -disable-output | FileCheck %s

// CHECK-LABEL: function halo
// CHECK:       param p1 = p0 + 2
// CHECK:       array A0: at %u, strides [8*p1, 8]
// CHECK:       S0: A1[c0 + 1, c1 + 1] = fadd(A0[c0, c1 + 1], A0[c0 + 1, c1 + 2])
void halo(long n, double *u, double *v) {
  for (long y = 1; y <= n; y++)
    for (long x = 1; x <= n; x++)
      v[y * (n + 2) + x] = u[(y - 1) * (n + 2) + x] + u[y * (n + 2) + x + 1];
}

// These rows are longer than the stride, so the run-time checks pass only for a single row.
// CHECK-LABEL: function overrun
// CHECK:       assume (p0 == 1 || 8*p1 >= 8*p0 + 24)
void overrun(long n, double *u) {
  for (long y = 0; y < n; y++)
    for (long x = 0; x < n + 3; x++)
      u[y * (n + 2) + x] += 1;
}

// LLVM adds 0xffffffff to the wide index here, and then shifts the high bits out.
// CHECK-LABEL: function bracketed
// CHECK:       S0: A0[c0 + 1, c1 + 1] = fadd(A0[c0 + 1, c1], A0[c0, c1 + 2])
void bracketed(int n, int m, double *u) {
  for (int y = 1; y < n; y++)
    for (int x = 1; x < (y < m - 1 ? y : m - 1); x++)
      u[y * m + x] = u[y * m + (x - 1)] + u[(y - 1) * m + (x + 1)];
}
