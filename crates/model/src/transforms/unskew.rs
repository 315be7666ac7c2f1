//! Unskews an interval dynamic program. The source fills the table by diagonals, in order of
//! interval length. The result fills it by rows, which makes the update a contraction.

use crate::canonicalise::loop_shift::shift_loops;
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::rewrite::{LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::schedule::Contraction;
use crate::scop::{InstanceRelation, Scop};
use itertools::Itertools;

pub fn unskew_interval_dp(model: &mut RewrittenScop) -> Result<()> {
    for id in model.scop.stmts.keys().collect_vec() {
        let scop = &model.scop;
        let stmt = &scop.stmts[id];
        let Some(depth) = stmt.depth.checked_sub(3) else { continue };
        let dims @ [_, start_dim, split_dim] = [depth, depth + 1, depth + 2];
        let is_skewed = stmt.reads().any(|read| {
            read.array == stmt.write.array && dims.iter().all(|&d| read.uses_iterator(d))
        });
        let body = LoopBody::from_stmt(scop, id, depth);
        let is_perfect_nest =
            body.stmts.iter().all(|&s| scop.stmts[s].loops.starts_with(&stmt.loops[..split_dim]));
        if !is_skewed
            || !is_perfect_nest
            || stmt.write.uses_iterator(split_dim)
            || !is_legal(scop, &body)?
        {
            continue;
        }
        let mut candidate = model.try_clone()?;
        // The hints of the skewed loops do not apply to the unskewed ones.
        candidate.scop.loops.retain(|loop_id, _| !stmt.loops[depth..=start_dim].contains(loop_id));
        candidate.apply_rewrite(unskew_loops(scop, &body)?)?;
        shift_loops(&mut candidate)?;
        if Contraction::match_stmt(&candidate.scop, id, &dims).is_some() {
            *model = candidate;
        }
    }
    Ok(())
}

/// `{ [length, start] -> [-start, start + length] }`, where `length` is dimension `depth`.
fn build_new_iterators(depth: usize) -> [IndexExpr; 2] {
    let start = IndexExpr::iterator(depth + 1);
    [-start.clone(), start + IndexExpr::iterator(depth)]
}

/// Unskews the loop of `body` and the loop inside it, without a legality check.
pub(crate) fn unskew_loops(scop: &Scop, body: &LoopBody) -> Result<Rewrite> {
    let depth = body.depth;
    let (row, column) = (IndexExpr::iterator(depth), IndexExpr::iterator(depth + 1));
    let old = [row.clone() + column, -row];
    let mut stmts = Vec::new();
    for &id in &body.stmts {
        let mut stmt = scop.stmts[id].try_clone()?;
        stmt.change_iterators(depth, &build_new_iterators(depth), &old)?;
        let origin = Origin::from_substitution(id, stmt.depth, depth, &old);
        stmts.push((stmt, origin));
    }
    Ok(Rewrite::new(RewriteKind::Unskew, body.index_range(), depth, stmts))
}

/// Whether unskewing preserves every dependence between the statements of `body`.
fn is_legal(scop: &Scop, body: &LoopBody) -> Result<bool> {
    for (&a, &b) in body.stmts.iter().cartesian_product(&body.stmts) {
        for (source, sink) in InstanceRelation::conflicting_accesses(&scop.stmts[a], &scop.stmts[b])
        {
            let pairs = InstanceRelation::from_conflict(scop, (a, source), (b, sink))?
                .equate_iterators(0..body.depth)?;
            let negated =
                build_new_iterators(body.depth).map(|value| -pairs.distance(&value, &value));
            let is_reversed = Cond::lexicographically_positive(negated.into_iter(), false);
            if pairs
                .intersect_condition(&pairs.source_order_condition(scop, body.depth))?
                .any_satisfies(&is_reversed)?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
