//! Gives a reduction a private accumulator `p` for each iteration of its outer loops.
//!
//! A reassociable `t = op(t, x)` becomes `p = identity`, then `p = op(p, x)`, then `t = op(t, p)`.
//! An in-place contraction `t = init`, `t = f(t, ...)`, whose initialisation would overwrite its
//! operands, becomes `p = init`, then `p = f(p, ...)`, then `t = p`.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::rewrite::{LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::schedule::Contraction;
use crate::scop::{Access, Expr, InstanceRelation, Op, Scop, Stmt, StmtId};
use itertools::Itertools;

/// A read with a longer stride, in elements, does not vectorise along the innermost loop.
const MAX_VECTORISABLE_STRIDE: i128 = 4;

pub fn privatise_reductions(model: &mut RewrittenScop, has_threads: bool) -> Result<()> {
    let mut worklist = model.scop.stmts.keys().rev().collect_vec();
    while let Some(id) = worklist.pop() {
        if let Some(rewrite) = privatise_stmt(&mut model.scop, id, has_threads)? {
            worklist = worklist.into_iter().filter_map(|old| rewrite.find_new_id(old)).collect();
            model.apply_rewrite(rewrite)?;
        }
    }
    Ok(())
}

fn privatise_stmt(scop: &mut Scop, id: StmtId, has_threads: bool) -> Result<Option<Rewrite>> {
    let stmt = &scop.stmts[id];
    if overwrites_operands(scop, id)? && has_exclusive_target(scop, id, stmt.depth - 1)? {
        return privatise_accumulator(scop, id).map(Some);
    }
    let Some(op) = stmt.reduction_op().cloned() else { return Ok(None) };
    let depth = if is_scalar_reduction(stmt) && (has_threads || has_strided_read(scop, stmt)) {
        1
    } else if is_initialised_from_neighbours(scop, id) {
        stmt.depth - 1
    } else {
        return Ok(None);
    };
    has_exclusive_target(scop, id, depth)?
        .then(|| privatise_reduction(scop, id, depth, op))
        .transpose()
}

/// Whether the whole nest of `stmt` reduces into one element, so that none of its loops is
/// parallel.
fn is_scalar_reduction(stmt: &Stmt) -> bool {
    stmt.depth > 1 && stmt.write.subscripts.iter().all(IndexExpr::is_invariant)
}

fn has_strided_read(scop: &Scop, stmt: &Stmt) -> bool {
    stmt.reads().any(|read| {
        let stride = scop.byte_stride(read, stmt.depth - 1);
        stride.is_none_or(|bytes| bytes > MAX_VECTORISABLE_STRIDE * read.ty.bytes())
    })
}

/// Whether statement `id` is a contraction that reduces along its innermost loop.
fn is_inner_contraction(scop: &Scop, id: StmtId) -> bool {
    let depth = scop.stmts[id].depth;
    let contraction = Contraction::match_stmt(scop, id, &(0..depth).collect_vec());
    contraction.is_some_and(|contraction| contraction.reduction_dim.iterator == depth - 1)
}

/// Whether statement `id` is a contraction in a dynamic program, whose target an earlier statement
/// initialises from other elements of the same array.
fn is_initialised_from_neighbours(scop: &Scop, id: StmtId) -> bool {
    let stmt = &scop.stmts[id];
    let is_initialiser = |other: &Stmt| {
        other.write == stmt.write
            && other.loops == stmt.loops[..stmt.depth - 1]
            && other.reads().any(|read| read.array == stmt.write.array && *read != stmt.write)
    };
    is_inner_contraction(scop, id) && scop.stmts[..id].iter().any(is_initialiser)
}

/// Whether statement `id` is a contraction that the preceding statement initialises, and whose
/// operands are the initial values of the array that it writes.
fn overwrites_operands(scop: &Scop, id: StmtId) -> Result<bool> {
    let (stmt, Some(init)) = (&scop.stmts[id], scop.stmts[..id].last()) else { return Ok(false) };
    let operands =
        stmt.reads().filter(|read| read.array == stmt.write.array && **read != stmt.write);
    let operands = operands.collect_vec();
    if operands.is_empty()
        || !is_inner_contraction(scop, id)
        || init.write != stmt.write
        || init.loops != stmt.loops[..stmt.depth - 1]
        || init.predicate.is_some()
        || init.elide_silent_store
    {
        return Ok(false);
    }
    for read in operands {
        let pairs = InstanceRelation::from_conflict(scop, (id, &stmt.write), (id, read))?;
        if pairs.any_satisfies(&pairs.source_order_condition(scop, 0))? {
            return Ok(false);
        }
    }
    let outer = stmt.map_to(&(0..init.depth).map(IndexExpr::iterator).collect_vec())?.range()?;
    Ok(outer.set_tuple_name(&init.name)?.is_subset(&init.domain)?
        && LoopBody::from_stmt(scop, id, init.depth).stmts == [id])
}

