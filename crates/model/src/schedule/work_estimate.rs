//! Estimates the parallel work, which determines the thread count at run time.

use super::profitability::{AppliedTransform, iteration_count};
use super::{LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::scop::{Scop, StmtId};
use itertools::Itertools;

/// The number of instances between two barriers that amortises one more thread.
const WORK_PER_THREAD: i128 = 1 << 17;
/// This many instances of a contraction count as one ordinary instance in the work per barrier.
const CONTRACTION_WORK_FACTOR: i128 = 4;
/// This many instances of a contraction count as one in the total work, which amortises the
/// start-up of the OpenMP runtime.
const LARGE_CONTRACTION_WORK_FACTOR: i128 = 32;
/// The upper bound on a work estimate, which exceeds any real thread count.
const MAX_THREAD_COUNT: i128 = 1 << 16;

/// The maximum work of any threaded statement, in units of `WORK_PER_THREAD`.
pub struct WorkEstimate {
    /// The work between two barriers, which is the maximum profitable thread count.
    pub per_barrier: IndexExpr,
    /// The work in one execution of the SCoP.
    pub total: IndexExpr,
}

impl WorkEstimate {
    pub fn max_threads() -> WorkEstimate {
        WorkEstimate { per_barrier: MAX_THREAD_COUNT.into(), total: MAX_THREAD_COUNT.into() }
    }
}

pub fn estimate_work(
    scop: &Scop,
    tree: &ScheduleTree,
    transforms: &[AppliedTransform],
) -> Result<WorkEstimate> {
    let (mut per_barrier, mut total) = (Vec::new(), Vec::new());
    for (id, loops) in tree.leaves().into_iter().filter(|leaf| !scop.stmts[leaf.0].loops.is_empty())
    {
        let Some(threaded) = loops.iter().position(|member| member.is_threaded) else { continue };
        let is_repeated = |&iterator: &usize| {
            let mut sequential =
                loops[..threaded].iter().filter(|member| member.kind == LoopKind::Sequential);
            let is_time = !scop.stmts[id].write.uses_iterator(iterator);
            sequential.any(|l| {
                l.schedule[&id] == IndexExpr::iterator(iterator)
                    || is_time && l.schedule[&id].uses_iterator(iterator)
            })
        };
        let all = (0..scop.stmts[id].depth).collect_vec();
        let parallel_dims =
            all.iter().copied().filter(|iterator| !is_repeated(iterator)).collect_vec();
        let is_contraction =
            transforms.iter().any(|g| g.stmt == scop.source_stmt(id) && g.kind.is_contraction());
        let work_per_thread = |factor| WORK_PER_THREAD * if is_contraction { factor } else { 1 };
        let subproblem = |stmt: StmtId| scop.stmts[stmt].loops[0];
        let mut nest_transforms =
            transforms.iter().filter(|transform| subproblem(transform.stmt) == subproblem(id));
        let tile_work = nest_transforms
            .find_map(|transform| transform.instances_per_barrier.clone())
            .filter(|_| threaded > 0);
        let work =
            tile_work.into_iter().fold(iteration_count(scop, id, &parallel_dims)?, IndexExpr::min);
        per_barrier.push(work.floor_div(work_per_thread(CONTRACTION_WORK_FACTOR)));
        total.push(
            iteration_count(scop, id, &all)?
                .ceil_div(work_per_thread(LARGE_CONTRACTION_WORK_FACTOR)),
        );
    }
    let [per_barrier, total] = [per_barrier, total].map(|estimates| {
        estimates
            .into_iter()
            .unique()
            .fold(IndexExpr::default(), IndexExpr::max)
            .min(MAX_THREAD_COUNT.into())
    });
    Ok(WorkEstimate { per_barrier, total })
}
