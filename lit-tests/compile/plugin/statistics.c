// Concurrent compilers each append one line, and scripts/stats adds the lines up.
// DEFINE: %{stats} = %S/../../../scripts/stats
// RUN: rm -f %t.jsonl
// RUN: seq 4 | xargs -P 4 -I {} %cc -O2 -gline-tables-only %tessera -c %s -o %t.{}.o \
// RUN:   -mllvm -tessera-options=statistics=%t.jsonl 2>&1 | count 0
// RUN: count 4 < %t.jsonl
// RUN: FileCheck %s --check-prefix=RECORD < %t.jsonl
// RUN: %{stats} %t.jsonl | FileCheck %s

// CHECK:      Modules: 4
// CHECK:      Nests: 16
// CHECK-NEXT:   rejected 12 75.0%
// CHECK-NEXT:   optimised 4 25.0%
// CHECK:      Rejected: 12
// CHECK-NEXT:   unknown-call 8 66.7%
// CHECK-NEXT:     4 größe "a"\tb
// CHECK-NEXT:     4 unknown
// CHECK-NEXT:   single-loop 4 33.3%
// CHECK:      Time in the pass:
// CHECK-DAG:    detection
// CHECK-DAG:    build-scop
// CHECK-DAG:    rewrite
// CHECK-DAG:    schedule
// CHECK-DAG:    verify
// CHECK-DAG:    build-ast
// CHECK-DAG:    codegen
// CHECK:      Slowest modules:
// CHECK-NEXT:   statistics.c

// The options do not change the output.
// RUN: %cc -O2 -gline-tables-only %tessera -c %s -o %t.o -mllvm -tessera-options=debug-log 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOG
// RUN: %cc -O2 -gline-tables-only %tessera -c %s -o %t.silent.o
// RUN: cmp %t.o %t.silent.o
// RUN: cmp %t.1.o %t.silent.o

// RUN: not %cc -O2 %tessera -c %s -o %t.o -mllvm -tessera-options=statistics=%t.missing/file 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: error: cannot write Tessera's statistics to '{{.*}}.missing/file': No such file

// RUN: echo '{"module": "truncated' >> %t.jsonl
// RUN: not %{stats} %t.jsonl 2>&1 | FileCheck %s --check-prefix=MALFORMED
// MALFORMED: error: {{.*}}.jsonl:5: not a Tessera statistics record

// LOG:      tessera: function product: region with the nests at lines 2
// LOG-NEXT: tessera: build-scop: {{[0-9.]+}} ms
// LOG:      tessera: accepted, for {{[1-9][0-9]+}} of the budget
#include "../Inputs/product.c"

double unknown(double), renamed(double) __asm__("größe \"a\"\tb");

void call_unknown(long n, double A[n][n]) {
  // RECORD:      "cause_line":[[@LINE+6]],"function":"call_unknown","line":[[@LINE+4]],
  // RECORD-SAME: "outcome":"rejected","reason":"unknown-call","subject":"unknown"
  // LOG:      tessera: function call_unknown: region with the nests at lines [[@LINE+2]]
  // LOG-NEXT: tessera: rejected, for 0 of the budget: it calls `unknown`, {{.*}} (line [[@LINE+3]])
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[j][i] = unknown(A[j][i]);
}

void call_renamed(long n, double A[n][n]) {
  // RECORD-SAME: "subject":"größe \"a\"\tb"
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[j][i] = renamed(A[j][i]);
}

void scale(long n, double *A) {
  for (long i = 0; i < n; i++)
    A[i] *= 2;
}
