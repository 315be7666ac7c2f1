//! Eliminates a scalar `t` in which LLVM caches a conditionally written array element `a`:
//!
//! ```text
//! t = a;  for (...) { if (c) a = v;  t = c ? v : t; }
//! ```

use crate::error::Result;
use crate::rewrite::{InstanceMap, Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::scop::{BinaryOp, Expr, Op, Scop, Stmt, Storage};
use itertools::Itertools;

pub fn eliminate_scalar_copies(model: &mut RewrittenScop) -> Result<()> {
    let mut first = 0;
    while first < model.scop.stmts.len() {
        if let Some(rewrite) = eliminate_scalar_copy(&model.scop, first)? {
            model.apply_rewrite(rewrite)?;
        }
        first += 1;
    }
    Ok(())
}

/// Matches the three statements from index `first`. The new store computes the values of both
/// statements of the loop.
fn eliminate_scalar_copy(scop: &Scop, first: usize) -> Result<Option<Rewrite>> {
    let Some([init, store, update]) = scop.stmts.raw[first..].first_chunk() else {
        return Ok(None);
    };
    let scalar = &init.write;
    let users = scop.stmts.iter().filter(|stmt| stmt.accesses().any(|a| a.array == scalar.array));
    let is_private = scop.arrays[scalar.array].storage == Storage::Temporary && users.count() == 3;
    let loop_body = scop.stmts.iter().positions(|stmt| stmt.loops.starts_with(&store.loops));
    if !(is_private && loop_body.eq([first + 1, first + 2]) && is_scalar_copy(init, store, update)?)
    {
        return Ok(None);
    }
    let mut new = store.try_clone()?;
    new.replace_accesses(&|access| (access == scalar).then(|| store.write.clone()));
    let maps = [first + 1, first + 2].map(|old| InstanceMap::from_same(old.into(), store.depth));
    let stmts = vec![(new, Origin::Instances(maps.into()))];
    Ok(Some(Rewrite::new(RewriteKind::ScalarCopyElimination, first..first + 3, init.depth, stmts)))
}

/// Whether `init` and `update` keep their scalar equal to the element that `store` writes.
fn is_scalar_copy(init: &Stmt, store: &Stmt, update: &Stmt) -> Result<bool> {
    let (Some(predicate), Expr::Op(_, Op::Select, operands)) = (&store.predicate, &update.value)
    else {
        return Ok(false);
    };
    let scalar = Expr::Load(init.write.clone());
    let negated = vec![predicate.clone(), Expr::from_bool(true)];
    let negated = Expr::Op(predicate.ty(), BinaryOp::Xor.into(), negated);
    let has_same_value = operands.iter().eq([predicate, &store.value, &scalar])
        || operands.iter().eq([&negated, &scalar, &store.value]);
    let related_reads = store
        .reads()
        .filter(|read| read.array == store.write.array || read.array == init.write.array);
    Ok(has_same_value
        && related_reads.unique().eq([&init.write])
        && init.value == Expr::Load(store.write.clone())
        && (init.predicate.is_none() && update.predicate.is_none() && update.write == init.write)
        && (store.loops == update.loops
            && store.loops.split_last().is_some_and(|(_, outer)| outer == init.loops))
        && store.has_domain_of(update)?)
}
