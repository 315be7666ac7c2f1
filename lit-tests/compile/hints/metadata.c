// Generated loops have metadata for their hints, their parallel accesses and their alias scopes.
// RUN: %plain-ir | %opt -passes='tessera<identity>' -S > %t.ll
// RUN: FileCheck %s --check-prefix=PARALLEL < %t.ll
// RUN: FileCheck %s --check-prefix=CARRIED < %t.ll

// PARALLEL:     define internal void @parallel.tessera(
// PARALLEL:     load double, {{.*}} !alias.scope ![[#READ:]], !noalias ![[#NOT_READ:]], !llvm.access.group ![[#GROUP:]]
// PARALLEL:     store double {{.*}} !alias.scope ![[#WRITE:]], !noalias ![[#NOT_WRITE:]], !llvm.access.group ![[#GROUP]]
// PARALLEL:     br i1 {{.*}} !llvm.loop ![[#LOOP:]]
// PARALLEL-DAG: ![[#READ]] = !{![[#B:]]}
// PARALLEL-DAG: ![[#WRITE]] = !{![[#A:]]}
// PARALLEL-DAG: ![[#NOT_READ]] = !{![[#A]],
// PARALLEL-DAG: ![[#NOT_WRITE]] = !{![[#B]],
// PARALLEL-DAG: ![[#ACCESSES:]] = !{!"llvm.loop.parallel_accesses", ![[#GROUP]]}
// PARALLEL-DAG: ![[#HINT:]] = !{!"llvm.loop.unroll.count", i32 3}
// PARALLEL-DAG: ![[#LOOP]] = distinct !{![[#LOOP]], {{.*}}![[#HINT]], {{.*}}![[#ACCESSES]]}
void parallel(long n, double *A, double *B) {
#pragma clang loop unroll_count(3)
  for (long i = 0; i < n; i++)
    A[i] = B[i] + 1;
}

// CARRIED:     define internal void @carried.tessera(
// CARRIED-NOT: llvm.access.group
// CARRIED:     store double {{.*}} !alias.scope
// CARRIED-NOT: llvm.access.group
// CARRIED:     {{^[}]}}
void carried(long n, double *A, double *B) {
  for (long i = 0; i < n; i++)
    A[i + 2] = A[i] + B[i];
}
