//! Tiles a nest that reads its own results, such as a factorisation or a triangular solve.
//!
//! Such a nest has a pivot: an axis of each statement along which no dependence distance is
//! negative. For each tile of pivots, the domains are split by whether their other indices into the
//! same array dimensions lie before, in or after the tile. Most instances then fall in subsets that
//! do not depend on themselves, which are scheduled recursively.

use super::axis::{Axes, Axis, axes_to_schedule};
use super::contraction::Contraction;
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::{Dependence, StmtState, Subproblem};
use super::{LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::Cond;
use crate::limits::MAX_SOLVER_SUBSETS;
use crate::scop::{ArrayId, Scop};
use itertools::Itertools;
use std::collections::BTreeSet;

/// With at most this many pivots, the slow diagonal tiles dominate the run time.
const MIN_PIVOTS: i128 = 90;
/// The corresponding threshold if LLVM vectorises the source loop.
const MIN_VECTORISED_PIVOTS: i128 = 256;

/// An array and the index of one of its dimensions.
type Dimension = (ArrayId, usize);

/// Returns the state with the most instances, and its candidate pivot iterators. The reduction
/// dimension of a contraction is first, because it leaves the largest contractions.
fn find_pivot_candidates<'a>(
    scop: &Scop,
    subproblem: &'a Subproblem,
) -> (&'a StmtState, Vec<usize>) {
    let dominant = subproblem
        .states
        .iter()
        .max_by_key(|state| (state.estimate_instance_count(), state.unscheduled_dims.len()));
    let dominant = dominant.expect("a subproblem has a statement");
    let reduction_dim = Contraction::match_stmt(scop, dominant.stmt, &dominant.unscheduled_dims)
        .map(|contraction| contraction.reduction_dim.iterator);
    (
        dominant,
        reduction_dim
            .into_iter()
            .chain(dominant.unscheduled_dims.first().copied())
            .dedup()
            .collect(),
    )
}

/// Returns the subscripts of `state` that are axes of an unscheduled iterator, in the program
/// arrays that `subproblem` writes.
fn collect_subscript_axes(
    scop: &Scop,
    subproblem: &Subproblem,
    state: &StmtState,
) -> Vec<(Dimension, Axis)> {
    let is_written =
        |array| subproblem.states.iter().any(|m| scop.stmts[m.stmt].write.array == array);
    let accesses = scop.stmts[state.stmt]
        .accesses()
        .filter(|access| is_written(access.array) && scop.arrays[access.array].is_memory());
    let axes = accesses.flat_map(|access| {
        let index = access.subscripts.iter().enumerate();
        index.filter_map(|(d, subscript)| Some(((access.array, d), Axis::match_expr(subscript)?)))
    });
    axes.filter(|(_, axis)| state.unscheduled_dims.contains(&axis.iterator)).collect()
}

/// Returns, for each statement, the axes that are connected to `pivots` through the array
/// dimensions that they index, oriented like the pivot's subscript. Returns `None` if `dominant`
/// has no such axis besides its pivot.
fn find_related_axes(
    scop: &Scop,
    subproblem: &Subproblem,
    dominant: &StmtState,
    pivots: &Axes,
) -> Option<Vec<Vec<Axis>>> {
    let all = subproblem
        .states
        .iter()
        .map(|state| collect_subscript_axes(scop, subproblem, state))
        .collect_vec();
    let seeds = subproblem.states.iter().zip(&all).flat_map(|(state, subscripts)| {
        subscripts.iter().filter(|(_, axis)| axis.iterator == pivots[&state.stmt].iterator)
    });
    let (_, first) = seeds.clone().next()?;
    let mut dimensions: BTreeSet<_> = seeds.map(|subscript| subscript.0).collect();
    let connected_subscripts = |subscripts: &[(Dimension, Axis)],
                                dimensions: &BTreeSet<Dimension>| {
        let iterators =
            subscripts.iter().filter(|s| dimensions.contains(&s.0)).map(|s| s.1.iterator);
        let iterators = iterators.collect_vec();
        subscripts.iter().filter(|s| iterators.contains(&s.1.iterator)).cloned().collect_vec()
    };
    for _ in 0..all.iter().flatten().count() {
        let more = all
            .iter()
            .flat_map(|subscripts| connected_subscripts(subscripts, &dimensions))
            .collect_vec();
        dimensions.extend(more.into_iter().map(|subscript| subscript.0));
    }
    let own =
        connected_subscripts(&collect_subscript_axes(scop, subproblem, dominant), &dimensions);
    own.iter().any(|(_, axis)| axis.iterator != pivots[&dominant.stmt].iterator).then_some(())?;
    let axes = subproblem.states.iter().zip(&all).map(|(state, subscripts)| {
        let axes = connected_subscripts(subscripts, &dimensions)
            .into_iter()
            .unique_by(|(_, axis)| axis.iterator);
        let oriented = axes.map(|(_, axis)| {
            Axis::from_iterator(scop, state, axis.iterator).multiply_sign(axis.sign * first.sign)
        });
        oriented.collect()
    });
    Some(axes.collect())
}

