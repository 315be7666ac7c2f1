// Each loop of the AST is annotated with the dependences that it carries.
// RUN: %ir %s | %opt -passes='print<tessera-ast;parallel;identity>' -disable-output \
// RUN:   | grep -v '// from' | FileCheck %s --implicit-check-not='#pragma'

// CHECK-LABEL: function independent
// CHECK-NEXT:  #pragma omp parallel for
// CHECK-NEXT:  for (c0 =
// CHECK-NEXT:    #pragma simd
// CHECK-NEXT:    for (c1 =
void independent(long n, double A[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i][j] += 1;
}

// CHECK-LABEL: function rows_apart
// CHECK-NEXT:  #pragma minimal dependence distance: 3
// CHECK-NEXT:  for (c0 =
// CHECK-NEXT:    #pragma simd
// CHECK-NEXT:    for (c1 =
void rows_apart(long n, double A[n][n]) {
  for (long i = 3; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i][j] = A[i - 3][j] + 1;
}

// CHECK-LABEL: function two_distances
// CHECK-NEXT:  #pragma minimal dependence distance: 4
// CHECK-NEXT:  for (c0 =
void two_distances(long n, double *A) {
  for (long i = 7; i < n; i++)
    A[i] = A[i - 7] + A[i - 4];
}
