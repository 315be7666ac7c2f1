//! Scalar statements.

use super::{ControlFlow, IrGenerator};
use crate::llvm::Value;
use tessera_model::ast::Assignment;
use tessera_model::scop::{CastOp, IntPredicate, StmtId, Type};

impl IrGenerator<'_> {
    pub fn set_source_location(&self, stmt: StmtId) {
        self.builder.set_debug_location(
            self.input.bindings.values[self.input.scheduled.scop.stmts[stmt].origin],
        );
    }

    /// Returns whether `a` and `b`, of type `ty`, have different bit patterns.
    pub fn emit_bitwise_inequality(&self, ty: Type, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|x| {
            if ty.is_float() {
                self.builder.build_cast(CastOp::BitCast, x, Type::Int(8 * ty.bytes() as u32))
            } else {
                x
            }
        });
        self.builder.build_int_compare(IntPredicate::Ne, a, b)
    }

    pub fn emit_assignment(&mut self, assignment: &Assignment) {
        let Assignment { stmt, write: target, value, predicate, elide_silent_store } = assignment;
        self.set_source_location(*stmt);
        let store = |e: &mut Self, value| {
            let at = e.emit_address(target);
            e.emit_access(target, |b, align| b.build_store(value, at, align, None));
        };
        if let Some(test) = predicate {
            return self.emit_predicated(test, value, store);
        }
        let value = self.emit_scalar(value);
        if !elide_silent_store {
            return store(self, value);
        }
        let old = self.load_scalar(target);
        self.build_if(self.emit_bitwise_inequality(target.ty, old, value), |e| store(e, value));
    }
}
