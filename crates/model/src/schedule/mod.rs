//! Computes a new execution order for the statement instances, and the layouts of their buffers.

mod axis;
mod contraction;
mod cost;
mod epilogue_fusion;
mod fusion;
mod gemm;
mod hoist;
mod outer_vectorise;
mod packing;
mod parallel;
mod print;
mod profitability;
mod scheduler;
mod solver;
mod stencil;
mod storage_folding;
mod subproblem;
mod tree;
mod wavefront;
mod work_estimate;

pub use axis::MAX_INTERLEAVE_FACTOR;
pub use contraction::Contraction;
pub use profitability::{AppliedTransform, TransformKind};
pub use storage_folding::BufferLayout;
pub use tree::{
    Band, BandMember, CarriedDependences, Extension, LoopKind, Mark, ScheduleTree, schedule_exprs,
};
pub use work_estimate::WorkEstimate;

use crate::error::Result;
use crate::index::Cond;
use crate::scop::{Access, ArrayId, Scop};
use crate::target::TargetInfo;
use std::collections::BTreeMap;
use subproblem::Subproblem;

#[derive(Clone, Copy)]
pub struct Policy {
    pub threads: bool,
    /// Keep the source order.
    pub identity: bool,
    pub ignore_profitability: bool,
}

pub struct ScheduledScop {
    /// The SCoP with the split and packing statements added. Only the leaves of `tree` are
    /// executed.
    pub scop: Scop,
    pub tree: ScheduleTree,
    pub layouts: BTreeMap<ArrayId, BufferLayout>,
    pub transforms: Vec<AppliedTransform>,
    /// The condition under which the optimised version is expected to be faster than the original.
    pub profitability_condition: Cond,
    /// The work estimate that sizes the thread team, or `None` if threads are not used.
    pub work_estimate: Option<WorkEstimate>,
}

impl ScheduledScop {
    /// Returns `access` with its subscripts remapped to the layout of its buffer, if it has one.
    pub fn remap_access(&self, access: &Access) -> Access {
        self.layouts.get(&access.array).map_or(access.clone(), |layout| layout.remap_access(access))
    }
}

pub fn build_source_schedule(scop: &Scop) -> ScheduleTree {
    Subproblem::without_dependences(scop).build_source_schedule(scop)
}

pub fn compute_schedule(
    source: &Scop,
    target_info: &TargetInfo,
    policy: Policy,
) -> Result<ScheduledScop> {
    let mut scop = source.try_clone()?;
    let transforms = if policy.identity {
        Vec::new()
    } else {
        profitability::collect_interior_transforms(source)?
    };
    let mut scheduler = scheduler::Scheduler {
        scop: &mut scop,
        target: target_info,
        has_threads: policy.threads,
        transforms,
    };
    let optimised = if policy.identity {
        None
    } else {
        scheduler.schedule_nest(&Subproblem::from_scop(source)?)?
    };
    let transforms = scheduler.transforms;
    let tree = optimised.unwrap_or_else(|| build_source_schedule(source));
    let mut tree = hoist::hoist_extensions(&mut scop, tree)?;

    parallel::annotate_carried_dependences(&scop, &mut tree)?;
    parallel::choose_threaded_loops(&scop, &mut tree, false);
    let layouts = storage_folding::compute_layouts(&scop, &tree)?;

    let is_threaded = policy.threads
        && tree.leaves().iter().any(|leaf| leaf.1.iter().any(|member| member.is_threaded));
    let (is_profitable, work) = if policy.ignore_profitability || policy.identity {
        (Cond::TRUE, is_threaded.then(WorkEstimate::max_threads))
    } else {
        let work = is_threaded
            .then(|| work_estimate::estimate_work(&scop, &tree, &transforms))
            .transpose()?;
        let threads_are_profitable =
            work.iter().map(|estimate| Cond::le(2, estimate.per_barrier.clone()));
        let conditions = transforms.iter().map(|applied| applied.profitability_condition.clone());
        (Cond::any(conditions.chain(threads_are_profitable)), work)
    };
    Ok(ScheduledScop {
        scop,
        tree,
        layouts,
        transforms,
        profitability_condition: is_profitable,
        work_estimate: work,
    })
}
