// An affine condition constrains the domain, and any other becomes the statement's predicate.
// RUN: %ir %s | %opt -passes='print<tessera-scop>' -disable-output | FileCheck %s

// CHECK-LABEL: function affine
// CHECK:       S0: A0[c0, c1] = fadd(A0[c0, c1], 1.0)
// CHECK-NEXT:    { S0[i0, i1] : i0 >= 0 and 0 <= i1 < p0 - i0 }
void affine(long n, double A[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (i + j < n)
        A[i][j] += 1;
}

// CHECK-LABEL: function every_third
// CHECK:       S0: A0[c0] = fadd(A0[c0], 1.0)
// CHECK-NEXT:    { S0[i0] : (i0) mod 3 = 0 and 0 <= i0 < p0 }
void every_third(long n, double *A) {
  for (long i = 0; i < n; i++)
    if (i % 3 == 0)
      A[i] += 1;
}

// CHECK-LABEL: function by_data
// CHECK:       S0: if (ogt(A0[c0], 0.0)) A1[c0] = 1.0
// CHECK-NEXT:    { S0[i0] : 0 <= i0 < p0 }
void by_data(long n, double *A, double *B) {
  for (long i = 0; i < n; i++)
    if (B[i] > 0)
      A[i] = 1;
}
