//! Acquires the memory for the packed buffers and temporaries from the scratch pool.

use super::GuardBuilder;
use crate::codegen::ir::{CapturedValue, ControlFlow, compute_padded_bytes, list_pooled_buffers};
use crate::codegen::runtime::{ScratchPool, link_scratch_pool};
use crate::llvm::Value;
use tessera_model::scop::{BinaryOp, IntPredicate, Type};

impl GuardBuilder<'_> {
    /// Takes one block from the scratch pool for all buffers, or null if none is needed at run
    /// time. If `is_realtime`, the original loops run whenever one is needed.
    pub(super) fn acquire_scratch(
        &mut self,
        team_size: Option<Value>,
        is_realtime: bool,
    ) -> Option<(Value, ScratchPool)> {
        let mut starts = Vec::new();
        let mut total = self.ir.builder.const_int(64, 0);
        for (array, layout) in list_pooled_buffers(self.ir.input.scheduled) {
            let bytes = self.ir.emit_index(&compute_padded_bytes(layout));
            let copies = team_size
                .filter(|_| layout.threaded_loop_count > 0)
                .unwrap_or(self.ir.builder.const_int(64, 1));
            starts.push((array, total));
            total = self.ir.builder.build_binary(
                BinaryOp::Add,
                total,
                self.ir.builder.build_binary(BinaryOp::Mul, bytes, copies),
            );
        }
        if starts.is_empty() {
            return None;
        }
        let pointer = self.ir.builder.convert_type(Type::Pointer);
        let is_needed = self.ir.builder.build_int_compare(
            IntPredicate::Ne,
            total,
            self.ir.builder.const_int(64, 0),
        );
        if is_realtime {
            self.emit_value_check(self.ir.builder.build_int_compare(
                IntPredicate::Eq,
                total,
                self.ir.builder.const_int(64, 0),
            ));
            self.ir.invariants.extend(
                starts.iter().map(|&(array, _)| (CapturedValue::Storage(array), pointer.zero())),
            );
            return None;
        }
        let pool = link_scratch_pool(self.ir.builder.block().function(), self.ir.input.platform);
        let acquire = |e: &mut Self| {
            let memory = e.ir.builder.build_call(pool.acquire, pointer, &[total]);
            e.ir.restore_errno();
            vec![memory]
        };
        let memory = self.build_merged_if_else(is_needed, acquire, |_| vec![pointer.zero()])[0];
        let is_acquired =
            self.ir.builder.build_int_compare(IntPredicate::Ne, memory, pointer.zero());
        self.emit_value_check(self.ir.builder.build_int_compare(
            IntPredicate::Eq,
            is_acquired,
            is_needed,
        ));
        for (array, start) in starts {
            self.ir.invariants.insert(
                CapturedValue::Storage(array),
                self.ir.builder.build_ptr_add(memory, start),
            );
        }
        Some((memory, pool))
    }
}
