//! Values that are invariant in the region, and that are hoisted into the run-time checks.

use super::IndexAnalysis;
use crate::frontend::cfg::BlockId;
use crate::frontend::operations::{match_operation, written_pointer};
use crate::frontend::symbols::find_or_push;
use crate::llvm::{Opcode, Value};
use std::collections::HashMap;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::limits::MAX_INDEX_DEPTH;
use tessera_model::scop::{AddressRange, Expr, Hazard, Invariant, InvariantId, Op, Type};

#[derive(Default)]
pub struct Invariants {
    inputs: HashMap<Value, InvariantId>,
    /// The bytes of hoisted loads that a run-time check must show the region not to write.
    pub hoisted_load_ranges: Vec<AddressRange>,
    /// True if a store in the region may clobber a hoisted load before its original position. Later
    /// loads and divisions must then not be speculated into the run-time checks.
    pub has_clobberable_load: bool,
}

impl Invariants {
    /// Returns the IR values that `input` stands for, in no particular order.
    pub fn values(&self, input: InvariantId) -> impl Iterator<Item = Value> {
        self.inputs.iter().filter(move |entry| *entry.1 == input).map(|entry| *entry.0)
    }

    /// Returns the input for `value`, if it has been found to be invariant.
    pub fn input(&self, value: Value) -> Option<InvariantId> {
        self.inputs.get(&value).copied()
    }
}

/// How the region's writes relate to the location of a load. A later variant is a stronger claim.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clobber {
    None,
    /// A write that may alias it follows the load in program order.
    MayFollow,
    /// A write that may alias it precedes the load.
    MayPrecede,
    /// A store that may alias it has the same underlying object, so an alias check would fail.
    SameObject,
}

fn strip_geps(mut pointer: Value) -> Value {
    while pointer.has_opcode(Opcode::GetElementPtr) {
        pointer = pointer.operand(0);
    }
    pointer
}

/// Returns the expression `base + offset`, with `offset` in bytes.
pub fn build_address(base: InvariantId, offset: IndexExpr) -> Expr {
    let operands = vec![Expr::Invariant(Type::Pointer, base), Expr::Index(Type::Int(64), offset)];
    Expr::Op(Type::Pointer, Op::Offset, operands)
}

