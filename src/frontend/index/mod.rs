//! The index-analysis stage: integers, pointers and booleans as closed forms in the iterators and
//! parameters, and the values that are invariant in the region.
//!
//! The analysis is demand-driven and memoised. A query may add inputs and parameters to the symbol
//! table, and hoisting a load adds the assumptions of its address.

mod arithmetic;
mod buffer_swap;
mod conditions;
mod induction;
mod invariants;
mod modular_index;
mod symbolic_value;
mod trip_count;

pub use buffer_swap::build_swapped_address;
pub use conditions::{ConditionForm, SymbolicCondition};
pub use invariants::{Invariants, build_address};
pub use symbolic_value::bit_width;

use super::assumptions::Assumptions;
use super::cfg::{BlockId, LoopId};
use super::control::ControlFlow;
use super::operations::OperationBuilder;
use super::region::RegionView;
use super::symbols::SymbolTable;
use crate::llvm::{Opcode, Value};
use derive_more::{From, Into};
use std::collections::{HashMap, HashSet};
use symbolic_value::SymbolicValue;
use tessera_model::error::Result;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::limits::MAX_INDEX_DEPTH;
use tessera_model::scop::{Invariant, InvariantId, Param, Type};
use trip_count::BackedgeTakenCount;
use typed_index_collections::TiVec;

/// A loop over the elements or rows of a `memset` or `memcpy`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, From, Into)]
pub struct BulkLoopId(usize);

/// A dimension of an iteration domain. Bulk loops are always innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, From)]
pub enum DomainLoop {
    Natural(LoopId),
    Bulk(BulkLoopId),
}

/// Returns the number of outer loops that `a` and `b` share.
pub fn count_common_loops<L: PartialEq>(a: &[L], b: &[L]) -> usize {
    a.iter().zip(b).take_while(|(x, y)| x == y).count()
}

#[derive(Default)]
struct Cache {
    /// `None` for a value without a closed form.
    values: HashMap<Value, Option<SymbolicValue>>,
    backedge_counts: HashMap<LoopId, Result<BackedgeTakenCount>>,
    bulk_last_iterations: TiVec<BulkLoopId, IndexExpr>,
    recursion_depth: usize,
}

/// The results of all queries so far.
pub struct IndexState<'f> {
    pub symbols: SymbolTable,
    assumptions: Assumptions,
    invariants: Invariants,
    operations: OperationBuilder<'f>,
    cache: Cache,
}

impl<'f> IndexState<'f> {
    pub fn new(operations: OperationBuilder<'f>) -> Self {
        let (symbols, assumptions, invariants, cache) = Default::default();
        IndexState { symbols, assumptions, invariants, operations, cache }
    }

    /// Returns the analysis for `flow`, which may still be incomplete.
    pub fn analyse_under<'a>(&'a mut self, flow: &'a ControlFlow<'a>) -> IndexAnalysis<'a> {
        let IndexState { symbols, assumptions, invariants, operations, cache } = self;
        let (view, operations) = (flow.view, *operations);
        IndexAnalysis { view, flow, operations, symbols, assumptions, invariants, cache }
    }

    /// Drops the cached failures, which may be due to an incomplete control flow.
    pub fn forget_failures(&mut self) {
        self.cache.values.retain(|_, value| value.is_some());
        self.cache.backedge_counts.retain(|_, count| count.is_ok());
    }
}

pub struct IndexAnalysis<'a> {
    pub view: RegionView<'a>,
    pub flow: &'a ControlFlow<'a>,
    pub operations: OperationBuilder<'a>,
    pub symbols: &'a mut SymbolTable,
    pub assumptions: &'a mut Assumptions,
    pub invariants: &'a mut Invariants,
    cache: &'a mut Cache,
}

