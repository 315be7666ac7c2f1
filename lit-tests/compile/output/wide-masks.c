// Vectors wider than the registers are loaded in halves. LLVM would split them wrongly, and then
// either crash or read past the end of a row of four.
// RUN: %cc -O2 %tessera -mllvm -tessera-options='ignore-profitability;vector-bits=512' \
// RUN:   -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not=masked.load.v8f64 < %t.ll
// RUN: %cc -O2 -c %t.ll -o %t.o

// CHECK: call {{.*}}masked.load.v4f64
void product(long m, long n, double C[m][n], double A[m][4], double B[4][n]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < 4; k++)
        C[i][j] += A[i][k] * B[k][j];
}

// The upper lanes of each row of C are inactive, and must be removed before the back end.
// CHECK-LABEL: define {{.*}} @narrow.tessera
// CHECK-NOT:   shufflevector <8 x i1> {{.*}} <i32 4, i32 5, i32 6, i32 7>
void narrow(int m, int n, int ld, double C[m][ld], double A[n][m], float B[n][ld]) {
  for (int k = 0; k < n; k++)
#pragma nounroll
    for (int j = 0; j < 4; j++)
      for (int i = 0; i < m; i++)
        C[i][j] += A[k][i] * B[k][j];
}
