//! Checks that a rewrite keeps the order of conflicts on the arrays whose accesses it does not
//! change.

use super::block::{Block, Correspondence};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::scop::{ArrayId, common_depth};
use crate::verify::conflicts::{build_overlap_condition, collect_access_pairs, pair_instances};
use crate::verify::violation::{Subject, Violation};
use itertools::Itertools;
use std::collections::BTreeSet;

/// Conflicts on `remapped` arrays are left to the dataflow check.
pub fn check_conflict_order(block: &Block, remapped: &BTreeSet<ArrayId>) -> Result<()> {
    for (a, b) in block.correspondences.iter().cartesian_product(&block.correspondences) {
        let Some(is_reversed) = build_reversal_condition(block, a, b) else { continue };
        let (first, second) = (&block.new[a.new], &block.new[b.new]);
        let mut accesses = collect_access_pairs(first, second);
        accesses.retain(|(access, _)| !remapped.contains(&access.array));
        if accesses.is_empty() {
            continue;
        }
        let pairs = pair_instances((a.new.into(), first), (b.new.into(), second))?;
        let reversed = pairs.equate_iterators(0..block.depth)?.intersect_condition(&is_reversed)?;
        if reversed.is_empty()? {
            continue;
        }
        for (x, y) in accesses {
            let overlap = build_overlap_condition(block.scop, first.depth, x, y);
            let subject = Subject::new(block.scop, &[first, second], x.array);
            subject.require_no_pair(&reversed, &overlap, Violation::ViolatedDependence)?;
        }
    }
    Ok(())
}

/// The condition on `[iterators of a.new, iterators of b.new]`, with equal outer iterators, that
/// the first instance runs first in the old order but not in the new. `None` if it is trivially
/// false.
fn build_reversal_condition(block: &Block, a: &Correspondence, b: &Correspondence) -> Option<Cond> {
    let first_depth = block.new[a.new].depth;
    let compute_distance = |first: &IndexExpr, second: &IndexExpr| {
        let renumber = |d| (d >= block.depth).then(|| IndexExpr::iterator(first_depth + d));
        second.substitute_with(&renumber) - first.clone()
    };
    let old_dims = block.depth..common_depth(&block.old[a.old].loops, &block.old[b.old].loops);
    let old = old_dims.map(|d| compute_distance(&a.iterators[d], &b.iterators[d]));
    let new_dims = block.depth..common_depth(&block.new[a.new].loops, &block.new[b.new].loops);
    let new = new_dims.map(|d| compute_distance(&IndexExpr::iterator(d), &IndexExpr::iterator(d)));
    if old.clone().eq(new.clone()) && (a.old < b.old) == (a.new < b.new) {
        return None;
    }
    let was_earlier = Cond::lexicographically_positive(old, a.old < b.old);
    let is_earlier = Cond::lexicographically_positive(new, a.new < b.new);
    Some(Cond::all([was_earlier, !is_earlier])).filter(|cond| cond.as_constant() != Some(false))
}
