//! Passes the caller's floating-point mode to the other threads of a team, and their exception
//! flags back to the caller.

use super::{CapturedValue, IrGenerator};
use crate::llvm::Value;
use crate::platform::Architecture;
use tessera_model::scop::{BinaryOp, Type};

/// The exception flags in x86's MXCSR.
const MXCSR_FLAGS: i128 = 0x3f;

impl IrGenerator<'_> {
    /// Returns the rounding, flushing and trapping modes, as an `i64`.
    pub fn read_float_mode(&self) -> Value {
        let b = &self.builder;
        match self.input.platform.architecture {
            Architecture::X86 => {
                let slot = b.stack_slot(4);
                b.call_intrinsic("x86.sse.stmxcsr", b.void(), &[slot]);
                b.build_int_resize(b.build_load(b.convert_type(Type::Int(32)), slot, 4, None), 64)
            }
            Architecture::AArch64 => {
                b.call_intrinsic("aarch64.get.fpcr", b.convert_type(Type::Int(64)), &[])
            }
            _ => b.build_int_resize(
                b.call_intrinsic("get.rounding", b.convert_type(Type::Int(32)), &[]),
                64,
            ),
        }
    }

    /// On x86 this also sets the exception flags to those in `mode`.
    fn write_float_mode(&self, mode: Value) {
        let b = &self.builder;
        match self.input.platform.architecture {
            Architecture::X86 => {
                let slot = b.stack_slot(4);
                b.build_store(b.build_int_resize(mode, 32), slot, 4, None);
                b.call_intrinsic("x86.sse.ldmxcsr", b.void(), &[slot])
            }
            Architecture::AArch64 => b.call_intrinsic("aarch64.set.fpcr", b.void(), &[mode]),
            _ => b.call_intrinsic("set.rounding", b.void(), &[b.build_int_resize(mode, 32)]),
        };
    }

    /// Returns the exception flags as an `i64`, which is 0 if LLVM cannot read them.
    fn read_float_flags(&self) -> Value {
        let b = &self.builder;
        match self.input.platform.architecture {
            Architecture::X86 => {
                b.build_binary(BinaryOp::And, self.read_float_mode(), b.const_int(64, MXCSR_FLAGS))
            }
            Architecture::AArch64 => {
                b.call_intrinsic("aarch64.get.fpsr", b.convert_type(Type::Int(64)), &[])
            }
            _ => b.const_int(64, 0),
        }
    }

    fn write_float_flags(&self, flags: Value) {
        let b = &self.builder;
        match self.input.platform.architecture {
            Architecture::X86 => {
                let mode = b.build_binary(
                    BinaryOp::And,
                    self.read_float_mode(),
                    b.const_int(64, !MXCSR_FLAGS),
                );
                self.write_float_mode(b.build_binary(BinaryOp::Or, mode, flags));
            }
            Architecture::AArch64 => _ = b.call_intrinsic("aarch64.set.fpsr", b.void(), &[flags]),
            _ => {}
        }
    }

    /// Sets the caller's mode in a worker thread and clears its flags. Returns the thread's
    /// previous mode and flags.
    pub fn enter_float_environment(&mut self) -> Vec<Value> {
        let saved = vec![self.read_float_mode(), self.read_float_flags()];
        let mode = self.get_invariant(CapturedValue::FloatMode);
        self.write_float_mode(mode);
        self.write_float_flags(self.builder.const_int(64, 0));
        saved
    }

    /// Publishes the flags that a worker thread has raised, and restores the mode and flags in
    /// `saved`.
    pub fn leave_float_environment(&mut self, saved: &[Value]) {
        let shared_flags = self.get_invariant(CapturedValue::FloatFlags);
        self.builder.fetch_or(shared_flags, self.read_float_flags());
        self.write_float_mode(saved[0]);
        self.write_float_flags(saved[1]);
    }

    /// Adds the flags that the worker threads have published to those of the calling thread.
    pub fn merge_float_flags(&mut self) {
        let shared_flags = self.get_invariant(CapturedValue::FloatFlags);
        let raised = self.builder.build_load(
            self.builder.convert_type(Type::Int(64)),
            shared_flags,
            8,
            None,
        );
        self.write_float_flags(self.builder.build_binary(
            BinaryOp::Or,
            self.read_float_flags(),
            raised,
        ));
    }
}
