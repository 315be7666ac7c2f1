//! Coalesces the reduction loops of a contraction, so that one tile can span several of them.
//!
//! The old iterators become mixed-radix digits of the new one. Those are not affine, but only
//! operands use them, and a non-affine subscript of a read is over-approximated.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::{Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::schedule::Contraction;
use crate::scop::{Scop, StmtId};
use isl_rs::DimType;
use itertools::Itertools;

/// Returns a coalesced copy of `model` and the ids of the changed statements, if there are any.
pub fn coalesce_reduction_loops(
    model: &RewrittenScop,
) -> Result<Option<(RewrittenScop, Vec<StmtId>)>> {
    let (mut coalesced, mut changed) = (model.try_clone()?, Vec::new());
    for id in model.scop.stmts.keys() {
        let dims = find_reduction_dims(&coalesced.scop, id);
        if dims.len() > 1
            && is_contraction(&coalesced.scop, id)?
            && let Some(rewrite) = coalesce_dims(&mut coalesced.scop, id, &dims)?
        {
            coalesced.apply_rewrite(rewrite)?;
            changed.push(id);
        }
    }
    Ok((!changed.is_empty()).then_some((coalesced, changed)))
}

/// The dimensions that the target of statement `id` does not use, among the loops that contain no
/// other statement.
fn find_reduction_dims(scop: &Scop, id: StmtId) -> Vec<usize> {
    let stmt = &scop.stmts[id];
    let is_exclusive = |d: usize| {
        scop.stmts.iter().filter(|other| other.loops.get(d) == stmt.loops.get(d)).count() == 1
    };
    let is_reduction = |d: usize| !stmt.write.uses_iterator(d) && stmt.value.uses_iterator(d);
    let first = (0..stmt.depth).find(|&d| is_exclusive(d) && is_reduction(d)).unwrap_or(stmt.depth);
    (first..stmt.depth).filter(|&d| !stmt.write.uses_iterator(d)).collect()
}

/// Whether statement `id` is a contraction with independent outputs, so that their loops may be
/// interchanged with the reduction loops.
fn is_contraction(scop: &Scop, id: StmtId) -> Result<bool> {
    let stmt = &scop.stmts[id];
    let outputs = (0..stmt.depth)
        .filter(|&d| stmt.write.uses_iterator(d))
        .map(IndexExpr::iterator)
        .collect_vec();
    let writers = stmt.map_to(&stmt.write.subscripts)?.reverse()?;
    Ok(stmt.reads().all(|read| read.array != stmt.write.array || *read == stmt.write)
        && Contraction::match_stmt(scop, id, &(0..stmt.depth).collect_vec()).is_some()
        && writers.apply_range(stmt.map_to(&outputs)?)?.is_single_valued()?)
}

/// Replaces `dims` of statement `id` by one innermost dimension. `None` unless they range over a
/// box that is the same for all outputs.
fn coalesce_dims(scop: &mut Scop, id: StmtId, dims: &[usize]) -> Result<Option<Rewrite>> {
    let mut stmt = scop.stmts[id].try_clone()?;
    let ranges = dims
        .iter()
        .map(|&d| stmt.compute_bounds(&IndexExpr::iterator(d)).map(|(lo, hi)| (d, lo, hi)));
    let ranges: Vec<_> = ranges.try_collect()?;
    let kept = (0..stmt.depth).filter(|d| !dims.contains(d)).collect_vec();
    let outputs =
        stmt.map_to(&kept.iter().map(|&d| IndexExpr::iterator(d)).collect_vec())?.range()?;
    let bounds = ranges
        .iter()
        .map(|(d, low, high)| Cond::in_range(low.clone(), &IndexExpr::iterator(*d), high.clone()));
    let hull =
        isl::intersect_condition(&isl::eliminate_dims(&stmt.domain, dims)?, &Cond::all(bounds))?;
    if !hull.is_subset(&stmt.domain.copy()?.reset_tuple_id()?)? {
        return Ok(None);
    }

    let mut old_iterators = vec![IndexExpr::default(); stmt.depth];
    for (new, &old) in kept.iter().enumerate() {
        old_iterators[old] = IndexExpr::iterator(new);
    }
    let iterator = IndexExpr::iterator(kept.len());
    let mut weight = IndexExpr::from(1);
    for (d, low, high) in ranges.iter().cloned().rev() {
        let extent = high - low.clone() + 1;
        let next_weight = weight.clone() * extent.clone();
        let carry =
            if d == dims[0] { 0.into() } else { iterator.opaque_div(&next_weight) * extent };
        old_iterators[d] = low + iterator.opaque_div(&weight) - carry;
        weight = next_weight;
    }
    let first_loop = scop.unused_loop_id();
    let trip_count = scop.add_derived_param(weight);
    let in_range = Cond::in_range(0, &iterator, trip_count.clone() - 1);
    let domain = isl::intersect_condition(&outputs.add_dims(DimType::Set, 1)?, &in_range)?;
    stmt.domain = domain.set_tuple_name(&stmt.name)?;
    stmt.depth = kept.len() + 1;
    stmt.loops.splice(dims[0].., (dims[0]..stmt.depth).map(|d| first_loop.offset_by(d)));
    stmt.rewrite_index_exprs(&|index| index.substitute_all(&old_iterators));
    let (index, stmts) = (usize::from(id), vec![(stmt, Origin::Coalesced { ranges, trip_count })]);
    Ok(Some(Rewrite::new(RewriteKind::Coalescing, index..index + 1, dims[0], stmts)))
}
