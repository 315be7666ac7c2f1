// The prologue and epilogue of a contraction are fused into the first and last reduction tile.
// RUN: %ir %s | %opt -passes='print<tessera-ast;register-tile=4x8;cache-tile=96x256x512>' \
// RUN:   -disable-output | FileCheck %s --strict-whitespace

#define FOR(i) for (long i = 0; i < 1024; i++)
typedef double matrix[1024][1024];

// CHECK-LABEL: function layer
// CHECK:       #pragma minimal dependence distance: 1
// CHECK-NEXT:  for ([[K:c[0-9]]] = 0; [[K]] <= 3;
// CHECK:       {{^}}[[TILE: +]]if ([[K]] == 0)
// CHECK:         S0: {{.*}} = A0[
// CHECK:       {{^}}[[TILE]]// register tile 4x8
// CHECK:         S1: {{.*}} = fma(PackedA
// CHECK:       {{^}}[[TILE]]if ([[K]] == 3)
// CHECK:         S2: {{.*}} = select(
void layer(matrix C, matrix A, matrix B, double *bias) {
  FOR(i) FOR(j) {
    double sum = bias[j];
    FOR(k) sum += A[i][k] * B[k][j];
    C[i][j] = sum > 0 ? sum : 0;
  }
}

// The epilogue reads another output element, so it runs after the contraction's loops.
// CHECK-LABEL: function running_sum
// CHECK:       S0: {{.*}} = fma(PackedA
// CHECK:       {{^[}]}}
// CHECK:       S1{{[:(]}}
void running_sum(matrix C, matrix A, matrix B) {
  FOR(i) {
    FOR(k) FOR(j) C[i][j] += A[i][k] * B[k][j];
    FOR(j) if (j > 0) C[i][j] += C[i][j - 1];
  }
}

// So does an epilogue that overwrites an operand.
// CHECK-LABEL: function overwrites_operand
// CHECK:       S0: {{.*}} = fma(PackedA
// CHECK:       {{^[}]}}
// CHECK:       S1{{[:(]}}
void overwrites_operand(matrix C, matrix A, matrix B) {
  FOR(i) FOR(k) FOR(j) C[i][j] += A[i][k] * B[k][j];
  FOR(i) FOR(j) B[i][j] = C[i][j] + 1;
}
