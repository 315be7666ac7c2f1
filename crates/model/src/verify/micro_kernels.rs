//! Checks the accesses that each micro-kernel of the AST promotes to registers or treats as
//! read-only.

use super::conflicts::{collect_access_pairs, find_conflicts};
use super::violation::{Subject, Violation};
use crate::ast::{MicroKernel, Node};
use crate::error::Result;
use crate::index::Cond;
use crate::schedule::{BandMember, LoopKind, ScheduledScop};
use crate::scop::{Access, InstanceRelation, Scop, StmtId};
use itertools::Itertools;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    /// Loaded before the first step and stored after the last.
    Promoted,
    /// Not written during one execution of the micro-kernel.
    ReadOnly,
}

/// A micro-kernel in the plan's schedule tree.
struct Kernel<'a> {
    scop: &'a Scop,
    stmts: Vec<StmtId>,
    /// The loops around the statements, those of the micro-kernel included.
    loops: &'a [&'a BandMember],
}

/// Checks each micro-kernel in `ast`, which was generated from `scheduled`.
pub fn verify_micro_kernels(scheduled: &ScheduledScop, ast: &Node) -> Result<()> {
    let (scop, leaves) = (&scheduled.scop, scheduled.tree.leaves());
    let find_loops = |id| leaves.iter().find(|leaf| leaf.0 == id).map_or(&[][..], |leaf| &leaf.1);
    // isl may generate several nodes for one micro-kernel.
    let (mut checked_kernels, mut checked_claims) = (HashSet::new(), HashSet::new());
    for tile in collect_tiles(ast) {
        let stmts = tile.body.iter().map(|each| each.stmt).collect_vec();
        let kernel = Kernel { scop, loops: find_loops(stmts[0]), stmts };
        if checked_kernels.insert(kernel.stmts[0]) {
            kernel.check_uniformity()?;
        }
        let promoted = tile.promoted_accesses.iter().map(|access| (access, Claim::Promoted));
        for (access, claim) in
            promoted.chain(tile.read_only_accesses.iter().map(|a| (a, Claim::ReadOnly)))
        {
            let originals = find_original_accesses(scop, tile, access);
            let subject = Subject::new(scop, &[&scop.stmts[kernel.stmts[0]]], access.array);
            let varies = claim == Claim::Promoted && access.uses_iterator(tile.steps.iterator);
            subject.require(!varies, Violation::InvalidPromotion)?;
            // The originals are equal in this node, so the claim holds if it holds for one of them.
            let mut outcome = Ok(());
            for original in originals {
                let key = (kernel.stmts[0], original, claim);
                if checked_claims.contains(&key) {
                    outcome = Ok(());
                    break;
                }
                outcome =
                    kernel.check_claim(original, claim, access.uses_iterator(tile.rows.iterator));
                if outcome.is_ok() {
                    checked_claims.insert(key);
                    break;
                }
            }
            outcome?;
        }
    }
    Ok(())
}

fn collect_tiles(node: &Node) -> Vec<&MicroKernel> {
    match node {
        Node::MicroKernel(tile) => vec![tile],
        _ => node.children().iter().flat_map(collect_tiles).collect(),
    }
}

/// The accesses of the statements of `tile` that are `access` in terms of the generated iterators.
fn find_original_accesses<'a>(
    scop: &'a Scop,
    tile: &MicroKernel,
    access: &Access,
) -> Vec<&'a Access> {
    let pairs =
        tile.body.iter().flat_map(|each| each.accesses().zip(scop.stmts[each.stmt].accesses()));
    pairs.filter(|pair| pair.0 == access).map(|pair| pair.1).unique().collect()
}

impl Kernel<'_> {
    /// The AST has one set of points for all statements, which it takes from the first.
    fn check_uniformity(&self) -> Result<()> {
        let (first, violation) = (self.stmts[0], Violation::NonUniformMicroKernel);
        for &id in &self.stmts[1..] {
            let (stmt, subject) = (&self.scop.stmts[id], Subject::from_id(self.scop, id));
            let has_same_schedule = stmt.depth == self.scop.stmts[first].depth
                && self
                    .loops
                    .iter()
                    .all(|each| each.schedule.get(&id) == each.schedule.get(&first));
            subject.require(has_same_schedule, violation)?;
            let expected = self.scop.stmts[first].domain.copy()?.set_tuple_name(&stmt.name)?;
            subject.require_equal(&stmt.domain, &expected, violation)?;
        }
        Ok(())
    }

    /// Checks `claim` against each conflict of `access` within one execution of the micro-kernel. A
    /// promoted access has a register for each lane and, if it `varies_by_row`, for each row.
    fn check_claim(&self, access: &Access, claim: Claim, varies_by_row: bool) -> Result<()> {
        // All statements have the same instances, so each pair of accesses is checked once.
        let stmts = self.stmts.iter().map(|&id| &self.scop.stmts[id]);
        let pairs =
            stmts.clone().cartesian_product(stmts).flat_map(|(a, b)| collect_access_pairs(a, b));
        let first = self.stmts[0];
        let user = self.stmts.iter().find(|&&id| self.scop.stmts[id].accesses().contains(access));
        for other in pairs.filter(|pair| pair.0 == access).map(|pair| pair.1).unique() {
            let Some(pairs) = find_conflicts(self.scop, (first, access), (first, other))? else {
                continue;
            };
            let stmt = &self.scop.stmts[*user.unwrap_or(&first)];
            let subject = Subject::new(self.scop, &[stmt, stmt], access.array);
            let same_execution = self.build_same_iteration(&pairs, |r| !r.is_in_micro_kernel());
            let (is_illegal, violation) = match claim {
                Claim::ReadOnly => (Cond::TRUE, Violation::ReadOnlyElementWritten),
                Claim::Promoted if other != access => (Cond::TRUE, Violation::InvalidPromotion),
                Claim::Promoted => {
                    let selects_register = |kind| {
                        matches!(kind, LoopKind::Vector(_))
                            || kind == LoopKind::Unrolled && varies_by_row
                    };
                    (
                        !self.build_same_iteration(&pairs, selects_register),
                        Violation::InvalidPromotion,
                    )
                }
            };
            subject.require_no_pair(&pairs, &Cond::all([is_illegal, same_execution]), violation)?;
        }
        Ok(())
    }

    /// The condition that both instances of `pairs` are in one iteration of each selected loop.
    fn build_same_iteration(
        &self,
        pairs: &InstanceRelation,
        is_selected: impl Fn(LoopKind) -> bool,
    ) -> Cond {
        let selected = self.loops.iter().filter(|each| is_selected(each.kind));
        let values = selected.map(|each| &each.schedule[&pairs.first]);
        Cond::all(values.map(|value| Cond::Zero(pairs.distance(value, value))))
    }
}
