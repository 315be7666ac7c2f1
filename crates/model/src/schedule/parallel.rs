//! Computes the dependences that each loop carries, and chooses the threaded loops.

use super::tree::Mark;
use super::{BandMember, CarriedDependences, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::Cond;
use crate::scop::{InstanceRelation, Scop};
use itertools::Itertools;

/// Sets `carried` for each band member of `tree` outside the micro-kernels. It uses the accesses
/// after scheduling, so packing statements and their buffers are included.
pub fn annotate_carried_dependences(scop: &Scop, tree: &mut ScheduleTree) -> Result<()> {
    if tree.band_members().is_empty() {
        return tree
            .children_mut()
            .iter_mut()
            .try_for_each(|child| annotate_carried_dependences(scop, child));
    }
    let mut conflicts = Vec::new();
    for pair in tree.stmts().into_iter().combinations_with_replacement(2) {
        let (a, b) = (pair[0], pair[1]);
        for (x, y) in InstanceRelation::conflicting_accesses(&scop.stmts[a], &scop.stmts[b]) {
            // Within one statement, (read, write) is the inverse of (write, read), so one suffices.
            if a != b || *x == scop.stmts[a].write {
                conflicts.push(InstanceRelation::from_conflict(scop, (a, x), (b, y))?);
            }
        }
    }
    annotate_subtree(tree, conflicts)
}

/// `conflicts` are the conflicting instance pairs within one iteration of the loops around `tree`.
fn annotate_subtree(tree: &mut ScheduleTree, mut conflicts: Vec<InstanceRelation>) -> Result<()> {
    if let ScheduleTree::Band(band, _) = tree {
        for member in band.members.iter_mut().filter(|member| !member.kind.is_in_micro_kernel()) {
            member.carried = remove_carried_conflicts(member, &mut conflicts)?;
        }
    }
    for child in tree.children_mut() {
        let stmts = child.stmts();
        let is_inside =
            |p: &mut InstanceRelation| stmts.contains(&p.first) && stmts.contains(&p.second);
        annotate_subtree(child, conflicts.extract_if(.., is_inside).collect())?;
    }
    Ok(())
}

/// Returns the minimum distance of the `conflicts` that `member` carries, and restricts `conflicts`
/// to the pairs within one iteration.
fn remove_carried_conflicts(
    member: &BandMember,
    conflicts: &mut [InstanceRelation],
) -> Result<CarriedDependences> {
    let mut min_distance: Option<i128> = None;
    for relation in conflicts {
        let signed_distance = relation
            .distance(&member.schedule[&relation.first], &member.schedule[&relation.second]);
        let mut is_carried = false;
        for distance in [signed_distance.clone(), -signed_distance.clone()] {
            let carried = relation.intersect_condition(&Cond::lt(0, distance.clone()))?;
            if !carried.is_empty()? {
                let is_next = min_distance == Some(1)
                    || carried.any_satisfies(&Cond::le(distance.clone(), 1))?;
                let lower_bound =
                    if is_next { 1 } else { carried.min_value(&distance)?.unwrap_or(1) };
                min_distance =
                    Some(min_distance.map_or(lower_bound, |known| known.min(lower_bound)));
                is_carried = true;
            }
        }
        if is_carried {
            *relation = relation.intersect_condition(&Cond::Zero(signed_distance))?;
        }
    }
    Ok(min_distance.map_or(CarriedDependences::Nothing, CarriedDependences::Distance))
}

/// Threads the outermost parallel loop on each path of `tree`. `is_repeated` is whether a loop
/// encloses `tree`.
///
/// An innermost loop inside another loop does not amortise a barrier, and `errno` must be set by
/// the calling thread, so such loops are skipped. A loop around a contraction may have fewer
/// iterations than threads, so the loops inside it are threaded too.
pub fn choose_threaded_loops(scop: &Scop, tree: &mut ScheduleTree, is_repeated: bool) {
    if matches!(tree, ScheduleTree::Mark(Mark::Serial, _)) {
        return;
    }
    let leaves = tree.leaves();
    let sets_errno = leaves.iter().any(|leaf| scop.stmts[leaf.0].sets_errno());
    let height = leaves.iter().map(|leaf| leaf.1.len()).max().unwrap_or(0);
    let mut is_repeated = is_repeated;
    if let ScheduleTree::Band(band, inner) = tree {
        for (index, member) in band.members.iter_mut().enumerate() {
            let is_coarse = !is_repeated || height > index + 1;
            if member.kind == LoopKind::Sequential
                && member.carried == CarriedDependences::Nothing
                && is_coarse
                && !sets_errno
            {
                member.is_threaded = true;
                if !inner.has_contraction() {
                    return;
                }
            }
            is_repeated = true;
        }
    }
    for child in tree.children_mut() {
        choose_threaded_loops(scop, child, is_repeated);
    }
}