impl IndexAnalysis<'_> {
    /// Assumes that `conds` hold at each execution of `block`.
    pub fn assume_in_block(&mut self, block: BlockId, conds: impl IntoIterator<Item = Cond>) {
        self.assumptions.add_all(block, self.view.enclosing_loops(block).len(), conds);
    }

    /// Returns the closed form of `value` at its definition.
    pub fn analyse_value(&mut self, value: Value) -> Option<SymbolicValue> {
        if let Some(known) = self.cache.values.get(&value) {
            return known.clone();
        }
        if let Some(constant) = value.as_int() {
            return Some(SymbolicValue::from_exact(constant));
        }
        self.cache.recursion_depth += 1;
        let is_shallow = self.cache.recursion_depth < MAX_INDEX_DEPTH;
        let derived = is_shallow.then(|| self.analyse_instruction(value)).flatten();
        let result = derived.filter(SymbolicValue::is_small).or_else(|| self.make_opaque(value));
        self.cache.recursion_depth -= 1;
        self.cache.values.insert(value, result.clone());
        result
    }

    /// Makes an invariant `value` a base pointer or a parameter.
    fn make_opaque(&mut self, value: Value) -> Option<SymbolicValue> {
        match value.ty()? {
            Type::Pointer => {
                let base = Some(self.find_invariant(value)?);
                Some(SymbolicValue { base, ..SymbolicValue::from_exact(0) })
            }
            // An address exceeds the range of a parameter, although a difference of two does not.
            Type::Int(_) if !value.has_opcode(Opcode::PtrToInt) && !value.is_undefined() => {
                let input = self.find_invariant(value)?;
                Some(SymbolicValue::from_exact(self.symbols.intern_param(Param::Invariant(input))))
            }
            _ => None,
        }
    }

    /// Returns the closed form of `value` at a use inside the loops `scope`.
    pub fn analyse_at_scope(&mut self, value: Value, scope: &[LoopId]) -> Option<SymbolicValue> {
        let value = self.flow.skip_trivial_phis(value);
        let mut result = self.analyse_value(value)?;
        let view = self.view;
        let from = view.defining_block(value).map_or(&[][..], |block| view.enclosing_loops(block));
        if !scope.starts_with(from) {
            let operands = result.assumptions.iter().flat_map(Cond::index_exprs);
            let evaluated = operands.map(|expr| self.evaluate_at_scope(expr, from, scope).ok());
            let mut evaluated = evaluated.collect::<Option<Vec<_>>>()?.into_iter();
            let mut next = |_: &IndexExpr| evaluated.next().unwrap_or_default();
            result.assumptions =
                result.assumptions.iter().map(|c| c.map_index_exprs(&mut next)).collect();
            result.expr = self.evaluate_at_scope(&result.expr, from, scope).ok()?;
        }
        Some(result)
    }

    /// Restates `expr`, a function of the iterators of the loops `from`, inside the loops `scope`.
    /// The iterator of a loop that has exited there takes its last value.
    pub fn evaluate_at_scope<L: Copy + PartialEq + Into<DomainLoop>>(
        &mut self,
        expr: &IndexExpr,
        from: &[L],
        scope: &[L],
    ) -> Result<IndexExpr> {
        let mut expr = expr.clone();
        for depth in (count_common_loops(from, scope)..from.len()).rev() {
            if expr.uses_iterator(depth) {
                expr = expr.substitute_iterator(depth, &self.last_iteration(from[depth])?);
            }
        }
        Ok(expr)
    }

    /// Returns the last value of the iterator of loop `id`, in terms of the outer iterators.
    pub fn last_iteration(&mut self, id: impl Into<DomainLoop>) -> Result<IndexExpr> {
        match id.into() {
            DomainLoop::Natural(id) => Ok(self.backedge_taken_count(id)?.count),
            DomainLoop::Bulk(id) => Ok(self.cache.bulk_last_iterations[id].clone()),
        }
    }

    pub fn add_bulk_loop(&mut self, trip_count: IndexExpr) -> BulkLoopId {
        self.cache.bulk_last_iterations.push_and_get_key(trip_count - 1)
    }

    /// Returns the row whose pointer is at the byte `offset` of `table`.
    fn select_row(&mut self, table: InvariantId, offset: IndexExpr) -> SymbolicValue {
        let base = Some(self.symbols.intern_input(Type::Pointer, Invariant::Rows(table)));
        let expr = offset * self.symbols.intern_param(Param::RowStride);
        SymbolicValue { base, ..SymbolicValue::from_exact(expr) }
    }

    /// Whether `value`, whose analysis has failed, depends on a load that has no closed form.
    pub fn has_variant_load(&self, value: Value) -> bool {
        let (mut worklist, mut visited) = (vec![value], HashSet::from([value]));
        while let Some(value) = worklist.pop() {
            let is_known = self.cache.values.get(&value).is_some_and(Option::is_some)
                || self.invariants.input(value).is_some();
            if is_known || self.view.defining_block(value).is_none() {
                continue;
            }
            if value.has_opcode(Opcode::Load) {
                return true;
            }
            let operands = value.operands().into_iter();
            worklist.extend(operands.filter(|&operand| visited.insert(operand)));
        }
        false
    }
}
