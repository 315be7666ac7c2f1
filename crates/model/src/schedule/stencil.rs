//! Time tiling of stencils. The subscripts of the writes are the spatial coordinates. Each spatial
//! dimension is skewed by time and shifted for each statement until no dependence distance in it is
//! negative, and is then tiled with time. With threads, the tiles run in wavefronts.

use super::axis::Axis;
use super::outer_vectorise::has_recurrence;
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::{StmtState, Subproblem};
use super::tree::{Mark, PartialSchedule};
use super::{LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::limits::{MAX_STENCIL_DIMS, MAX_STENCIL_DISTANCE};
use crate::scop::{Scop, StmtId};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::iter::repeat_n;

/// The estimated number of tile wavefronts across a grid.
const ESTIMATED_WAVEFRONT_COUNT: i128 = 8;

/// A skewed spatial dimension.
struct Dimension {
    /// The coordinate before skewing.
    positions: PartialSchedule,
    skewed: PartialSchedule,
    skew_factor: i128,
}

/// Returns the last `rank` subscripts of the write of `state` that use neither time nor a scheduled
/// iterator, padded with leading zeros.
fn spatial_subscripts(scop: &Scop, state: &StmtState, rank: usize) -> Vec<IndexExpr> {
    let is_fixed = |d: &usize| !state.unscheduled_dims[1..].contains(d);
    let fixed = (0..scop.stmts[state.stmt].depth).filter(is_fixed).collect_vec();
    let index = scop.stmts[state.stmt].write.subscripts.iter();
    let index = index.filter(|subscript| !fixed.iter().any(|&d| subscript.uses_iterator(d)));
    repeat_n(IndexExpr::default(), rank).chain(index.cloned()).tail(rank).collect()
}

pub fn tile_time(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let scop = &*scheduler.scop;
    let dominant = subproblem.deepest_states()[0];
    let space = &dominant.unscheduled_dims[1..];
    let axes: Option<Vec<_>> =
        spatial_subscripts(scop, dominant, space.len()).iter().map(Axis::match_expr).collect();
    let is_grid =
        |axes: &Vec<Axis>| axes.iter().map(|axis| axis.iterator).sorted().eq(space.iter().copied());
    let is_stencil = dominant.tiled_dims.is_empty()
        && space.len() <= MAX_STENCIL_DIMS
        && reads_neighbours(scop, subproblem);
    let Some(axes) = axes.filter(is_grid).filter(|_| is_stencil) else { return Ok(None) };
    let Some(time) = subproblem.find_outer_loop()? else { return Ok(None) };
    // A one-dimensional recurrence is latency-bound, and is left to `wavefront`.
    if subproblem.is_coincident(&time)?
        || space.len() == 1 && has_recurrence(scop, subproblem, dominant)?
    {
        return Ok(None);
    }
    let mut dimensions = Vec::new();
    for (d, axis) in axes.iter().enumerate() {
        let positions = subproblem
            .map_states(|m| spatial_subscripts(scop, m, space.len())[d].clone() * axis.sign);
        let Some(dimension) = find_skew(subproblem, &time, positions)? else { break };
        dimensions.push(dimension);
    }
    let Some(outermost) = dimensions.first() else { return Ok(None) };

    let accesses = subproblem.states.iter().flat_map(|state| scop.stmts[state.stmt].accesses());
    let grids = accesses.filter(|access| space.iter().all(|&d| access.uses_iterator(d)));
    let bytes = grids.unique_by(|access| access.array).map(|access| access.ty.bytes()).sum();
    let (steps, sizes) =
        scheduler.target.choose_stencil_tile(space.len(), bytes, outermost.skew_factor);
    // A grid below about three times L2 still hits the cache in part.
    let is_profitable = profitability::exceeds_l2(scheduler, dominant, space, (bytes + 2) / 3)?;
    let is_profitable = Cond::all([
        is_profitable,
        profitability::exceeds_iteration_count(scop, dominant, &dominant.unscheduled_dims[..1], 1)?,
    ]);

    let tile_indices =
        |values: &PartialSchedule, size| subproblem.map_states(|m| values[&m.stmt].floor_div(size));
    let mut tiles = vec![(LoopKind::Sequential, tile_indices(&time, steps))];
    tiles.extend(
        dimensions
            .iter()
            .zip(&sizes)
            .map(|(d, &size)| (LoopKind::CacheTile, tile_indices(&d.skewed, size))),
    );
    if scheduler.has_threads {
        let wavefront =
            subproblem.map_states(|m| tiles[0].1[&m.stmt].clone() + tiles[1].1[&m.stmt].clone());
        tiles.splice(..2, [(LoopKind::Sequential, wavefront), tiles[0].clone()]);
    }

    // The dependences within a time step are a superset of those within a tile, and simpler.
    let mut step = subproblem.enter_loop(&time)?;
    for state in &mut step.states {
        let last = state.prefix_schedule.len() - 1;
        state
            .prefix_schedule
            .splice(last..last, tiles.iter().map(|(_, values)| values[&state.stmt].clone()));
        for (dimension, &size) in dimensions.iter().zip(&sizes) {
            let Some(axis) = Axis::match_expr(&dimension.positions[&state.stmt]) else { continue };
            let offset =
                dimension.skewed[&state.stmt].substitute_iterator(axis.iterator, &0.into());
            state.tiled_dims.push((Axis { offset, ..axis }, size));
        }
    }
    let mut tree = scheduler.schedule_distributed(&step)?.0.insert_band(
        scheduler.scop,
        LoopKind::CacheTile,
        &time,
    );
    for (kind, values) in tiles.iter().rev() {
        tree = tree.insert_band(scheduler.scop, *kind, values);
    }
    let wavefront = (profitability::iteration_count(scheduler.scop, dominant.stmt, space)? * steps)
        .floor_div(ESTIMATED_WAVEFRONT_COUNT);
    scheduler
        .record_transform(dominant, TransformKind::TimeTiled(steps), is_profitable)
        .instances_per_barrier = Some(wavefront);
    Ok(Some(tree.insert_mark(Mark::TimeTiles)))
}

/// Returns whether a statement reads an array that `subproblem` writes, at subscripts other than
/// those of its own write.
fn reads_neighbours(scop: &Scop, subproblem: &Subproblem) -> bool {
    let stmts = || subproblem.states.iter().map(|state| &scop.stmts[state.stmt]);
    stmts().any(|stmt| {
        let others = stmt.reads().filter(|read| read.subscripts != stmt.write.subscripts);
        others.into_iter().any(|read| stmts().any(|writer| writer.write.array == read.array))
    })
}

/// Returns the minimum skew factor of `positions` by `time`, with a shift for each statement, that
/// makes all distances non-negative. The shifts are longest paths in the dependence graph.
fn find_skew(
    subproblem: &Subproblem,
    time: &PartialSchedule,
    positions: PartialSchedule,
) -> Result<Option<Dimension>> {
    // The maximum backward distance for each pair of statements, within a time step (0) and across
    // time steps (1).
    let mut backward_distances = BTreeMap::<(StmtId, StmtId, i128), i128>::new();
    for dep in &subproblem.deps {
        let (Some(steps), Some(distance)) =
            (dep.schedule_distance(time), dep.schedule_distance(&positions))
        else {
            continue;
        };
        for (later, cond) in [(0, Cond::Zero(steps.clone())), (1, Cond::le(1, steps))] {
            let relation = dep.relation.intersect_condition(&cond)?;
            if relation.is_empty()? {
                continue;
            }
            let Some(min_distance) = relation
                .min_value(&distance)?
                .filter(|min_distance| *min_distance >= -MAX_STENCIL_DISTANCE)
            else {
                return Ok(None);
            };
            let backward_distance = backward_distances
                .entry((relation.first, relation.second, later))
                .or_insert(-min_distance);
            *backward_distance = (*backward_distance).max(-min_distance);
        }
    }
    Ok((0..=MAX_STENCIL_DISTANCE).find_map(|skew_factor| {
        let mut shifts: BTreeMap<_, _> =
            subproblem.stmt_ids().into_iter().map(|stmt| (stmt, 0)).collect();
        (0..=shifts.len()).find(|_| {
            let before = shifts.clone();
            for (&(first, second, later), backward_distance) in &backward_distances {
                shifts.insert(
                    second,
                    shifts[&second].max(shifts[&first] + backward_distance - later * skew_factor),
                );
            }
            shifts == before
        })?;
        let skewed = |s: &StmtId| positions[s].clone() + time[s].clone() * skew_factor + shifts[s];
        Some(Dimension {
            skewed: subproblem.map_states(|m| skewed(&m.stmt)),
            positions: positions.clone(),
            skew_factor,
        })
    }))
}
