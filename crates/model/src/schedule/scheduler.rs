//! Schedules a nest from the outermost loop inwards. Each component of the dependence graph gets
//! the first transformation that applies, or else keeps its outer loop.

use super::profitability::AppliedTransform;
use super::subproblem::Subproblem;
use super::tree::Mark;
use super::{LoopKind, ScheduleTree, fusion, gemm, outer_vectorise, solver, stencil, wavefront};
use crate::error::Result;
use crate::scop::{Scop, StmtId};
use crate::target::TargetInfo;

pub struct Scheduler<'a> {
    pub scop: &'a mut Scop,
    pub target: &'a TargetInfo,
    pub has_threads: bool,
    pub transforms: Vec<AppliedTransform>,
}

/// Returns a schedule tree for the subproblem, or `None` if the transformation does not apply.
pub type Transformation = fn(&mut Scheduler, &Subproblem) -> Result<Option<ScheduleTree>>;

const TRANSFORMATIONS: [Transformation; 8] = [
    gemm::tile_contraction,
    solver::tile_solver,
    stencil::tile_time,
    outer_vectorise::vectorise_outer_loop,
    wavefront::skew_recurrence,
    solver::move_pivot_outermost,
    keep_outer_loop,
    distribute_partial_reduction,
];

impl Scheduler<'_> {
    /// Returns a schedule tree for `subproblem`, or `None` if no transformation applies to any
    /// component.
    pub fn schedule_nest(&mut self, subproblem: &Subproblem) -> Result<Option<ScheduleTree>> {
        let mut subtrees = Vec::new();
        let mut unchanged = Vec::new();
        for group in fusion::group_components(self, subproblem)? {
            let tree = match &group.fusion {
                Some(fusion) => self.run_with_rollback(|scheduler| {
                    fusion.build_schedule(scheduler, &group.subproblem)
                })?,
                None => self.schedule_component(&group.subproblem)?,
            };
            let Some(tree) = tree else {
                unchanged.extend(group.subproblem.stmt_ids());
                continue;
            };
            if !unchanged.is_empty() {
                subtrees.push(self.build_source_schedule(
                    &subproblem.restrict_to_stmts(&std::mem::take(&mut unchanged)),
                ));
            }
            subtrees.push(mark_serial_if_small(&group.subproblem, tree));
        }
        if !subtrees.is_empty() && !unchanged.is_empty() {
            subtrees.push(self.build_source_schedule(&subproblem.restrict_to_stmts(&unchanged)));
        }
        Ok((!subtrees.is_empty()).then(|| ScheduleTree::from_children(subtrees)))
    }

    pub fn build_source_schedule(&self, subproblem: &Subproblem) -> ScheduleTree {
        mark_serial_if_small(subproblem, subproblem.build_source_schedule(self.scop))
    }

    /// Schedules the components of `subproblem` in sequence, without fusion. Also returns whether
    /// any was transformed.
    pub fn schedule_distributed(
        &mut self,
        subproblem: &Subproblem,
    ) -> Result<(ScheduleTree, bool)> {
        let mut is_improved = false;
        let mut subtrees = Vec::new();
        for component in outer_vectorise::group_loop_bodies(self, subproblem)? {
            let tree = self.schedule_component(&component)?;
            is_improved |= tree.is_some();
            subtrees.push(mark_serial_if_small(
                &component,
                tree.unwrap_or_else(|| component.build_source_schedule(self.scop)),
            ));
        }
        Ok((ScheduleTree::from_children(subtrees), is_improved))
    }

    fn schedule_component(&mut self, component: &Subproblem) -> Result<Option<ScheduleTree>> {
        if component.deepest_states()[0].unscheduled_dims.len() < 2 {
            return Ok(None);
        }
        let attempts = TRANSFORMATIONS
            .iter()
            .map(|transformation| self.run_with_rollback(|s| transformation(s, component)));
        attempts.into_iter().find_map(Result::transpose).transpose()
    }

    /// Runs `action`. If it returns `None`, removes the statements, arrays, parameters and
    /// transformation records that it added.
    pub fn run_with_rollback(
        &mut self,
        action: impl FnOnce(&mut Scheduler) -> Result<Option<ScheduleTree>>,
    ) -> Result<Option<ScheduleTree>> {
        let (stmts, arrays) = (self.scop.stmts.len(), self.scop.arrays.len());
        let (params, transforms) = (self.scop.params.len(), self.transforms.len());
        let tree = action(self)?;
        if tree.is_none() {
            self.scop.stmts.truncate(stmts);
            self.scop.arrays.truncate(arrays);
            self.scop.params.truncate(params);
            self.transforms.truncate(transforms);
        }
        Ok(tree)
    }
}

fn mark_serial_if_small(subproblem: &Subproblem, tree: ScheduleTree) -> ScheduleTree {
    let is_small = subproblem
        .states
        .iter()
        .all(|m| !m.prefix_schedule.is_empty() && !m.is_threading_profitable());
    if is_small && !matches!(tree, ScheduleTree::Stmt(_)) {
        tree.insert_mark(Mark::Serial)
    } else {
        tree
    }
}

/// Gives the statements that compute partial results of a reduction their own loops, which can then
/// be threaded.
fn distribute_partial_reduction(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let is_partial = |stmt: StmtId| {
        scheduler.scop.reduction_targets.contains_key(&scheduler.scop.stmts[stmt].write.array)
    };
    let is_threaded = scheduler.has_threads && subproblem.states[0].prefix_schedule.is_empty();
    Ok((is_threaded && subproblem.stmt_ids().into_iter().all(is_partial))
        .then(|| scheduler.build_source_schedule(subproblem)))
}

fn keep_outer_loop(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    let Some(values) = subproblem
        .find_outer_loop()?
        .filter(|_| subproblem.deepest_states()[0].unscheduled_dims.len() > 2)
    else {
        return Ok(None);
    };
    let inner = scheduler.schedule_nest(&subproblem.enter_loop(&values)?)?;
    Ok(inner.map(|tree| tree.insert_band(scheduler.scop, LoopKind::Sequential, &values)))
}
