//! Pointers that are permuted in each iteration, like the two buffers of a stencil. They become the
//! rows of one array, indexed by the loop's iterator modulo their number.

use super::IndexAnalysis;
use super::symbolic_value::SymbolicValue;
use crate::frontend::cfg::LoopId;
use crate::frontend::symbols::SymbolTable;
use crate::llvm::Value;
use itertools::Itertools;
use std::iter::successors;
use tessera_model::index::IndexExpr;
use tessera_model::limits::MAX_SWAPPED_BUFFERS;
use tessera_model::scop::{Expr, IntPredicate, Invariant, InvariantId, Op, Type, split_row_offset};

const POINTER_BYTES: i128 = 8;

impl IndexAnalysis<'_> {
    /// Returns the closed form of `phi`, if it is in a cycle of pointer phis in the header of `id`.
    pub(super) fn analyse_swapped_pointer(
        &mut self,
        phi: Value,
        id: LoopId,
    ) -> Option<SymbolicValue> {
        let view = self.view;
        let latch = view.find_latch(id).ok().filter(|_| phi.ty() == Some(Type::Pointer))?;
        let phis = view.cfg.header_block(id).phis().collect_vec();
        let next =
            |each: &Value| Some(view.incoming_value(*each, latch)).filter(|n| phis.contains(n));
        let mut cycle = successors(Some(phi), next).take(MAX_SWAPPED_BUFFERS + 1).collect_vec();
        cycle.truncate((1..cycle.len()).find(|&n| cycle[n] == phi).filter(|&n| n > 1)?);
        // The table starts with the block's first phi, so that all phis of the cycle share it.
        let first = cycle
            .iter()
            .copied()
            .position_min_by_key(|each| phis.iter().position(|&p| p == each))?;
        cycle.rotate_left(first);

        let mut pointers = Vec::new();
        for &each in &cycle {
            let incoming = self.flow.live_incoming_values(each, id.header());
            let (initial, _) = incoming.into_iter().exactly_one().ok()?;
            pointers.push(self.find_invariant(initial)?);
        }
        let table = self.symbols.intern_input(Type::Pointer, Invariant::Table(pointers));
        let row = IndexExpr::iterator(view.enclosing_loops(id.header()).len() - 1)
            + ((cycle.len() - first) % cycle.len()) as i128;
        Some(self.select_row(table, row.floor_mod(cycle.len() as i128) * POINTER_BYTES))
    }
}

/// Returns the address `base + offset` as a selection among the buffers, or `None` if the rows of
/// `base` are not swapped buffers.
pub fn build_swapped_address(
    symbols: &SymbolTable,
    base: InvariantId,
    offset: &IndexExpr,
) -> Option<Expr> {
    let (table_offset, row_offset) = split_row_offset(offset, &symbols.params);
    let to_index = |expr| Expr::Index(Type::Int(64), expr);
    let pointers =
        symbols.swapped_buffers(base)?.iter().map(|&p| Expr::Invariant(Type::Pointer, p));
    let (row, _) = pointers.zip(0..).reduce(|(earlier, _), (pointer, n)| {
        let operands = vec![to_index(table_offset.clone()), to_index((n * POINTER_BYTES).into())];
        let test = Expr::Op(Type::BOOL, Op::IntCompare(IntPredicate::Eq), operands);
        (Expr::Op(Type::Pointer, Op::Select, vec![test, pointer, earlier]), n)
    })?;
    Some(Expr::Op(Type::Pointer, Op::Offset, vec![row, to_index(row_offset)]))
}
