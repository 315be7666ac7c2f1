// A loop may test its bound at the top or in the middle.
// RUN: %plain-ir | %opt -passes='print<tessera-scop>' -disable-output | FileCheck %s

// CHECK-LABEL: function top
// CHECK:       { S0[i0] : 0 <= i0 < p0 }
void top(long n, double *A) {
  for (long i = 0; i < n; i++)
    A[i] += 1;
}

// CHECK-LABEL: function middle
// CHECK:       { S0[i0] : 0 <= i0 <= p0 }
// CHECK:       { S1[i0] : 0 <= i0 < p0 }
void middle(long n, double *A, double *B) {
  for (long i = 0;; i++) {
    A[i] = 1;
    if (i >= n)
      break;
    B[i] = 2;
  }
}

// CHECK-LABEL: function by_data
// CHECK-NEXT:  nest left alone: a loop bound is not affine
void by_data(double *A) {
  for (long i = 0; A[i] > 0; i++)
    A[i] += 1;
}
