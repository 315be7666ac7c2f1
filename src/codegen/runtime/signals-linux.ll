; Returns whether the calling thread may be running a signal handler, in which the OpenMP runtime
; must not be called. The kernel blocks a signal while its handler runs, so this looks for a blocked
; signal that has a handler.
define zeroext i1 @tessera.is_in_signal_handler() {
entry:
  %mask = alloca i64
  %action = alloca i64, i64 4
  %mask_address = ptrtoint ptr %mask to i64
  %action_address = ptrtoint ptr %action to i64
  store i64 0, ptr %mask
  store i64 0, ptr %action
  %unused = call i64 @tessera.call_rt_sigprocmask(i64 0, i64 0, i64 %mask_address, i64 8, i64 0, i64 0)
  %blocked = load i64, ptr %mask
  br label %next

next:
  %remaining = phi i64 [ %blocked, %entry ], [ %others, %query ]
  %is_done = icmp eq i64 %remaining, 0
  br i1 %is_done, label %done, label %query

query:
  %bit = call i64 @llvm.cttz.i64(i64 %remaining, i1 true)
  %signal = add i64 %bit, 1
  %lower = add i64 %remaining, -1
  %others = and i64 %remaining, %lower
  %ignored = call i64 @tessera.call_rt_sigaction(i64 %signal, i64 0, i64 %action_address, i64 8, i64 0, i64 0)
  ; SIG_DFL is 0, and SIG_IGN is 1.
  %handler = load i64, ptr %action
  %has_handler = icmp ugt i64 %handler, 1
  br i1 %has_handler, label %done, label %next

done:
  %result = phi i1 [ false, %next ], [ true, %query ]
  ret i1 %result
}
