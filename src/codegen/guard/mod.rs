//! The code in the user's function: run-time checks, scratch memory, the call and its outputs.

mod alias_checks;
mod scratch;
mod team;

pub use team::OPENMP_IMPORTS;

use super::CodegenInput;
use super::ir::{CapturedValue, ControlFlow, EmitScope, IrGenerator, list_pooled_buffers};
use crate::frontend::Output;
use crate::llvm::{Block, Function, Value};
use alias_checks::sum_range_bytes;
use tessera_model::index::Cond;
use tessera_model::scop::{IntPredicate, Stmt};

/// The limit on the size of a buffer, which keeps size computations from overflowing.
const MAX_BUFFER_BYTES: i128 = 1 << 40;
/// A temporary above this size must be no larger than the program's own arrays.
const MAX_UNCONDITIONAL_BUFFER_BYTES: i128 = 1 << 24;

/// Emits straight-line code that branches to `fallback` as soon as a check fails.
pub struct GuardBuilder<'a> {
    pub ir: IrGenerator<'a>,
    fallback: Block,
}

impl<'a> ControlFlow<'a> for GuardBuilder<'a> {
    fn ir(&mut self) -> &mut IrGenerator<'a> {
        &mut self.ir
    }
}

impl<'a> GuardBuilder<'a> {
    pub fn new(entry: Block, fallback: Block, input: &'a CodegenInput<'a>) -> Self {
        GuardBuilder {
            ir: IrGenerator::new(entry, EmitScope::RuntimeChecks { fallback }, input),
            fallback,
        }
    }

    fn emit_check(&mut self, condition: &Cond) {
        self.ir.require_condition(condition, self.fallback);
    }

    fn emit_value_check(&self, condition: Value) {
        self.ir.branch_unless(condition, self.fallback);
    }

    /// Returns the value of each of the SCoP's outputs, and a destructor that must be registered.
    pub(super) fn emit_guarded_call(
        &mut self,
        outlined: Function,
        captured: &[CapturedValue],
    ) -> (Vec<Value>, Option<Function>) {
        if self.ir.input.hides_checks_from_fallback {
            let zero = self.ir.get_invariant(CapturedValue::OpaqueZero);
            self.emit_value_check(self.ir.builder.build_int_compare(
                IntPredicate::Eq,
                zero,
                self.ir.builder.const_int(64, 0),
            ));
        }
        self.check_assumptions();
        // Every check that can still fail precedes the acquisition of scratch memory.
        let outputs =
            self.ir.input.bindings.outputs.iter().filter_map(|(_, output)| match output {
                Output::Invariant(input) => Some(CapturedValue::Invariant(*input)),
                Output::Result(_) => None,
            });
        for slot in
            captured.iter().copied().chain(outputs).filter(|slot| {
                matches!(slot, CapturedValue::Invariant(_) | CapturedValue::Param(_))
            })
        {
            self.ir.get_invariant(slot);
        }
        let scop = &self.ir.input.scheduled.scop;
        for (array, layout) in list_pooled_buffers(self.ir.input.scheduled) {
            self.emit_check(&Cond::le(layout.bytes.clone(), MAX_BUFFER_BYTES));
            if !scop.arrays[array].is_packed_buffer() {
                let limits = [
                    MAX_UNCONDITIONAL_BUFFER_BYTES.into(),
                    sum_range_bytes(&scop.runtime_checks.address_ranges),
                ];
                self.emit_check(&Cond::any(
                    limits.map(|limit| Cond::le(layout.bytes.clone(), limit)),
                ));
            }
        }
        self.ir.save_errno();
        let team_size = self
            .ir
            .input
            .scheduled
            .work_estimate
            .as_ref()
            .map(|work_estimate| self.emit_team_size(work_estimate));
        let scratch = self.acquire_scratch(team_size, self.ir.input.is_realtime);

        if let Some(size) = team_size {
            self.prepare_team(size);
        }
        let context = self.ir.store_invariants(captured);
        if self.ir.input.traces {
            self.ir.builder.call_named("tessera_trace", self.ir.builder.void(), &[]);
        }
        match team_size {
            Some(size) => self.fork_team(outlined, context, size),
            None => _ = self.ir.builder.build_call(outlined, self.ir.builder.void(), &[context]),
        }
        if let Some((memory, pool)) = &scratch {
            let is_acquired = self.ir.builder.build_int_compare(
                IntPredicate::Ne,
                *memory,
                memory.llvm_type().zero(),
            );
            self.build_if(is_acquired, |e| {
                _ = e.ir.builder.build_call(pool.release, e.ir.builder.void(), &[*memory])
            });
        }
        self.ir.restore_errno();
        let outputs = self
            .ir
            .input
            .bindings
            .outputs
            .iter()
            .map(|&(user, output)| match output {
                Output::Invariant(input) => self.ir.get_invariant(CapturedValue::Invariant(input)),
                Output::Result(array) => {
                    let at = self.ir.get_invariant(CapturedValue::Storage(array));
                    self.ir.builder.build_load(user.llvm_type(), at, 1, None)
                }
            })
            .collect();
        (outputs, scratch.and_then(|(_, pool)| pool.drain))
    }

    fn check_assumptions(&mut self) {
        let scop = &self.ir.input.scheduled.scop;
        let may_trap = scop.invariants.iter().any(|input| input.1.may_trap());
        // The profitability check goes first, unless only the assumptions make its inputs safe to
        // compute.
        let position = if may_trap { scop.runtime_checks.conditions.len() } else { 0 };
        let mut conditions = scop.runtime_checks.conditions.clone();
        conditions.insert(position, self.ir.input.scheduled.profitability_condition.clone());
        for cond in conditions.into_iter().flat_map(Cond::into_conjuncts) {
            self.emit_check(&cond);
        }
        for (a, b) in &scop.runtime_checks.disjoint {
            self.emit_alias_check(a, b);
        }
        if scop.stmts.iter().any(Stmt::sets_errno) {
            for address_range in scop
                .runtime_checks
                .address_ranges
                .iter()
                .filter(|address_range| address_range.rows.is_none())
            {
                self.emit_errno_alias_check(address_range);
            }
        }
    }
}
