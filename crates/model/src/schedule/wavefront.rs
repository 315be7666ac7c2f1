//! Skews a two-dimensional nest that has dependences between rows and a recurrence along each row.
//! Several rows are interleaved, each a few iterations behind the previous one, which hides the
//! latency of the recurrence.

use super::axis::Axis;
use super::cost::estimate_latency;
use super::outer_vectorise::has_recurrence;
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::Subproblem;
use super::{BandMember, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::limits::MAX_WAVEFRONT_LAG;

/// The minimum cycles for one row of the source. Out-of-order execution already overlaps shorter
/// rows, and the wavefront's prologue and epilogue would dominate.
const MIN_ROW_CYCLES: i128 = 2000;

pub fn skew_recurrence(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let (scop, dominant) = (&*scheduler.scop, &subproblem.states[0]);
    let &[row, column] = &dominant.unscheduled_dims[..] else { return Ok(None) };
    let stmts = || subproblem.states.iter().map(|state| &scop.stmts[state.stmt]);
    let is_slow =
        stmts().any(|stmt| stmt.write.uses_iterator(column) && estimate_latency(stmt) > 0);
    if !is_slow
        || !stmts().all(|stmt| stmt.is_branch_free())
        || !subproblem.is_single_body(scop)?
        || !has_recurrence(scop, subproblem, dominant)?
    {
        return Ok(None);
    }
    let cycles = stmts().map(estimate_latency).sum::<i128>().max(1);
    let count = scheduler.target.min_accumulator_count();
    let axis = Axis::from_iterator(scop, dominant, row);
    let (position, rows) = (axis.position(), subproblem.map_states(|_| axis.position()));
    if !subproblem.is_legal(&rows)? {
        return Ok(None);
    }
    let (strip, strips) = subproblem.strip_mine(&subproblem.map_states(|_| axis.clone()), count)?;
    for lag in 0..=MAX_WAVEFRONT_LAG {
        let front = IndexExpr::iterator(column) + position.floor_mod(count) * lag;
        let fronts = subproblem.map_states(|_| front.clone());
        if strip.is_legal(&fronts)? && strip.enter_loop(&fronts)?.is_coincident(&rows)? {
            let stmts = subproblem.stmt_ids();
            let steps = BandMember::new(LoopKind::KernelLoop, &stmts, front);
            let lanes = BandMember::point_loop(LoopKind::Vector(1), &stmts, &position, 1, count);
            let tree = ScheduleTree::from_stmts(&stmts).wrap_in_micro_kernel(vec![steps, lanes]);
            let tree = tree.insert_band(scop, LoopKind::Sequential, &strips);
            let sizes = [(column, MIN_ROW_CYCLES / cycles), (row, 2 * count)];
            let is_profitable = sizes.map(|(iterator, size)| {
                profitability::exceeds_iteration_count(scop, dominant, &[iterator], size)
            });
            let is_profitable = Cond::all(is_profitable.into_iter().collect::<Result<Vec<_>>>()?);
            scheduler.record_transform(dominant, TransformKind::Wavefront(count), is_profitable);
            return Ok(Some(tree));
        }
    }
    Ok(None)
}
