//! Copies the pivot row and column of an update that overwrites them, as Floyd-Warshall does:
//!
//! ```text
//! for k, i, j:  A[i][j] = f(A[i][j], A[i][k], A[k][j])
//! ```
//!
//! Instances with `i <= k` read row `k` as it was before iteration `k`, and the others read the
//! updated row. Each half reads its own copy, and so do the two halves of a row. That removes the
//! anti-dependences that prevent tiling the `k` loop.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::{Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::schedule::Contraction;
use crate::scop::{Access, Expr, LoopId, Scop, Stmt, StmtId};
use itertools::Itertools;

/// An operand that is invariant in the loop at `depth`, one iteration of which overwrites it.
struct Pivot {
    read: Access,
    depth: usize,
    /// Holds in the iterations after that one.
    is_overwritten: Cond,
}

pub fn remove_anti_dependences(model: &mut RewrittenScop) -> Result<()> {
    for id in model.scop.stmts.keys().rev().collect_vec() {
        if let Some(pivots) = find_pivots(&model.scop, id)? {
            let rewrite = copy_pivots(&mut model.scop, id, &pivots)?;
            model.apply_rewrite(rewrite)?;
        }
    }
    Ok(())
}

/// The pivot row and column of statement `id`.
fn find_pivots(scop: &Scop, id: StmtId) -> Result<Option<[Pivot; 2]>> {
    let stmt = &scop.stmts[id];
    let Some(k) = stmt.depth.checked_sub(3) else { return Ok(None) };
    let is_only_stmt =
        scop.stmts.iter().filter(|other| other.loops.starts_with(&stmt.loops[..=k])).count() == 1;
    let is_update = Contraction::match_stmt(scop, id, &[k, k + 1, k + 2])
        .is_some_and(|c| c.reduction_dim.iterator == k);
    let reads = stmt.reads().filter(|read| read.array == stmt.write.array && **read != stmt.write);
    let reads = reads.unique().collect_vec();
    let match_pivot = |depth: usize, other_depth: usize| {
        let read =
            *reads.iter().find(|read| !read.uses_iterator(depth) && read.ty == stmt.write.ty)?;
        let offsets =
            stmt.write.subscripts.iter().zip(&read.subscripts).map(|(a, b)| a.clone() - b.clone());
        let offset = offsets
            .filter(|each| !each.equals_constant(0))
            .exactly_one()
            .ok()
            .filter(IndexExpr::is_linear)?;
        let sign = offset.coefficient(depth)?.as_constant().filter(|sign| sign.abs() == 1)?;
        let is_pivot = offset.uses_iterator(k) && !offset.uses_iterator(other_depth);
        let is_overwritten = Cond::lt(0, offset * sign);
        is_pivot.then(|| Pivot { read: read.clone(), depth, is_overwritten })
    };
    let is_one_element = stmt.write.ty.bytes() == scop.arrays[stmt.write.array].element_size;
    let pivots = match_pivot(k + 1, k + 2).zip(match_pivot(k + 2, k + 1));
    let Some((row, column)) =
        pivots.filter(|_| is_only_stmt && is_update && reads.len() == 2 && is_one_element)
    else {
        return Ok(None);
    };
    let splits_domain = |cond: &Cond| -> Result<bool> {
        Ok(!isl::intersect_condition(&stmt.domain, cond)?.is_empty()?
            && !isl::intersect_condition(&stmt.domain, &!cond.clone())?.is_empty()?)
    };
    let written =
        (0..=k).map(IndexExpr::iterator).chain(stmt.write.subscripts.clone()).collect_vec();
    let is_applicable = splits_domain(&row.is_overwritten)?
        && splits_domain(&column.is_overwritten)?
        && stmt.map_to(&written)?.is_injective()?;
    Ok(is_applicable.then_some([row, column]))
}

fn copy_pivots(scop: &mut Scop, id: StmtId, [row, column]: &[Pivot; 2]) -> Result<Rewrite> {
    let stmt = scop.stmts[id].try_clone()?;
    let mut loop_id = scop.unused_loop_id();
    let mut stmts = Vec::new();
    for [row_copy, half] in split_at_pivot(scop, &stmt, row, &mut loop_id)? {
        stmts.push((row_copy, Origin::Copy));
        for [column_copy, quadrant] in split_at_pivot(scop, &half, column, &mut loop_id)? {
            stmts.push((column_copy, Origin::Copy));
            stmts.push((quadrant, Origin::from_same(id, stmt.depth)));
        }
    }
    let index = usize::from(id);
    Ok(Rewrite::new(RewriteKind::CopyIn, index..index + 1, row.depth, stmts))
}

/// Splits the loop of `pivot` in two, and returns `[copy, half]` for each non-empty half.
/// `loop_id` is incremented for each new loop.
fn split_at_pivot(
    scop: &mut Scop,
    stmt: &Stmt,
    pivot: &Pivot,
    loop_id: &mut LoopId,
) -> Result<Vec<[Stmt; 2]>> {
    let mut allocate_loops = |depth: usize| {
        let new = (pivot.depth..depth).map(|_| {
            *loop_id = loop_id.offset_by(1);
            *loop_id
        });
        stmt.loops[..pivot.depth].iter().copied().chain(new).collect_vec()
    };
    let kept = (0..stmt.depth).filter(|&d| d != pivot.depth).map(IndexExpr::iterator).collect_vec();
    let renumber = |s: &IndexExpr| {
        s.substitute_with(&|d| (d > pivot.depth).then(|| IndexExpr::iterator(d - 1)))
    };
    let is_overwritten = &pivot.is_overwritten;
    let mut halves = Vec::new();
    for (suffix, cond) in [("a", !is_overwritten.clone()), ("b", is_overwritten.clone())] {
        let mut half = stmt.try_clone()?;
        half.name += suffix;
        half.domain = isl::intersect_condition(&stmt.domain, &cond)?.set_tuple_name(&half.name)?;
        // In a triangular domain, all rows of one half may end before the pivot column.
        if half.domain.is_empty()? {
            continue;
        }
        let buffer = scop.add_temporary(pivot.read.ty, kept.clone());
        let (name, domain) = (format!("Save{}", half.name), half.map_to(&kept)?.range()?);
        let value = Expr::Load(pivot.read.map_subscripts(&renumber));
        let copy = Stmt::new(name, domain, buffer.map_subscripts(&renumber), value, stmt.origin)?;
        half.replace_accesses(&|access| (*access == pivot.read).then(|| buffer.clone()));
        halves.push([
            Stmt { loops: allocate_loops(stmt.depth - 1), ..copy },
            Stmt { loops: allocate_loops(stmt.depth), ..half },
        ]);
    }
    Ok(halves)
}
