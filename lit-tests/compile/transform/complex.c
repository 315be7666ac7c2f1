// C's complex contractions run in micro-kernels, and keep the library's slow path for NaN.
// RUN: %check-remarks --implicit-check-not=product
// RUN: FileCheck %s --check-prefix=IR < %t.ll

#define FOR(i) for (long i = 0; i < n; i++)
typedef double _Complex number;

// IR-LABEL: define internal {{.*}} @multiply.tessera(
// IR-DAG:   fmul <{{[0-9]+}} x double>
// IR-DAG:   call {{.*}} @__muldc3(
void multiply(long n, number C[n][n], number A[n][n], number B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  FOR(i) FOR(k) FOR(j) C[i][j] += A[i][k] * B[k][j];
}

// A quotient is a call to the library at every step.
void divide(long n, number C[n][n], number A[n][n], number B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone
  FOR(i) FOR(k) FOR(j) C[i][j] += A[i][k] / B[k][j];
}
