//! Splits a loop into two boundary loops and an interior loop, if an innermost subscript is
//! clamped, mirrored or wrapped at the boundaries. In the interior that subscript is linear.

use crate::error::Result;
use crate::index::{Atom, Cond, IndexExpr};
use crate::isl;
use crate::limits::MAX_SPLIT_STMTS;
use crate::rewrite::{LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop, collect_loops};
use crate::schedule::Contraction;
use crate::scop::{Scop, Stmt, StmtId, Storage};
use itertools::Itertools;
use std::cell::RefCell;

/// The assumed value of a parameter in the loop bound or in a stride. Any other is assumed zero.
const TYPICAL_SIZE: i128 = 1000;

/// A loop body with linear subscripts, which equals the original from iteration `low` to `high`.
struct Interior {
    stmts: Vec<(Stmt, Origin)>,
    low: Option<IndexExpr>,
    high: Option<IndexExpr>,
}

/// Selects the piece that each piecewise expression has in the interior of the loop at `depth`.
struct PieceSelector<'a> {
    depth: usize,
    /// A value of the iterator that is far from both bounds.
    sample: &'a IndexExpr,
    /// The expressions whose parameters are assumed to be `TYPICAL_SIZE`.
    sizes: &'a [IndexExpr],
    /// `(coefficient, rest)`. The selected pieces are valid where each
    /// `coefficient * iterator + rest >= 0`.
    constraints: RefCell<Vec<(i128, IndexExpr)>>,
}

pub fn split_index_sets(model: &mut RewrittenScop) -> Result<()> {
    for (depth, loop_id) in collect_loops(&model.scop) {
        let scop = &model.scop;
        let body = LoopBody::new(scop, depth, loop_id);
        let stmts = || body.stmts.iter().map(|&id| &scop.stmts[id]);
        // Packing handles piecewise subscripts, so a contraction needs no splitting.
        let is_contraction = |&id: &StmtId| {
            Contraction::match_stmt(scop, id, &(0..scop.stmts[id].depth).collect_vec()).is_some()
        };
        if let Some(piecewise) = stmts().find(|stmt| has_piecewise_subscript(scop, stmt, depth))
            && stmts().any(|stmt| stmt.write.uses_iterator(depth))
            && body.stmts.len() <= MAX_SPLIT_STMTS
            && !body.stmts.iter().any(is_contraction)
            && let interior = build_interior(scop, &body, piecewise)?
            && !interior.stmts.iter().any(|(stmt, _)| has_piecewise_subscript(scop, stmt, depth))
        {
            let rewrite = split_loop(&mut model.scop, &body, interior)?;
            model.apply_rewrite(rewrite)?;
        }
    }
    Ok(())
}

/// Whether the innermost subscript of any memory access in `stmt` has a non-constant stride in
/// dimension `dim`.
fn has_piecewise_subscript(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    let in_memory = stmt.accesses().filter(|access| scop.arrays[access.array].is_memory());
    in_memory.filter_map(|access| access.subscripts.last()).any(|s| s.coefficient(dim).is_none())
}

/// The interior of `body`. The sample iteration is taken from the domain of `piecewise`.
fn build_interior(scop: &Scop, body: &LoopBody, piecewise: &Stmt) -> Result<Interior> {
    let depth = body.depth;
    let strides = scop.arrays.iter().flat_map(|array| match &array.storage {
        Storage::Memory { strides, .. } => strides.clone(),
        _ => Vec::new(),
    });
    let (first, last) = piecewise.compute_bounds(&IndexExpr::iterator(depth))?;
    let sizes = &strides.chain([last.clone()]).collect_vec();
    let sample = &(first * 3 + last).floor_div(4);
    let (mut stmts, mut lows, mut highs) = (body.clone_stmts(scop)?, Vec::new(), Vec::new());
    for (stmt, _) in &mut stmts {
        let selector = PieceSelector { depth, sample, sizes, constraints: RefCell::default() };
        stmt.rewrite_index_exprs(&|index| selector.select_pieces(index));
        for (coefficient, rest) in selector.constraints.take().into_iter().unique() {
            let (minimum, _) = stmt.compute_bounds(&rest)?;
            if coefficient > 0 {
                lows.push((-minimum).ceil_div(coefficient));
            } else {
                highs.push(minimum.floor_div(-coefficient));
            }
        }
    }
    let low = lows.into_iter().unique().reduce(IndexExpr::max);
    let high = highs.into_iter().unique().reduce(IndexExpr::min);
    Ok(Interior { stmts, low, high })
}

