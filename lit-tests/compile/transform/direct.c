// With constant extents, a contraction has only its packed or only its unpacked version.
// RUN: %check-remarks --implicit-check-not=product
// RUN: FileCheck %s --check-prefix=IR < %t.ll

#define FOR(i, n) for (long i = 0; i < n; i++)
#define MULTIPLY(n) FOR(i, n) FOR(k, n) FOR(j, n) C[i][j] += A[i][k] * B[k][j]

// IR-LABEL: define {{.*}} @small(
// IR-NOT:   @tessera.acquire_scratch
// IR:       {{^}}}
void small(double C[48][48], double A[48][48], double B[48][48]) {
  // CHECK: :[[@LINE+1]]:3: remark: small product run in
  MULTIPLY(48);
}

// IR-LABEL: define {{.*}} @large(
// IR:       call {{.*}} @tessera.acquire_scratch(
void large(double C[2000][2000], double A[2000][2000], double B[2000][2000]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed
  MULTIPLY(2000);
}