/// Whether no other access touches the target of statement `id` inside its loop at `depth`.
fn has_exclusive_target(scop: &Scop, id: StmtId, depth: usize) -> Result<bool> {
    let stmt = &scop.stmts[id];
    for other in LoopBody::from_stmt(scop, id, depth).stmts {
        for access in scop.stmts[other].accesses().filter(|a| a.array == stmt.write.array) {
            if other == id && *access == stmt.write {
                continue;
            }
            let pairs = InstanceRelation::from_conflict(scop, (id, &stmt.write), (other, access))?;
            if pairs.equate_iterators(0..depth)?.any_satisfies(&Cond::TRUE)? {
                return Ok(false);
            }
        }
    }
    Ok(stmt.predicate.is_none() && stmt.write.ty.is_vectorisable_element())
}

/// Redirects contraction `id` and its initialiser to a temporary, which is then copied out.
fn privatise_accumulator(scop: &mut Scop, id: StmtId) -> Result<Rewrite> {
    let first = usize::from(id) - 1;
    let mut init = scop.stmts.raw[first].try_clone()?;
    let mut update = scop.stmts[id].try_clone()?;
    let depth = init.depth;
    let accumulator =
        scop.add_temporary(init.write.ty, (0..depth).map(IndexExpr::iterator).collect());
    let target = std::mem::replace(&mut init.write, accumulator.clone());
    update.replace_accesses(&|access| (*access == target).then(|| accumulator.clone()));
    let name = format!("Join{}", update.name);
    let copy = Stmt::new(name, init.domain.copy()?, target, Expr::Load(accumulator), init.origin)?;
    let copy = Stmt { loops: init.loops.clone(), ..copy };
    let stmts = vec![
        (init, Origin::from_same(first.into(), depth)),
        (update, Origin::from_same(id, depth + 1)),
        (copy, Origin::Copy),
    ];
    Ok(Rewrite::new(RewriteKind::AccumulatorPrivatisation, first..first + 2, depth, stmts))
}

/// Gives reduction `id`, whose operation is `op`, a partial result for each iteration of its outer
/// `depth` loops.
pub(crate) fn privatise_reduction(
    scop: &mut Scop,
    id: StmtId,
    depth: usize,
    op: Op,
) -> Result<Rewrite> {
    let stmt = scop.stmts[id].try_clone()?;
    let ty = stmt.write.ty;
    let identity = op.properties().identity.expect("a reduction has an identity element");
    let outer = (0..depth).map(IndexExpr::iterator).collect_vec();
    let partial = scop.add_temporary(ty, outer.clone());
    scop.reduction_targets.insert(partial.array, stmt.write.array);

    let build_outer_stmt = |prefix: &str, target: &Access, value| -> Result<Stmt> {
        let (name, domain) = (format!("{prefix}{}", stmt.name), stmt.map_to(&outer)?.range()?);
        let loops = stmt.loops[..depth].to_vec();
        Ok(Stmt { loops, ..Stmt::new(name, domain, target.clone(), value, stmt.origin)? })
    };
    let init = build_outer_stmt("Start", &partial, Expr::Const(ty, identity.to_bits(ty)))?;
    let operands = vec![Expr::Load(stmt.write.clone()), Expr::Load(partial.clone())];
    let combine = build_outer_stmt("Join", &stmt.write, Expr::Op(ty, op, operands))?;

    let body = LoopBody::from_stmt(scop, id, depth);
    let mut stmts = body.clone_stmts(scop)?;
    let update = &mut stmts[usize::from(id) - body.index_range().start].0;
    update.replace_accesses(&|access| (*access == stmt.write).then(|| partial.clone()));
    update.elide_silent_store = false;
    stmts.insert(0, (init, Origin::ReductionInit));
    stmts.push((
        Stmt { elide_silent_store: stmt.elide_silent_store, ..combine },
        Origin::ReductionCombine,
    ));
    Ok(Rewrite::new(RewriteKind::ReductionPrivatisation, body.index_range(), depth, stmts))
}
