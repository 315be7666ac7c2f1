//! Reduces rerolling and coalescing, whose instance maps are not affine bijections, to statements
//! whose maps are.

use super::block::Block;
use super::has_same_body;
use crate::error::Result;
use crate::index::{Cond, IndexExpr, ParamId};
use crate::isl;
use crate::scop::{Expr, LoopId, Param, Stmt};
use crate::verify::violation::{Subject, Violation};
use isl_rs::DimType;
use itertools::Itertools;

/// Fully unrolls the loops of `stmt` from `block.depth`, which have `trip_counts`. Adds one
/// statement for each of `iteration_counts`, by forward substitution of that many iterations.
pub fn unroll_stmt(
    block: &mut Block,
    stmt: &Stmt,
    trip_counts: &[usize],
    iteration_counts: &[usize],
) -> Result<()> {
    let (subject, malformed) = (Subject::from_stmt(block.scop, stmt), Violation::MalformedWitness);
    let (first, count) = (block.depth, trip_counts.len());
    let is_consistent = first + count <= stmt.depth
        && iteration_counts.iter().sum::<usize>() == trip_counts.iter().product()
        && (first + count == stmt.depth || iteration_counts.iter().all(|&n| n == 1));
    subject.require(is_consistent, malformed)?;

    let domain = stmt.domain.copy()?.project_out(DimType::Set, first as u32, count as u32)?;
    let bounds = trip_counts.iter().zip(first..);
    let bounds = bounds.map(|(&n, d)| Cond::in_range(0, &IndexExpr::iterator(d), n as i128 - 1));
    let product = domain.copy()?.insert_dims(DimType::Set, first as u32, count as u32)?;
    let product =
        isl::intersect_condition(&product, &Cond::all(bounds))?.set_tuple_name(&stmt.name)?;
    subject.require_subset(&stmt.domain, &product, Violation::ExtraInstance)?;
    subject.require_subset(&product, &stmt.domain, Violation::MissingInstance)?;

    let depth = stmt.depth - count;
    let iterators = (0..depth).map(IndexExpr::iterator).collect_vec();
    let ranges = trip_counts.iter().map(|&n| (0..n as i128).map(IndexExpr::from));
    let mut points = ranges.multi_cartesian_product();
    for (old, &iteration_count) in iteration_counts.iter().enumerate() {
        let mut merged: Option<Stmt> = None;
        for point in points.by_ref().take(iteration_count) {
            let values = [&iterators[..first], &point, &iterators[first..]].concat();
            let mut next = stmt.try_clone()?;
            next.rewrite_index_exprs(&|index| index.substitute_all(&values));
            if let Some(previous) = merged {
                let reads_only_target = (next.reads())
                    .all(|read| read.array != next.write.array || *read == next.write);
                let is_update = next.write == previous.write && next.predicate.is_none();
                subject.require(is_update && reads_only_target, Violation::ChangedDataflow)?;
                let load = Expr::Load(previous.write);
                next.value = next
                    .value
                    .rewrite_nodes(&mut |node| (*node == load).then(|| previous.value.clone()));
            }
            merged = Some(next);
        }
        let Some(merged) = merged else { return subject.reject(malformed) };
        // Each unrolled copy has its own inner loops.
        let mut loops = stmt.loops[..first].to_vec();
        loops.resize(depth, LoopId::from(usize::MAX - old));
        let domain = domain.copy()?.set_tuple_name(&stmt.name)?;
        block.push_stmt(Stmt { domain, depth, loops, ..merged }, vec![(old, iterators.clone())])?;
    }
    Ok(())
}

/// Checks that the last loop of `stmt` enumerates the box `ranges` of the one old statement in
/// lexicographic order. Adds the equivalent statement with one innermost loop for each range.
pub fn uncoalesce_stmt(
    block: &mut Block,
    stmt: &Stmt,
    ranges: &[(usize, IndexExpr, IndexExpr)],
    trip_count: &IndexExpr,
) -> Result<()> {
    let (scop, old) = (block.scop, &block.old[0]);
    let subject = Subject::from_stmt(scop, stmt);
    let coalesced = ranges.iter().map(|range| range.0).collect_vec();
    let kept = (0..old.depth).filter(|d| !coalesced.contains(d)).collect_vec();
    let extents = ranges.iter().map(|(_, low, high)| high.clone() - low.clone() + 1).collect_vec();
    let multiply =
        |factors: &[IndexExpr]| factors.iter().cloned().fold(IndexExpr::from(1), |a, b| a * b);
    let volume = multiply(&extents);
    let is_volume = |(id, param): (ParamId, &Param)| {
        *trip_count == IndexExpr::param(id) && *param == Param::Derived(volume.clone())
    };
    let is_consistent = stmt.depth == kept.len() + 1
        && old.depth == kept.len() + ranges.len()
        && ranges.iter().all(|(_, low, high)| low.is_invariant() && high.is_invariant())
        && (*trip_count == volume || scop.params.iter_enumerated().any(is_volume));
    subject.require(is_consistent, Violation::MalformedWitness)?;

    // Every extent is positive wherever this is not empty, or `check_bijection` fails.
    let outer = old.map_to(&kept.iter().map(|&d| IndexExpr::iterator(d)).collect_vec())?.range()?;
    let position = IndexExpr::iterator(kept.len());
    let in_range = Cond::in_range(0, &position, trip_count.clone() - 1);
    let expected = isl::intersect_condition(&outer.copy()?.add_dims(DimType::Set, 1)?, &in_range)?;
    let expected = expected.set_tuple_name(&stmt.name)?;
    subject.require_subset(&stmt.domain, &expected, Violation::ExtraInstance)?;
    subject.require_subset(&expected, &stmt.domain, Violation::MissingInstance)?;

    let mut iterators = vec![IndexExpr::default(); old.depth];
    for (new_dim, &old_dim) in kept.iter().chain(&coalesced).enumerate() {
        iterators[old_dim] = IndexExpr::iterator(new_dim);
    }
    let mut nested = old.try_clone()?;
    nested.rewrite_index_exprs(&|index| index.substitute_all(&iterators));
    let bounds =
        ranges.iter().map(|(d, lo, hi)| Cond::in_range(lo.clone(), &iterators[*d], hi.clone()));
    let domain = outer.add_dims(DimType::Set, ranges.len() as u32)?;
    nested.domain =
        isl::intersect_condition(&domain, &Cond::all(bounds))?.set_tuple_name(&nested.name)?;
    nested.loops.clone_from(&stmt.loops);
    nested.loops.resize(nested.depth, LoopId::from(usize::MAX));

    // Digit `n` of `position` is `position / weight(n) mod extents[n]`.
    let quotient = |n: usize| position.opaque_div(&multiply(&extents[n..]));
    let digits = ranges.iter().enumerate().map(|(n, (_, low, _))| {
        let higher_digits = if n == 0 { 0.into() } else { quotient(n) * extents[n].clone() };
        low.clone() + quotient(n + 1) - higher_digits
    });
    let values = (0..kept.len()).map(IndexExpr::iterator).chain(digits).collect_vec();
    let mut expected = nested.try_clone()?;
    expected.rewrite_index_exprs(&|index| index.substitute_all(&values));
    subject.require(has_same_body(stmt, &expected), Violation::ChangedExpression)?;
    block.push_stmt(nested, vec![(0, iterators)])
}
