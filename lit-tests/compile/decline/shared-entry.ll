; The header of the second loop has two predecessors outside it, so its smallest region also
; contains the first loop. That loop has a data-dependent bound, which rejects the pair.
; RUN: %opt -passes='tessera<ignore-profitability>' -pass-remarks-missed=tessera -disable-output %s 2>&1 \
; RUN:   | FileCheck %s

; CHECK: nest left alone: its region would not be a sequence of adjacent nests

target triple = "x86_64-unknown-linux-gnu"

define void @search_then_clear(i64 %n, ptr %A, i1 %should.search) {
entry:
  br i1 %should.search, label %search, label %clear
search:
  %i = phi i64 [ 0, %entry ], [ %i.next, %search ]
  %source = getelementptr inbounds i32, ptr %A, i64 %i
  %value = load i32, ptr %source
  %i.next = add nsw i64 %i, 1
  %is.found = icmp eq i32 %value, 0
  br i1 %is.found, label %clear, label %search
clear:
  %j = phi i64 [ 0, %entry ], [ 0, %search ], [ %j.next, %clear ]
  %target = getelementptr inbounds i32, ptr %A, i64 %j
  store i32 0, ptr %target
  %j.next = add nsw i64 %j, 1
  %continues = icmp slt i64 %j.next, %n
  br i1 %continues, label %clear, label %exit
exit:
  ret void
}
