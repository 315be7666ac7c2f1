//! Expands a one-dimensional privatisable array along the loops that reuse it, which removes the
//! false dependences that they carry.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::{LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::scop::{Access, ArrayId, Expr, InstanceRelation, Scop, Stmt, StmtId};
use isl_rs::{Map, Set};
use itertools::Itertools;

/// An array is privatisable in a loop if each iteration writes every element before it reads it. A
/// temporary replaces the array, and a new statement copies out the last value of each element.
pub fn expand_privatisable_arrays(model: &mut RewrittenScop) -> Result<()> {
    for array in model.scop.arrays.keys().collect_vec() {
        let Some(max_depth) = count_reusing_loops(&model.scop, array) else { continue };
        for depth in (1..=max_depth).rev() {
            if is_privatisable(&model.scop, array, depth)? {
                let rewrite = expand_array(&mut model.scop, array, depth)?;
                model.apply_rewrite(rewrite)?;
                break;
            }
        }
    }
    Ok(())
}

/// The number of outer loops that contain all accesses to `array` and do not index it. `None`
/// unless it has one affine subscript, and is both read and unconditionally written.
fn count_reusing_loops(scop: &Scop, array: ArrayId) -> Option<usize> {
    let uses = scop.stmts.iter().flat_map(|stmt| stmt.accesses().map(move |access| (stmt, access)));
    let uses = uses.filter(|(_, access)| access.array == array).collect_vec();
    let &(first_stmt, first) = uses.first()?;
    let is_row = scop.arrays[array].is_memory() && first.subscripts.len() == 1;
    let is_uniform = first.ty.bytes() == scop.arrays[array].element_size
        && uses
            .iter()
            .all(|(_, a)| a.ty == first.ty && a.subscripts.iter().all(IndexExpr::is_affine));
    let mut writers = scop.stmts.iter().filter(|stmt| stmt.write.array == array).peekable();
    let is_written = writers.peek().is_some() && writers.all(|stmt| stmt.predicate.is_none());
    let is_read = scop.stmts.iter().flat_map(Stmt::reads).any(|read| read.array == array);
    let reusing = first_stmt.loops.iter().enumerate().take_while(|&(d, number)| {
        uses.iter()
            .all(|(stmt, access)| stmt.loops.get(d) == Some(number) && !access.uses_iterator(d))
    });
    (is_row && is_uniform && is_written && is_read).then(|| reusing.count())
}

/// Whether no read of `array` is upward-exposed in an iteration of the outer `depth` loops.
fn is_privatisable(scop: &Scop, array: ArrayId, depth: usize) -> Result<bool> {
    let writers = || scop.stmts.iter_enumerated().filter(|(_, stmt)| stmt.write.array == array);
    for (reader, stmt) in scop.stmts.iter_enumerated() {
        for read in stmt.reads().filter(|read| read.array == array) {
            let mut exposed = stmt.domain.copy()?.reset_tuple_id()?;
            for (writer, other) in writers() {
                let pairs =
                    InstanceRelation::from_conflict(scop, (writer, &other.write), (reader, read))?;
                let pairs = pairs.equate_iterators(0..depth)?;
                let flow = pairs.intersect_condition(&pairs.source_order_condition(scop, depth))?;
                exposed = exposed.subtract(flow.to_map()?.range()?)?;
            }
            if !exposed.is_empty()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// `{ [outer iterators, element] }`: the last iteration of the outer `depth` loops that writes each
/// element of `array`.
fn compute_last_writes(scop: &Scop, array: ArrayId, depth: usize) -> Result<Set> {
    let outer = (0..depth).map(IndexExpr::iterator).collect_vec();
    let mut writes = Map::empty(
        isl::map_from_condition(&scop.context.get_ctx(), 1, depth, &Cond::TRUE)?.get_space()?,
    )?;
    for stmt in scop.stmts.iter().filter(|stmt| stmt.write.array == array) {
        writes = writes.union(
            stmt.map_to(&stmt.write.subscripts)?.reverse()?.apply_range(stmt.map_to(&outer)?)?,
        )?;
    }
    Ok(writes.lexmax()?.reverse()?.wrap()?.flatten()?.coalesce()?)
}

/// Expands `array` along the outer `depth` loops, without a legality check.
pub(crate) fn expand_array(scop: &mut Scop, array: ArrayId, depth: usize) -> Result<Rewrite> {
    let last_writer = scop.stmts.iter().rposition(|stmt| stmt.write.array == array);
    let last_writer = StmtId::from(last_writer.expect("a privatisable array is written"));
    let writer = scop.stmts[last_writer].try_clone()?;
    let domain = compute_last_writes(scop, array, depth)?;
    let temporary = scop.add_temporary(writer.write.ty, Vec::new()).array;
    let expand_access = |access: &Access| {
        let index = (0..depth).map(IndexExpr::iterator).chain(access.subscripts.clone()).collect();
        Access { array: temporary, subscripts: index, ty: access.ty }
    };

    let name = format!("Keep{}", scop.arrays[array].name);
    let target = Access { subscripts: vec![IndexExpr::iterator(depth)], ..writer.write };
    let value = Expr::Load(expand_access(&target));
    let loops = [&writer.loops[..depth], &[scop.unused_loop_id()]].concat();
    let copy_out = Stmt { loops, ..Stmt::new(name, domain, target, value, writer.origin)? };

    let nest = LoopBody::from_stmt(scop, last_writer, 0);
    let mut stmts = nest.clone_stmts(scop)?;
    for (stmt, _) in &mut stmts {
        stmt.replace_accesses(&|access| (access.array == array).then(|| expand_access(access)));
    }
    let end = LoopBody::from_stmt(scop, last_writer, depth - 1).index_range().end;
    stmts.insert(end - nest.index_range().start, (copy_out, Origin::Copy));
    Ok(Rewrite::new(RewriteKind::ArrayExpansion, nest.index_range(), 0, stmts))
}
