// With threads, a reassociable reduction has a partial result for each outer iteration.
// RUN: %ir %s | %opt -passes='print<tessera-ast;parallel>' -disable-output \
// RUN:   | FileCheck %s --implicit-check-not='reduction(' --implicit-check-not='{{Start|Join}}'

#define FOR(i) for (long i = 0; i < n; i++)

// CHECK-LABEL: function integers
// CHECK:       StartS1(
// CHECK:       #pragma omp parallel for reduction(add: [[TOTAL:T[0-9]]])
// CHECK-NOT:     S1: [[TOTAL]][
// CHECK:         S1: [[PARTIAL:T[0-9]]][{{.+}}] = add({{.*}}[[PARTIAL]][
// CHECK:       #pragma minimal dependence distance: 1
// CHECK-NEXT:  for (
// CHECK-NEXT:    JoinS1(
unsigned integers(long n, unsigned A[n][n]) {
  unsigned total = 0;
  FOR(j) FOR(i) total += A[i][j];
  return total;
}

// CHECK-LABEL: function largest
// CHECK:       StartS1(
// CHECK:       #pragma omp parallel for reduction(smax: T{{[0-9]}})
// CHECK:       JoinS1(
int largest(long n, int A[n][n]) {
  int best = 0;
  FOR(j) FOR(i) best = A[i][j] > best ? A[i][j] : best;
  return best;
}

// CHECK-LABEL: function reassociated
// CHECK:       StartS1(
// CHECK:       #pragma omp parallel for reduction(fadd: T{{[0-9]}})
// CHECK:       JoinS1(
double reassociated(long n, double A[n][n]) {
#pragma clang fp reassociate(on)
  double total = 0;
  FOR(j) FOR(i) total += A[i][j];
  return total;
}

// CHECK-LABEL: function exact
// CHECK-NOT:   omp parallel
double exact(long n, double A[n][n]) {
  double total = 0;
  FOR(j) FOR(i) total += A[i][j];
  return total;
}

// CHECK-LABEL: function observed
// CHECK-NOT:   omp parallel
void observed(long n, unsigned A[n][n]) {
  unsigned total = 0;
  FOR(j) FOR(i) A[i][j] = total += A[i][j];
}
