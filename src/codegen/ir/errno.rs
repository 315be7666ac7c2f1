//! Hides the changes that the scratch pool and the OpenMP runtime make to `errno`. The program's
//! value is saved in a stack slot, and is in `errno` only while the program's statements run.

use super::{CapturedValue, IrGenerator};
use crate::codegen::imports::may_clobber_errno;
use crate::llvm::Value;
use tessera_model::scop::{Stmt, Type};

impl IrGenerator<'_> {
    pub fn emit_errno_address(&self) -> Value {
        self.builder.call_named(
            self.input.platform.errno_function(),
            self.builder.convert_type(Type::Pointer),
            &[],
        )
    }

    fn copy_int(&self, from: Value, to: Value) {
        self.builder.build_store(
            self.builder.build_load(self.builder.convert_type(Type::Int(32)), from, 4, None),
            to,
            4,
            None,
        );
    }

    pub fn save_errno(&mut self) {
        if may_clobber_errno(self.input.scheduled, self.input.platform) {
            let element = self.get_invariant(CapturedValue::Errno);
            self.copy_int(self.emit_errno_address(), element);
        }
    }

    pub fn restore_errno(&mut self) {
        if may_clobber_errno(self.input.scheduled, self.input.platform) {
            let element = self.get_invariant(CapturedValue::Errno);
            self.copy_int(element, self.emit_errno_address());
        }
    }

    /// Emits `statements`, which only the calling thread runs, with the program's value in `errno`.
    pub fn with_program_errno(&mut self, statements: impl FnOnce(&mut Self)) {
        if !self.input.scheduled.scop.stmts.iter().any(Stmt::sets_errno) {
            return statements(self);
        }
        self.restore_errno();
        statements(self);
        self.save_errno();
    }
}
