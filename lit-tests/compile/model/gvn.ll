; GVN carries A[i][j] in a register from one iteration to the next. The model reloads the element.
; RUN: %opt -passes=gvn -S %s -o %t.ll
; RUN: FileCheck %s --check-prefix=IR < %t.ll
; RUN: %opt -passes='print<tessera-scop>' -disable-output %t.ll \
; RUN:   | FileCheck %s --implicit-check-not=temporary --implicit-check-not=S1

; IR: %left = phi double
; CHECK: S0: A0[c0, c1 + 1] = fadd(A0[c0, c1], A0[c0, c1 + 1])

define void @prefix_sums(ptr %A) {
entry:
  br label %rows

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.done ]
  %row = getelementptr inbounds [100 x double], ptr %A, i64 %i
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %j.next = add nsw i64 %j, 1
  %left.at = getelementptr inbounds double, ptr %row, i64 %j
  %own.at = getelementptr inbounds double, ptr %row, i64 %j.next
  %left = load double, ptr %left.at
  %own = load double, ptr %own.at
  %sum = fadd double %left, %own
  store double %sum, ptr %own.at
  %more.columns = icmp slt i64 %j.next, 99
  br i1 %more.columns, label %columns, label %row.done

row.done:
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp slt i64 %i.next, 100
  br i1 %more.rows, label %rows, label %exit

exit:
  ret void
}
