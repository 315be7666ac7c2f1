; Loop properties that clang's pragmas cannot express.
; RUN: %opt -passes='print<tessera-ast>' -disable-output %s | FileCheck %s

; Of two conflicting hints, the more conservative one is kept.
; CHECK-LABEL: function conflicting
; CHECK-NEXT:  // from loop {{[0-9]+}}; llvm.loop.unroll.count = 4; llvm.loop.vectorize.width = 1{{$}}

; CHECK-LABEL: function nothing_unasked
; CHECK-NEXT:  nest left alone: a loop has the hint llvm.loop.disable_nonforced

define void @conflicting(ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds double, ptr %A, i64 %i
  store double 1.0, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  ret void
}

define void @nothing_unasked(ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds double, ptr %A, i64 %i
  store double 1.0, ptr %at
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %exit, !llvm.loop !1

exit:
  ret void
}

!0 = distinct !{!0, !2, !3, !4, !5}
!1 = distinct !{!1, !6}
!2 = !{!"llvm.loop.unroll.enable"}
!3 = !{!"llvm.loop.unroll.count", i32 4}
!4 = !{!"llvm.loop.vectorize.enable", i1 false}
!5 = !{!"llvm.loop.vectorize.width", i32 8}
!6 = !{!"llvm.loop.disable_nonforced"}
