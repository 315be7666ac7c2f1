//! Outer-loop vectorisation of a nest with a parallel axis. The iterations of that axis become
//! vector lanes, and the other loops keep their order.

use super::axis::{Axes, Axis, Stride};
use super::contraction::Contraction;
use super::cost::{self, InnerLoopKind, Strategy};
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::{Dependence, StmtState, Subproblem};
use super::{BandMember, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::scop::{Access, Scop};
use itertools::Itertools;

/// The number of matrix rows in a transposed micro-kernel.
pub const TRANSPOSED_ROWS: i128 = 8;
/// The maximum number of vectors in a strip of contiguous lanes.
const STRIP_VECTORS: i128 = 4;
/// The unroll-and-jam factor.
const JAMMED_ROWS: i128 = 4;
/// The number of vectors in one thread's strip of an unroll-and-jam nest, and in a cache tile of a
/// transpose.
const WIDE_STRIP_VECTORS: i128 = 32;
/// A candidate is profitable if its estimated cost is below this percentage of the source's.
const MAX_COST_PERCENT: i128 = 75;

#[derive(PartialEq)]
struct Candidate {
    /// The vectorised axis of each statement.
    axes: Axes,
    strategy: Strategy,
    /// The cost is below [`MAX_COST_PERCENT`] of the source's, rather than only no higher.
    is_profitable: bool,
}

/// Returns whether the innermost loop of `state` carries a flow dependence of distance 1 to 4 that
/// may not be reordered.
pub fn has_recurrence(scop: &Scop, subproblem: &Subproblem, state: &StmtState) -> Result<bool> {
    let loops = &scop.stmts[state.stmt].loops;
    let Some((&inner, outer)) = state.unscheduled_dims.split_last() else { return Ok(false) };
    if scop.loop_hints(state.stmt, inner).permits_reordering() {
        return Ok(false);
    }
    for Dependence { relation, .. } in
        subproblem.deps.iter().filter(|dep| dep.is_flow && !dep.is_reorderable)
    {
        let distance = |d| relation.distance(&IndexExpr::iterator(d), &IndexExpr::iterator(d));
        let is_next = outer.iter().map(|&d| Cond::Zero(distance(d))).chain([Cond::in_range(
            1,
            &distance(inner),
            4,
        )]);
        let is_inside =
            [relation.first, relation.second].iter().all(|&s| scop.stmts[s].loops == *loops);
        if is_inside && relation.any_satisfies(&Cond::all(is_next))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns whether the best candidate for `subproblem` is register-promoted, and vectorises the
/// same source loop in every statement.
pub fn is_register_promoted(scop: &Scop, subproblem: &Subproblem) -> Result<bool> {
    Ok(choose_candidate(scop, subproblem)?.is_some_and(|Candidate { axes, strategy, .. }| {
        let mut loops = axes.iter().map(|(&stmt, axis)| scop.stmts[stmt].loops[axis.iterator]);
        strategy == Strategy::RegisterPromoted && loops.all_equal()
    }))
}

fn choose_candidate(scop: &Scop, subproblem: &Subproblem) -> Result<Option<Candidate>> {
    let deepest = subproblem.deepest_states();
    let (dominant, is_body) = (deepest[0], subproblem.is_single_body(scop)?);
    if dominant.unscheduled_dims.len() < 2
        || subproblem.states.iter().any(|state| state.unscheduled_dims.is_empty())
    {
        return Ok(None);
    }
    // Recurrences in one loop overlap, so only the first adds its latency.
    let (mut source_cost, mut recurrence_loops) = (0, Vec::new());
    for state in &deepest {
        let loops = &scop.stmts[state.stmt].loops;
        let is_reduction = cost::is_vector_reduction(scop, state);
        let mut inner_kind =
            if is_reduction { InnerLoopKind::VectorReduction } else { InnerLoopKind::Vectorisable };
        if has_recurrence(scop, subproblem, state)? {
            inner_kind = if recurrence_loops.contains(&loops) {
                InnerLoopKind::Scalar
            } else {
                InnerLoopKind::Recurrence
            };
            recurrence_loops.push(loops);
        }
        source_cost += cost::estimate_source_cost(scop, subproblem, state, inner_kind);
    }
    // A nest inside a tile is regenerated in any case, so it accepts a candidate of equal cost.
    let accepts_equal_cost = !dominant.tiled_dims.is_empty()
        && subproblem.states.iter().all(|m| scop.stmts[m.stmt].is_branch_free());
    let mut best = None;
    let mut cost_limit =
        if accepts_equal_cost { source_cost + 1 } else { source_cost * MAX_COST_PERCENT / 100 };
    for &iterator in dominant.unscheduled_dims.iter().rev() {
        let estimate = |state, iterator| {
            cost::estimate_vector_cost(scop, subproblem, state, iterator, is_body)
        };
        if estimate(dominant, iterator).1 >= cost_limit {
            continue;
        }
        let seed = (dominant.stmt, Axis::from_iterator(scop, dominant, iterator));
        let Some(axes) = subproblem.align_axes(scop, seed, Dependence::is_coincident)? else {
            continue;
        };
        let estimates = deepest.iter().map(|m| estimate(m, axes[&m.stmt].iterator));
        let (strategies, costs): (Vec<_>, Vec<_>) = estimates.unzip();
        let (vector_cost, strategy) = (
            costs.iter().sum(),
            strategies.into_iter().max().unwrap_or(Strategy::RegisterPromoted),
        );
        let is_allowed = subproblem
            .states
            .iter()
            .all(|m| !scop.loop_hints(m.stmt, axes[&m.stmt].iterator).forbids_vectorisation());
        if vector_cost < cost_limit && is_allowed && (!is_body || axes.values().all_equal()) {
            let sign = if strategy == Strategy::Transposed {
                1
            } else {
                ascending_sign(scop, dominant, iterator)
            };
            let axes = subproblem.map_states(|state| axes[&state.stmt].multiply_sign(sign));
            (best, cost_limit) = (
                Some(Candidate {
                    axes,
                    strategy,
                    is_profitable: vector_cost * 100 < source_cost * MAX_COST_PERCENT,
                }),
                vector_cost,
            );
        }
    }
    Ok(best)
}

/// Returns the direction of `iterator` in which the first unit-stride access of `state` ascends, or
/// 1 if there is none.
fn ascending_sign(scop: &Scop, state: &StmtState, iterator: usize) -> i128 {
    let mut strides =
        scop.stmts[state.stmt].accesses().map(|a| Stride::from_access(scop, a, iterator));
    strides.find_map(|s| if let Stride::Unit(sign) = s { Some(sign) } else { None }).unwrap_or(1)
}

/// Returns the components of `subproblem`. Adjacent ones from one source loop body are merged if
/// they would get the same strategy and axis.
pub fn group_loop_bodies(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
) -> Result<Vec<Subproblem>> {
    let scop = &*scheduler.scop;
    let tile = |component: &Subproblem| -> Result<_> {
        let is_contraction = component
            .states
            .iter()
            .any(|m| Contraction::match_stmt(scop, m.stmt, &m.unscheduled_dims).is_some());
        let candidate = if is_contraction { None } else { choose_candidate(scop, component)? };
        Ok(candidate.map(|candidate| (candidate.strategy, candidate.axes.into_values().next())))
    };
    subproblem.merge_adjacent_components(scop, |first, second, both| {
        let shared = if both.is_single_body(scop)? { tile(both)? } else { None };
        Ok(shared.is_some() && tile(first)? == shared && tile(second)? == shared)
    })
}

pub fn vectorise_outer_loop(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let Some(candidate) = choose_candidate(scheduler.scop, subproblem)? else { return Ok(None) };
    let dominant = subproblem.deepest_states()[0];
    let lanes = candidate.axes[&dominant.stmt].iterator;
    let bytes = subproblem
        .states
        .iter()
        .map(|m| cost::max_element_size(&scheduler.scop.stmts[m.stmt]))
        .max();
    let bytes = bytes.unwrap_or(1);
    let width = scheduler.target.lane_count(bytes);
    // In a 3-D tile the inner trip count is small. Without predicate registers, the masked
    // remainder costs more than unroll-and-jam saves.
    let has_cheap_remainder =
        scheduler.target.has_predicate_registers || dominant.tiled_dims.len() < 3;
    let tree = match candidate.strategy {
        Strategy::UnrollAndJam
            if candidate.is_profitable
                || has_cheap_remainder && has_row_reuse(scheduler.scop, subproblem, lanes) =>
        {
            Some(unroll_and_jam(scheduler, subproblem, &candidate.axes, width)?)
        }
        Strategy::UnrollAndJam => None,
        Strategy::RegisterPromoted => {
            let count = profitability::max_strip_vectors(scheduler, dominant, width)
                .min(STRIP_VECTORS)
                * width;
            schedule_strips(scheduler, subproblem, &candidate.axes, width, count)?
        }
        Strategy::Transposed => schedule_strips(
            scheduler,
            subproblem,
            &candidate.axes,
            width.min(TRANSPOSED_ROWS),
            TRANSPOSED_ROWS,
        )?,
    };
    if tree.is_some() && candidate.is_profitable {
        let kind = if candidate.strategy == Strategy::Transposed {
            TransformKind::Transposed
        } else {
            TransformKind::Interchanged
        };
        let is_profitable = profitability::vectorisation_profitability(
            scheduler,
            subproblem,
            lanes,
            candidate.strategy,
            bytes,
        )?;
        scheduler.record_transform(dominant, kind, is_profitable);
    }
    Ok(tree)
}

/// Returns whether consecutive jammed rows access a common element, with vectors along `lanes`.
fn has_row_reuse(scop: &Scop, subproblem: &Subproblem, lanes: usize) -> bool {
    let Some(row) = cost::find_inner_iterator(&subproblem.states[0], lanes) else { return false };
    let accesses = subproblem.states.iter().flat_map(|state| scop.stmts[state.stmt].accesses());
    let accesses = accesses.filter(|access| access.uses_iterator(lanes)).collect_vec();
    let next = |access: &Access| {
        access.map_subscripts(&|index_expr| {
            index_expr.substitute_iterator(row, &(IndexExpr::iterator(row) + 1))
        })
    };
    accesses.iter().any(|access| accesses.contains(&&next(access)))
}

/// Vectorises `subproblem` along `axes` with `width` lanes, and unrolls and jams the innermost
/// other loop.
fn unroll_and_jam(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    axes: &Axes,
    width: i128,
) -> Result<ScheduleTree> {
    let (scop, dominant, stmts) = (&*scheduler.scop, &subproblem.states[0], subproblem.stmt_ids());
    let lanes = &axes[&dominant.stmt];
    // Dropping the skew of a time tile keeps the vectors' alignment the same in every time step.
    let x = Axis { offset: lanes.offset.constant_term().into(), ..lanes.clone() }.position();
    let row =
        cost::find_inner_iterator(dominant, lanes.iterator).expect("a candidate has two loops");
    let y = Axis::from_iterator(scop, dominant, row).position();
    let sequential_loop = |value| BandMember::new(LoopKind::Sequential, &stmts, value);
    let others = dominant.unscheduled_dims.iter().filter(|d| ![lanes.iterator, row].contains(d));
    let mut loops = others.map(|&d| sequential_loop(IndexExpr::iterator(d))).collect_vec();
    let is_wide = scheduler.has_threads
        && dominant.tiled_dims.len() < 2
        && dominant.is_threading_profitable()
        && loops.is_empty();
    if is_wide && !subproblem.is_coincident(&subproblem.map_states(|_| y.clone()))? {
        loops.push(sequential_loop(x.floor_div(WIDE_STRIP_VECTORS * width)));
    }
    let is_reduction = stmts.iter().all(|&stmt| !scop.stmts[stmt].write.uses_iterator(row));
    let rows = if is_reduction { TRANSPOSED_ROWS } else { JAMMED_ROWS };
    loops.push(sequential_loop(y.floor_div(rows)));
    let tile = vec![
        BandMember::new(LoopKind::KernelLoop, &stmts, x.floor_div(width)),
        BandMember::point_loop(LoopKind::Unrolled, &stmts, &y, 1, rows),
        BandMember::point_loop(LoopKind::Vector(width as u32), &stmts, &x, 1, width),
    ];
    Ok(ScheduleTree::from_stmts(&stmts).wrap_in_micro_kernel(tile).wrap_in_loops(loops))
}

/// Strip-mines `axes` by `count` lanes, in vectors of `width`, and runs all of `subproblem` for
/// each strip. Leading parallel loops stay outside the strip loop.
fn schedule_strips(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    axes: &Axes,
    width: i128,
    count: i128,
) -> Result<Option<ScheduleTree>> {
    let scop = &*scheduler.scop;
    let has_outer = |m: &StmtState| m.unscheduled_dims[0] != axes[&m.stmt].iterator;
    if subproblem.deepest_states()[0].unscheduled_dims.len() > 2
        && subproblem.states.iter().all(has_outer)
        && let Some(outer) = subproblem.find_outer_loop()?
        && subproblem.is_coincident(&outer)?
    {
        let inner =
            schedule_strips(scheduler, &subproblem.enter_loop(&outer)?, axes, width, count)?;
        return Ok(inner.map(|tree| tree.insert_band(scop, LoopKind::Sequential, &outer)));
    }
    let (mut strip, tiles) = subproblem.strip_mine(axes, count)?;
    for state in &mut strip.states {
        let lanes = axes[&state.stmt].iterator;
        state.unscheduled_dims.retain(|&iterator| iterator != lanes);
    }
    let tree = StripScheduler { scop, axes, width, lane_count: count }.build_schedule(&strip)?;
    let tree = tree.map(|tree| tree.insert_band(scop, LoopKind::Sequential, &tiles));
    // Without dependences, as in a transpose, tiling the other loop keeps the cache lines of both
    // arrays resident.
    Ok(match &strip.states[0].unscheduled_dims[..] {
        &[inner] if subproblem.deps.is_empty() && subproblem.states[0].tiled_dims.is_empty() => {
            let tiles = subproblem
                .map_states(|_| IndexExpr::iterator(inner).floor_div(WIDE_STRIP_VECTORS * width));
            tree.map(|tree| tree.insert_band(scop, LoopKind::CacheTile, &tiles))
        }
        _ => tree,
    })
}

struct StripScheduler<'a> {
    scop: &'a Scop,
    axes: &'a Axes,
    width: i128,
    lane_count: i128,
}

impl StripScheduler<'_> {
    fn is_single_body(&self, subproblem: &Subproblem) -> Result<bool> {
        let has_one_position = subproblem.states.iter().map(|m| &self.axes[&m.stmt]).all_equal();
        Ok(has_one_position && subproblem.is_single_body(self.scop)?)
    }

    fn build_schedule(&self, subproblem: &Subproblem) -> Result<Option<ScheduleTree>> {
        if subproblem.states[0].unscheduled_dims.len() <= 1 && self.is_single_body(subproblem)? {
            return Ok(Some(self.build_micro_kernel(subproblem)));
        }
        let components = subproblem
            .merge_adjacent_components(self.scop, |_, _, both| self.is_single_body(both))?;
        if components.len() > 1 {
            let parts: Option<Vec<_>> =
                components.iter().map(|component| self.build_schedule(component)).try_collect()?;
            return Ok(parts.map(ScheduleTree::from_children));
        }
        let Some(outer) = subproblem.find_outer_loop()? else { return Ok(None) };
        let inner = self.build_schedule(&subproblem.enter_loop(&outer)?)?;
        Ok(inner.map(|tree| tree.insert_band(self.scop, LoopKind::Sequential, &outer)))
    }

    fn build_micro_kernel(&self, body: &Subproblem) -> ScheduleTree {
        let (dominant, stmts) = (&body.states[0], body.stmt_ids());
        let lanes = &self.axes[&dominant.stmt];
        let mut loops = Vec::new();
        if let Some(&inner) = dominant.unscheduled_dims.first() {
            let y = Axis::from_iterator(self.scop, dominant, inner).position();
            let is_transposed =
                |m| cost::count_transposed_streams(self.scop, body, m, lanes.iterator, inner) > 0;
            if body.states.iter().any(is_transposed) {
                loops.push(BandMember::new(LoopKind::KernelLoop, &stmts, y.floor_div(self.width)));
                loops.push(BandMember::point_loop(LoopKind::Unrolled, &stmts, &y, 1, self.width));
            } else {
                loops.push(BandMember::new(LoopKind::KernelLoop, &stmts, y));
            }
        }
        let kind = LoopKind::Vector(self.width as u32);
        loops.push(BandMember::point_loop(kind, &stmts, &lanes.position(), 1, self.lane_count));
        ScheduleTree::from_stmts(&stmts).wrap_in_micro_kernel(loops)
    }
}
