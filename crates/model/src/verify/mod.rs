//! Translation validation. `rewrites` checks the scheduled SCoP against the lifted one, and the
//! other modules check the plan and its AST against the scheduled SCoP.
//!
//! Each check builds the set of counterexamples and requires it to be empty. Conflicts are
//! enumerated here, independently of the scheduler's dependence analysis.

mod conflicts;
mod dependences;
mod flat_schedule;
mod micro_kernels;
mod packing;
mod rewrites;
mod storage;
#[cfg(test)]
mod tests;
mod violation;

pub use micro_kernels::verify_micro_kernels;

use crate::error::Result;
use crate::rewrite::RewrittenScop;
use crate::schedule::{ScheduleTree, ScheduledScop};
use crate::scop::{Scop, StmtId};
use flat_schedule::FlatSchedule;
use itertools::Itertools;
use violation::{Subject, Violation};

/// Checks that `scheduled`, a schedule of `model.scop()`, computes what the lifted SCoP computes.
pub fn verify_plan(model: &RewrittenScop, scheduled: &ScheduledScop) -> Result<()> {
    rewrites::check_rewrites(model)?;
    let (source, scop) = (model.scop(), &scheduled.scop);
    let (old, new) =
        (FlatSchedule::from_source(source), FlatSchedule::from_tree(scop, &scheduled.tree)?);
    let parts = new.stmts().into_group_map_by(|&stmt| scop.source_stmt(stmt));
    for added in new.stmts().filter(|&stmt| scop.source_stmt(stmt) >= source.stmts.next_key()) {
        let is_packing = scop.arrays[scop.stmts[added].write.array].is_packed_buffer();
        Subject::from_id(scop, added).require(is_packing, Violation::ExtraStatement)?;
    }
    for id in source.stmts.keys() {
        let subject = Subject::from_id(source, id);
        subject.require(parts.contains_key(&id), Violation::UnscheduledStatement)?;
        check_partition(source, id, scop, &parts[&id])?;
    }
    dependences::check_source_dependences(source, scop, &parts, &old, &new)?;
    for &part in source.stmts.keys().flat_map(|id| &parts[&id]) {
        packing::check_operands(source, scop, part, &old, &new)?;
    }
    dependences::check_packing_conflicts(scop, &new)?;
    check_extents(scop, &scheduled.tree)?;
    storage::check_layouts(scheduled, &new)
}

/// Checks that `parts`, statements of `scop`, partition the domain of statement `id` of `source`
/// and have its store.
fn check_partition(source: &Scop, id: StmtId, scop: &Scop, parts: &[StmtId]) -> Result<()> {
    let (stmt, subject) = (&source.stmts[id], Subject::from_id(source, id));
    let mut remaining = stmt.domain.copy()?;
    for part in parts.iter().map(|&id| &scop.stmts[id]) {
        let has_same_store = (&part.write, &part.predicate, part.elide_silent_store)
            == (&stmt.write, &stmt.predicate, stmt.elide_silent_store);
        subject.require(has_same_store, Violation::ChangedStore)?;
        let domain = part.domain.copy()?.set_tuple_name(&stmt.name)?;
        subject.require_subset(&domain, &remaining, Violation::ExtraInstance)?;
        remaining = remaining.subtract(domain)?;
    }
    subject.require_empty(&remaining, Violation::MissingInstance)
}

/// Checks that each loop with an `extent` runs all instances in the iterations `0..extent`.
fn check_extents(scop: &Scop, tree: &ScheduleTree) -> Result<()> {
    for (id, loops) in tree.leaves() {
        let subject = Subject::from_id(scop, id);
        for (value, extent) in loops.iter().filter_map(|l| Some((&l.schedule[&id], l.extent?))) {
            subject.require_in_range(value, &extent.into(), Violation::ExtentExceeded)?;
        }
    }
    Ok(())
}
