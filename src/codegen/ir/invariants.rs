//! The values that are invariant in the region. The run-time checks compute them, and the outlined
//! function receives those that it uses in its captured context.

use super::IrGenerator;
use crate::llvm::{Block, Builder, Value};
use tessera_model::index::{Cond, ParamId};
use tessera_model::scop::{
    ArrayId, BinaryOp, IntPredicate, Invariant, InvariantId, PARAM_LIMIT, Param, Type,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CapturedValue {
    Invariant(InvariantId),
    Param(ParamId),
    /// The base address of a temporary, a packed buffer or a live-out value.
    Storage(ArrayId),
    /// Whether the function runs as a team of threads.
    IsTeam,
    /// The address of the counter from which the threads fetch dynamic chunks.
    ChunkCounter,
    /// The calling thread's rounding and flushing modes.
    FloatMode,
    /// The address at which worker threads collect their exception flags.
    FloatFlags,
    /// An `i64` zero that LLVM cannot constant-fold.
    OpaqueZero,
    /// The address at which the program's value of `errno` is saved.
    Errno,
}

/// The outlined function's only argument: eight bytes for each value in `captured`.
pub struct CapturedContext {
    pub pointer: Value,
    /// The block that loads the values. It has no terminator until the function is complete.
    pub entry: Block,
    pub captured: Vec<CapturedValue>,
}

/// The function being emitted, which determines how invariant values are obtained.
pub enum EmitScope {
    /// The run-time checks compute them, and branch to `fallback` if one is out of range.
    RuntimeChecks { fallback: Block },
    /// The outlined function loads them from its argument.
    Outlined(CapturedContext),
}

impl IrGenerator<'_> {
    pub fn get_invariant(&mut self, slot: CapturedValue) -> Value {
        if let Some(&known) = self.invariants.get(&slot) {
            return known;
        }
        let ty = match slot {
            CapturedValue::Invariant(input) => self.input.scheduled.scop.invariants[input].0,
            CapturedValue::Param(_) | CapturedValue::FloatMode | CapturedValue::OpaqueZero => {
                Type::Int(64)
            }
            CapturedValue::Storage(_)
            | CapturedValue::ChunkCounter
            | CapturedValue::FloatFlags
            | CapturedValue::Errno => Type::Pointer,
            CapturedValue::IsTeam => Type::BOOL,
        };
        let value = match (&mut self.scope, slot) {
            (EmitScope::Outlined(context), _) => {
                let entry = Builder::at_end(context.entry);
                let at = entry.build_ptr_add(
                    context.pointer,
                    entry.const_int(64, 8 * context.captured.len() as i128),
                );
                context.captured.push(slot);
                entry.build_load(entry.convert_type(ty), at, 8, None)
            }
            (_, CapturedValue::Invariant(input)) => self.compute_input(input),
            (&mut EmitScope::RuntimeChecks { fallback }, CapturedValue::Param(param)) => {
                self.compute_param(param, fallback)
            }
            (_, CapturedValue::OpaqueZero) => self.builder.load_opaque_zero(),
            (_, CapturedValue::IsTeam | CapturedValue::FloatMode) => {
                self.builder.convert_type(ty).zero()
            }
            (
                _,
                CapturedValue::Storage(_)
                | CapturedValue::ChunkCounter
                | CapturedValue::FloatFlags
                | CapturedValue::Errno,
            ) => self.builder.stack_slot(8),
        };
        self.invariants.insert(slot, value);
        value
    }

    /// Stores the values of `captured` in a stack array with a stride of 8 bytes, and returns its
    /// address.
    pub fn store_invariants(&mut self, captured: &[CapturedValue]) -> Value {
        let start = self.builder.stack_slot(8 * captured.len() as u64);
        for (n, &slot) in (0..).zip(captured) {
            let value = self.get_invariant(slot);
            self.builder.build_store(
                value,
                self.builder.build_ptr_add(start, self.builder.const_int(64, 8 * n)),
                8,
                None,
            );
        }
        start
    }

    /// Computes `input` and freezes it, because an input that the program never uses may be poison.
    fn compute_input(&mut self, input: InvariantId) -> Value {
        let (ty, input) = &self.input.scheduled.scop.invariants[input];
        let value = match input {
            Invariant::External(id, _) => self.input.bindings.values[*id],
            Invariant::Rows(table) => self.get_invariant(CapturedValue::Invariant(*table)),
            Invariant::Table(pointers) => {
                let pointers: Vec<_> =
                    pointers.iter().map(|&each| CapturedValue::Invariant(each)).collect();
                self.store_invariants(&pointers)
            }
            Invariant::Computed(expr) => self.emit_scalar(expr),
            Invariant::Loaded { base, offset } => {
                let base = self.get_invariant(CapturedValue::Invariant(*base));
                let at = self.emit_byte_gep(base, offset);
                self.builder.build_load(self.builder.convert_type(*ty), at, 1, None)
            }
        };
        self.builder.build_freeze(value)
    }

    /// Computes `param`, and branches to `fallback` if its magnitude exceeds `PARAM_LIMIT`.
    fn compute_param(&mut self, param: ParamId, fallback: Block) -> Value {
        match &self.input.scheduled.scop.params[param] {
            Param::RowStride => self.builder.const_int(64, 0),
            Param::Derived(index) => {
                self.require_condition(&Cond::in_range(-PARAM_LIMIT, index, PARAM_LIMIT), fallback);
                self.emit_index(index)
            }
            Param::Invariant(input) => {
                let narrow = self.get_invariant(CapturedValue::Invariant(*input));
                let value = self.builder.build_int_resize(narrow, 64);
                if self.input.scheduled.scop.param_range(param).1 == PARAM_LIMIT {
                    let shifted = self.builder.build_binary(
                        BinaryOp::Add,
                        value,
                        self.builder.const_int(64, PARAM_LIMIT),
                    );
                    self.branch_unless(
                        self.builder.build_int_compare(
                            IntPredicate::Ule,
                            shifted,
                            self.builder.const_int(64, 2 * PARAM_LIMIT),
                        ),
                        fallback,
                    );
                }
                value
            }
        }
    }

    /// Branches to `fallback` unless `condition` holds.
    pub fn require_condition(&mut self, condition: &Cond, fallback: Block) {
        if !condition.is_true() {
            let holds = self.emit_condition(condition);
            self.branch_unless(holds, fallback);
        }
    }

    pub fn branch_unless(&self, condition: Value, target: Block) {
        let next = self.builder.new_block("tessera.guard");
        self.builder.build_cond_br(condition, next, target);
        self.builder.position_at_end(next);
    }
}
