//! Reduces a privatised reduction to copies, which the dataflow check handles.
//!
//! `p = identity; p = op(p, x)...; t = op(t, p)` equals `p = t; p = op(p, x)...; t = p` if `op` is
//! associative, only the updates access `p`, and nothing writes `t` in between.

use super::block::Block;
use crate::error::Result;
use crate::rewrite::{Origin, Rewrite};
use crate::scop::{Expr, Storage};
use crate::verify::conflicts::{build_overlap_condition, match_reduction, pair_instances};
use crate::verify::violation::{Subject, Violation};

/// Replaces the first and last new statement of `block` by copies, if `rewrite` declares them to
/// initialise and combine a partial result.
pub fn lower_to_copies(block: &mut Block, rewrite: &Rewrite) -> Result<()> {
    let (
        [(_, Origin::ReductionInit), .., (_, Origin::ReductionCombine)],
        [init, body @ .., combine],
    ) = (&rewrite.stmts[..], &block.new[..])
    else {
        return Ok(());
    };
    let (scop, violation) = (block.scop, Violation::InvalidReduction);
    let (partial, total) = (init.write.clone(), combine.write.clone());
    let subject = Subject::from_stmt(scop, combine);
    let Some(op) = match_reduction(combine) else { return subject.reject(violation) };
    let identity = op.properties().identity.map(|id| Expr::Const(total.ty, id.to_bits(total.ty)));
    let is_valid = Some(&init.value) == identity.as_ref()
        && combine.value.children().contains(&Expr::Load(partial.clone()))
        && [init, combine].iter().all(|stmt| stmt.depth == block.depth && stmt.predicate.is_none())
        && partial.ty == total.ty
        && partial.array != total.array
        && scop.arrays[partial.array].storage == Storage::Temporary
        && !block.is_accessed_outside(partial.array);
    subject.require(is_valid, violation)?;
    let init_domain = init.domain.copy()?.set_tuple_name(&combine.name)?;
    subject.require_equal(&combine.domain, &init_domain, violation)?;

    for stmt in body {
        let use_count = stmt.accesses().filter(|access| access.array == partial.array).count();
        let is_update = stmt.write == partial && match_reduction(stmt) == Some(op);
        let subject = Subject::new(scop, &[stmt], partial.array);
        subject.require(use_count == if is_update { 2 } else { 0 }, violation)?;
        if stmt.write.array == total.array {
            let pairs = pair_instances((0.into(), stmt), (1.into(), combine))?;
            let overlap = build_overlap_condition(scop, stmt.depth, &stmt.write, &total);
            let subject = Subject::new(scop, &[stmt, combine], total.array);
            subject.require_no_pair(
                &pairs.equate_iterators(0..block.depth)?,
                &overlap,
                violation,
            )?;
        }
    }
    let last = block.new.len() - 1;
    block.new[0].value = Expr::Load(total);
    block.new[last].value = Expr::Load(partial);
    Ok(())
}
