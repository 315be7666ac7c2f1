//! Fuses a contraction with the statements that initialise or post-process each output, such as a
//! scaling or an activation. They run for each register tile in the first or last cache tile of the
//! reduction, while the output is in the cache.

use super::axis::{Axis, Stride};
use super::contraction::Contraction;
use super::subproblem::{StmtState, Subproblem};
use super::{BandMember, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::scop::{Scop, StmtId};
use crate::target::TileSizes;
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct FusedStmt {
    pub state: StmtState,
    pub is_prologue: bool,
    /// The contraction instance that each instance is scheduled with: maps each unscheduled
    /// iterator of the contraction to a function of this statement's iterators.
    contraction_instance: BTreeMap<usize, IndexExpr>,
}

impl FusedStmt {
    /// Matches the statement of `pair` other than `contraction` as a prologue or epilogue. It does
    /// not check dependences: [`Self::is_fusion_legal`] does.
    pub fn match_pair(
        scop: &Scop,
        pair: &Subproblem,
        contraction: &Contraction,
        is_prologue: bool,
    ) -> Result<Option<FusedStmt>> {
        let Some((dominant, state)) =
            pair.states.iter().sorted_by_key(|m| m.stmt != contraction.stmt).collect_tuple()
        else {
            return Ok(None);
        };
        let Some(mut iterators) = match_output_iterators(scop, dominant, state, contraction) else {
            return Ok(None);
        };

        let k = contraction.reduction_dim.iterator;
        let (low, high) = scop.stmts[contraction.stmt].compute_bounds(&IndexExpr::iterator(k))?;
        iterators.insert(k, if is_prologue { low } else { high.max(low) });
        Ok(Some(FusedStmt { state: state.clone(), is_prologue, contraction_instance: iterators }))
    }

    /// Returns whether every dependence among `contraction` and `fused_stmts` stays within one
    /// output element.
    pub fn is_fusion_legal(
        fused_stmts: &[FusedStmt],
        subproblem: &Subproblem,
        contraction: &Contraction,
    ) -> Result<bool> {
        for &iterator in fused_stmts[0]
            .contraction_instance
            .keys()
            .filter(|&&iterator| iterator != contraction.reduction_dim.iterator)
        {
            let values = fused_stmts
                .iter()
                .map(|fused| (fused.state.stmt, fused.contraction_instance[&iterator].clone()));
            if !subproblem.is_coincident(
                &values.chain([(contraction.stmt, IndexExpr::iterator(iterator))]).collect(),
            )? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Translates `value`, a schedule expression of the contraction, to this statement's iterators.
    pub fn translate_schedule(&self, value: &IndexExpr) -> IndexExpr {
        value.substitute_with(&|iterator| self.contraction_instance.get(&iterator).cloned())
    }

    /// Returns the micro-kernel that runs `stmt` on one register tile of `contraction`.
    pub fn build_micro_kernel(
        &self,
        stmt: StmtId,
        contraction: &Contraction,
        tiles: TileSizes,
    ) -> ScheduleTree {
        let point_loop = |kind, axis: &Axis, size| {
            BandMember::point_loop(
                kind,
                &[stmt],
                &self.translate_schedule(&axis.position()),
                1,
                size,
            )
        };
        let steps = point_loop(LoopKind::KernelLoop, &contraction.rows.inner, tiles.mr);
        let lanes =
            point_loop(LoopKind::Vector(tiles.width as u32), &contraction.columns.inner, tiles.nr);
        ScheduleTree::Stmt(stmt).wrap_in_micro_kernel(vec![steps, lanes])
    }
}

/// Maps the unscheduled output iterators of `contraction` to functions of the iterators of `state`.
/// Returns `None` unless `state` indexes the same outputs, is vectorisable along the lanes, and
/// writes no operand.
fn match_output_iterators(
    scop: &Scop,
    dominant: &StmtState,
    state: &StmtState,
    contraction: &Contraction,
) -> Option<BTreeMap<usize, IndexExpr>> {
    let (update, stmt) = (&scop.stmts[dominant.stmt], &scop.stmts[state.stmt]);
    let output = stmt.accesses().find(|access| access.array == update.write.array)?;
    let iterators = update.write.subscripts.iter().zip(&output.subscripts).filter_map(
        |(update_subscript, fused_subscript)| {
            let axis = Axis::match_expr(update_subscript)
                .filter(|axis| dominant.unscheduled_dims.contains(&axis.iterator))?;
            Some((axis.iterator, axis.iterator_at(fused_subscript.clone())))
        },
    );
    let iterators: BTreeMap<_, _> = iterators.collect();
    let fused_axes: Vec<_> = iterators.values().map(Axis::match_expr).collect::<Option<_>>()?;
    let is_matched = fused_axes
        .iter()
        .map(|axis| axis.iterator)
        .sorted()
        .eq(state.unscheduled_dims.iter().copied())
        && iterators.len() + 1 == dominant.unscheduled_dims.len();
    let lanes = Axis::match_expr(&iterators.get(&contraction.columns.inner.iterator)?.clone())?;
    let step = Stride::Unit(lanes.sign * contraction.columns.inner.sign);
    let is_vector = |access| {
        [Stride::Invariant, step].contains(&Stride::from_access(scop, access, lanes.iterator))
    };
    let preserves_operands =
        update.reads().all(|read| *read == update.write || read.array != stmt.write.array);
    (is_matched && preserves_operands && stmt.is_branch_free() && stmt.accesses().all(is_vector))
        .then_some(iterators)
}