fn find_pivot(
    scop: &Scop,
    subproblem: &Subproblem,
    dominant: &StmtState,
    iterator: usize,
) -> Result<Option<Axes>> {
    subproblem.align_axes(
        scop,
        (dominant.stmt, Axis::from_iterator(scop, dominant, iterator)),
        Dependence::is_legal,
    )
}

pub fn tile_solver(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    if subproblem.deps.iter().all(|dep| dep.is_update) {
        return Ok(None);
    }
    let (dominant, iterators) = find_pivot_candidates(scheduler.scop, subproblem);
    for iterator in iterators.into_iter().filter(|&iterator| dominant.find_tile(iterator).is_none())
    {
        let Some(pivots) = find_pivot(scheduler.scop, subproblem, dominant, iterator)? else {
            continue;
        };
        let Some(related) = find_related_axes(scheduler.scop, subproblem, dominant, &pivots) else {
            continue;
        };
        let contraction =
            Contraction::match_stmt(scheduler.scop, dominant.stmt, &dominant.unscheduled_dims);
        let contraction =
            contraction.filter(|contraction| contraction.reduction_dim.iterator == iterator);
        let size = scheduler.target.pivot_tile_size(
            contraction.map(|contraction| contraction.kernel_requirements(scheduler.scop)),
        );
        let first_new_transform = scheduler.transforms.len();
        let tree = scheduler.run_with_rollback(|scheduler| {
            split_around_pivot_tile(scheduler, subproblem, &pivots, &related, size)
        })?;
        if tree.is_some() {
            // LLVM already vectorises an innermost reduction that it may reorder.
            let is_vectorised = scheduler.scop.stmts[dominant.stmt].reduction_op().is_some()
                && dominant.unscheduled_dims.last() == Some(&iterator);
            let penalty = profitability::unmasked_remainder_penalty(scheduler, dominant.stmt);
            let min_pivots =
                if is_vectorised { MIN_VECTORISED_PIVOTS } else { MIN_PIVOTS * penalty };
            let is_large = profitability::exceeds_iteration_count(
                scheduler.scop,
                dominant,
                &[iterator],
                min_pivots,
            )?;
            let parts = scheduler.transforms[first_new_transform..].iter_mut().map(|transform| {
                std::mem::replace(&mut transform.profitability_condition, Cond::FALSE)
            });
            let is_profitable = Cond::all([is_large, Cond::any(parts)]);
            let others =
                dominant.unscheduled_dims.iter().copied().filter(|&d| d != iterator).collect_vec();
            let work =
                profitability::iteration_count(scheduler.scop, dominant.stmt, &others)? * size;
            scheduler
                .record_transform(dominant, TransformKind::Blocked(size), is_profitable)
                .instances_per_barrier = Some(work);
            return Ok(tree);
        }
    }
    Ok(None)
}

fn split_around_pivot_tile(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
    pivots: &Axes,
    related: &[Vec<Axis>],
    size: i128,
) -> Result<Option<ScheduleTree>> {
    let (inner, tiles) = subproblem.strip_mine(pivots, size)?;
    let parts = inner.states.iter().zip(related).map(|(state, axes)| {
        let start = tiles[&state.stmt].clone() * size;
        let axes = axes.iter().filter(|axis| state.find_tile(axis.iterator).is_none());
        axes.fold(vec![(Cond::TRUE, state.clone())], |parts, axis| {
            let offset = axis.position() - start.clone();
            let subsets = parts.into_iter().flat_map(|(cond, outside)| {
                let mut inside = outside.clone();
                inside.tiled_dims.push((axis.clone(), size));
                let and = |more| Cond::all([cond.clone(), more]);
                [
                    (and(Cond::lt(offset.clone(), 0)), outside.clone()),
                    (and(Cond::in_range(0, &offset, size - 1)), inside),
                    (and(Cond::le(size, offset.clone())), outside),
                ]
            });
            subsets.collect()
        })
    });
    let parts = parts.collect_vec();
    if parts.iter().any(|parts| parts.len() > MAX_SOLVER_SUBSETS) {
        return Ok(None);
    }
    let split = inner.split_domains(scheduler.scop, parts)?;
    if split.states.len() > MAX_SOLVER_SUBSETS || split.sorted_components(scheduler.scop).len() == 1
    {
        return Ok(None);
    }
    let tree = scheduler.schedule_nest(&split)?;
    Ok(tree.map(|tree| tree.insert_band(scheduler.scop, LoopKind::CacheTile, &tiles)))
}

/// Makes the pivot the outermost loop, so that the updates of a diagonal tile can be vectorised.
pub fn move_pivot_outermost(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let (dominant, iterators) = find_pivot_candidates(scheduler.scop, subproblem);
    if iterators.len() < 2 || subproblem.find_outer_loop()?.is_none() {
        return Ok(None);
    }
    let Some(pivots) = find_pivot(scheduler.scop, subproblem, dominant, iterators[0])? else {
        return Ok(None);
    };
    let pivots = axes_to_schedule(&pivots);
    let tree = scheduler.schedule_nest(&subproblem.enter_loop(&pivots)?)?;
    Ok(tree.map(|tree| tree.insert_band(scheduler.scop, LoopKind::Sequential, &pivots)))
}