fn split_loop(scop: &mut Scop, body: &LoopBody, interior: Interior) -> Result<Rewrite> {
    let iterator = IndexExpr::iterator(body.depth);
    let mut linearise =
        |bound: IndexExpr| if bound.is_linear() { bound } else { scop.add_derived_param(bound) };
    let above_low = Cond::all(interior.low.map(|low| Cond::le(linearise(low), iterator.clone())));
    let below_high = Cond::all(interior.high.map(|high| Cond::le(iterator, linearise(high))));

    let prologue = body.duplicate_loop(scop)?;
    let epilogue = body.duplicate_loop(scop)?;
    let parts = [
        (prologue, !above_low.clone()),
        (interior.stmts, Cond::all([above_low.clone(), below_high.clone()])),
        (epilogue, Cond::all([above_low, !below_high])),
    ];
    let mut stmts = Vec::new();
    for (part, cond) in parts {
        for (mut stmt, origin) in part {
            stmt.domain = isl::intersect_condition(&stmt.domain, &cond)?;
            if !stmt.domain.is_empty()? {
                stmts.push((stmt, origin));
            }
        }
    }
    scop.loops.entry(body.loop_id).or_default().is_interior = true;
    Ok(Rewrite::new(RewriteKind::IndexSetSplitting, body.index_range(), body.depth, stmts))
}

impl PieceSelector<'_> {
    fn select_pieces(&self, index: &IndexExpr) -> IndexExpr {
        let next = index.rewrite_atoms(&mut |atom| {
            let (cond, then, otherwise) = match atom {
                Atom::Min(a, b) => (Cond::le(a.clone(), b.clone()), a, b),
                Atom::Max(a, b) => (Cond::le(b.clone(), a.clone()), a, b),
                Atom::Select(cond, a, b) => ((**cond).clone(), a, b),
                _ => return None,
            };
            let holds =
                cond.evaluate_comparisons(&|comparison| self.evaluate_comparison(comparison))?;
            Some(if holds { then } else { otherwise }.clone())
        });
        if next == *index { next } else { self.select_pieces(&next) }
    }

    /// The value of `comparison` at the sample iteration, unless it uses an outer iterator. Records
    /// the constraint under which it has that value.
    fn evaluate_comparison(&self, comparison: &Cond) -> Option<bool> {
        let operand = comparison.index_exprs()[0];
        let is_local = operand.is_linear() && !(0..self.depth).any(|d| operand.uses_iterator(d));
        let coefficient =
            operand.coefficient(self.depth)?.as_constant().filter(|&c| c != 0 && is_local)?;
        let is_size = |atom: &Atom| self.sizes.iter().any(|size| size.any_atom(&mut |a| a == atom));
        let typical_range = |atom: &Atom| match atom {
            Atom::Param(_) if is_size(atom) => (TYPICAL_SIZE, TYPICAL_SIZE),
            _ => (0, 0),
        };
        let is_positive =
            operand.substitute_iterator(self.depth, self.sample).compute_interval(&typical_range).0
                >= 0;
        let rest = operand.substitute_iterator(self.depth, &0.into());
        self.constraints.borrow_mut().push(match (is_positive, comparison) {
            (true, Cond::NonNegative(_)) => (coefficient, rest),
            (true, _) => (coefficient, rest - 1),
            (false, _) => (-coefficient, -rest - 1),
        });
        comparison.evaluate_with(&|_| Some(if is_positive { 1 } else { -1 }))
    }
}