impl IndexAnalysis<'_> {
    /// Returns the input for `value`, if it is defined before the region or can be hoisted.
    pub fn find_invariant(&mut self, value: Value) -> Option<InvariantId> {
        let value = self.flow.skip_trivial_phis(value);
        if let Some(known) = self.invariants.input(value) {
            return Some(known);
        }
        let input = match self.view.defining_block(value) {
            None => {
                let (id, name) = (self.symbols.intern_value(value), value.name());
                let name = if name.is_empty() {
                    format!("v{}", usize::from(id))
                } else {
                    format!("%{name}")
                };
                Invariant::External(id, name)
            }
            Some(_) if self.cache.recursion_depth > MAX_INDEX_DEPTH => return None,
            Some(block) => {
                self.cache.recursion_depth += 1;
                let input = self.hoist_instruction(value, block);
                self.cache.recursion_depth -= 1;
                input?
            }
        };
        let id = self.symbols.intern_input(value.ty()?, input);
        self.invariants.inputs.insert(value, id);
        Some(id)
    }

    /// Whether the original loops reach `block` with the inputs hoisted so far, provided that the
    /// branches to failure blocks before it pass in their first iteration.
    fn is_guaranteed_to_execute(&self, block: BlockId) -> bool {
        let (view, flow) = (self.view, self.flow);
        let is_checked_first = |other: BlockId| {
            let can_fail = view.cfg.nodes[other].successors.iter().any(|&to| view.is_failure(to));
            !can_fail
                || flow.is_unconditional(other)
                    && view.enclosing_loops(block).starts_with(view.enclosing_loops(other))
        };
        flow.is_unconditional(block)
            && !self.invariants.has_clobberable_load
            && flow.live_blocks().take_while(|&other| other < block).all(is_checked_first)
    }

    fn hoist_instruction(&mut self, value: Value, block: BlockId) -> Option<Invariant> {
        let ty = value.ty()?;
        let expr = match value.opcode()? {
            Opcode::Load => return self.hoist_load(value, block),
            Opcode::Freeze => Expr::Invariant(ty, self.find_invariant(value.operand(0))?),
            Opcode::GetElementPtr => {
                // Only the cache is consulted: `analyse_value` falls back on this function.
                let address = self.cache.values.get(&value)?.clone();
                let address = address.filter(|address| address.expr.is_invariant())?;
                let base = address.base.filter(|&base| !self.symbols.is_row_base(base))?;
                self.assumptions.add_all(block, 0, address.assumptions);
                build_address(base, address.expr)
            }
            _ => self.hoist_operation(value, block)?,
        };
        Some(Invariant::Computed(expr))
    }

    fn hoist_operation(&mut self, value: Value, block: BlockId) -> Option<Expr> {
        let op = match_operation(value, self.view.analyses)
            .filter(|op| op.is_speculatable() || matches!(op, Op::Binary(..)))?;
        let has_no_hazard = op.hazard() == Hazard::None;
        let operations = self.operations;
        let expr = operations.build_expr(value, op, &mut |operand| {
            let ty = operand.ty()?;
            let constant = operand.as_bits().map(|bits| Expr::Const(ty, bits));
            constant.or_else(|| Some(Expr::Invariant(ty, self.find_invariant(operand)?)))
        });
        expr.filter(|_| has_no_hazard || self.is_guaranteed_to_execute(block))
    }

    fn hoist_load(&mut self, load: Value, block: BlockId) -> Option<Invariant> {
        let (ty, pointer) = (load.ty()?, load.operand(0));
        let address = self.analyse_at_scope(pointer, self.view.enclosing_loops(block))?;
        let base = address.base.filter(|&base| !self.symbols.is_row_base(base))?;
        if !address.expr.is_invariant() || !address.assumptions.iter().all(Cond::is_invariant) {
            return None;
        }
        let input = Invariant::Loaded { base, offset: address.expr.clone() };
        let clobber = self.find_clobber(load, block);
        let is_safe = || {
            self.symbols.inputs.contains(&(ty, input.clone()))
                || self.is_guaranteed_to_execute(block) && clobber != Clobber::MayPrecede
                || self.view.defining_block(strip_geps(pointer)).is_none()
                    && load.is_always_loadable()
        };
        if clobber == Clobber::SameObject || !is_safe() {
            return None;
        }
        self.invariants.has_clobberable_load |= clobber == Clobber::MayPrecede;
        if clobber != Clobber::None {
            let (start, end) = (address.expr.clone(), address.expr + ty.bytes());
            let range = AddressRange { base, start, end, rows: None };
            find_or_push(&mut self.invariants.hoisted_load_ranges, range);
        }
        self.assumptions.add_all(block, 0, address.assumptions);
        Some(input)
    }

    /// Classifies the writes that may alias `load`, an instruction of `block`. The blocks after
    /// `block` count as live, because the control flow may be incomplete.
    fn find_clobber(&self, load: Value, block: BlockId) -> Clobber {
        let (view, pointer) = (self.view, load.operand(0));
        let blocks = view.region.blocks.iter().filter(|&&other| {
            view.region.contains_body(other) && (other >= block || self.flow.is_live(other))
        });
        let (mut clobber, mut is_after_load) = (Clobber::None, false);
        for instruction in blocks.flat_map(|&other| view.cfg.nodes[other].block.instructions()) {
            is_after_load |= instruction == load;
            let Some(target) = written_pointer(instruction) else { continue };
            let (read, write) = ((pointer, Some(load)), (target, Some(instruction)));
            if !view.analyses.may_alias(view.cfg.function, read, write) {
                continue;
            }
            if instruction.has_opcode(Opcode::Store) && strip_geps(target) == strip_geps(pointer) {
                return Clobber::SameObject;
            }
            clobber =
                clobber.max(if is_after_load { Clobber::MayFollow } else { Clobber::MayPrecede });
        }
        clobber
    }
}
