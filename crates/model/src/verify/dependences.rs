//! Checks a schedule, and the `carried` attribute of its loops, against every conflict.

use super::conflicts::{collect_access_pairs, find_conflicts, match_reduction};
use super::flat_schedule::{FlatSchedule, Requirement};
use super::violation::{Subject, Violation};
use crate::error::Result;
use crate::scop::{Scop, StmtId};
use itertools::Itertools;
use std::collections::HashMap;

/// Checks that `new`, a schedule of `scop`, orders the conflicts of `source` as `old` does. `parts`
/// gives the statements of `scop` for each one of `source`.
pub fn check_source_dependences(
    source: &Scop,
    scop: &Scop,
    parts: &HashMap<StmtId, Vec<StmtId>>,
    old: &FlatSchedule,
    new: &FlatSchedule,
) -> Result<()> {
    for (a, b) in source.stmts.keys().cartesian_product(source.stmts.keys().collect_vec()) {
        for (first, second) in collect_access_pairs(&source.stmts[a], &source.stmts[b]) {
            let Some(conflicts) = find_conflicts(source, (a, first), (b, second))? else {
                continue;
            };
            let dependences = old.filter_ordered(&conflicts)?;
            if dependences.is_empty()? {
                continue;
            }
            let commutes = a == b && first == second && match_reduction(&source.stmts[a]).is_some();
            let requirement =
                if commutes { Requirement::NotConcurrent } else { Requirement::Ordered };
            for (&x, &y) in parts[&a].iter().cartesian_product(&parts[&b]) {
                let pairs = dependences.restrict_to_stmts(scop, x, y)?;
                let subject = Subject::from_pairs(scop, &pairs, first.array);
                // A packed operand is read by its copy statement instead.
                let is_conflict = scop.stmts[x].accesses().contains(first)
                    && scop.stmts[y].accesses().contains(second);
                let violation = Violation::ViolatedDependence;
                new.check_pairs(&subject, &pairs, requirement, is_conflict, violation)?;
            }
        }
    }
    Ok(())
}

/// Checks `carried` against the conflicts between the loads of copy statements and all stores.
pub fn check_packing_conflicts(scop: &Scop, schedule: &FlatSchedule) -> Result<()> {
    for copy in
        schedule.stmts().filter(|&id| scop.arrays[scop.stmts[id].write.array].is_packed_buffer())
    {
        for read in scop.stmts[copy].reads().unique() {
            for writer in schedule.stmts().filter(|&id| scop.stmts[id].write.array == read.array) {
                let write = (writer, &scop.stmts[writer].write);
                if let Some(pairs) = find_conflicts(scop, write, (copy, read))? {
                    let subject = Subject::from_pairs(scop, &pairs, read.array);
                    let violation = Violation::UndeclaredDependence;
                    schedule.check_pairs(&subject, &pairs, Requirement::None, true, violation)?;
                }
            }
        }
    }
    Ok(())
}
