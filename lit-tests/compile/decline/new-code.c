// LLVM spends longer on generated code than the pass does, so it is charged to the function's
// budget too. This budget would cover the isl operations of every nest.
// DEFINE: %{compile} = %cc -O2 %tessera -mllvm -tessera-options=budget=1400000 -Rpass=tessera \
// DEFINE:   -Rpass-missed=tessera -S -emit-llvm %s -o %t.ll
// RUN: %{compile} -DPRODUCTS 2>&1 | FileCheck %s
// RUN: %{compile} 2>&1 | FileCheck %s

// CHECK-DAG: remark: {{product packed|rows run side by side}}
// CHECK-DAG: remark: nest left alone: the compile budget is spent

// The call keeps each nest in a region of its own.
void separate(void);

#define FOR(i) for (long i = 0; i < n; i++)
#define PRODUCT FOR(i) FOR(j) FOR(k) C[i][j] += A[i][k] * B[k][j]; separate()
#define TRANSPOSE FOR(i) FOR(j) C[j][i] = A[i][j]; separate()
#define FOUR(nest) nest; nest; nest; nest

void many(long n, float C[restrict n][n], float A[restrict n][n], float B[restrict n][n]) {
#ifdef PRODUCTS
  PRODUCT;
  PRODUCT;
  PRODUCT;
  PRODUCT;
#else
  TRANSPOSE;
  FOUR(FOUR(TRANSPOSE));
  FOUR(FOUR(TRANSPOSE));
  TRANSPOSE;
#endif
}
