; The inner loop has two back edges, which clang's earlier passes would have merged.
; RUN: %opt -passes=tessera -pass-remarks-missed=tessera -disable-output %s 2>&1 | FileCheck %s

; CHECK: nest left alone: a loop has no unique latch

target triple = "x86_64-unknown-linux-gnu"

define void @two_latches(i64 %n, ptr %A) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %outer.latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %body ], [ %j.next, %clear ]
  %j.next = add nsw i64 %j, 1
  %is.inside = icmp slt i64 %j, %n
  br i1 %is.inside, label %body, label %outer.latch
body:
  %address = getelementptr inbounds [1000 x i32], ptr %A, i64 %j, i64 %i
  %value = load i32, ptr %address
  %is.negative = icmp slt i32 %value, 0
  br i1 %is.negative, label %clear, label %inner
clear:
  store i32 0, ptr %address
  br label %inner
outer.latch:
  %i.next = add nsw i64 %i, 1
  %continues = icmp slt i64 %i.next, %n
  br i1 %continues, label %outer, label %exit
exit:
  ret void
}
