//! Shifts iterators, which the front end starts at zero, to match the subscripts: `A[k][i + c]`, in
//! a loop that starts at `j = i`, becomes `A[k][j]` again.
//!
//! An array that is accessed only as `A[i][i + c]` is delinearised as `A[i][c]`, with rows one
//! element longer. That shear is undone too.

use crate::error::Result;
use crate::index::{Atom, IndexExpr};
use crate::isl;
use crate::rewrite::{
    ArrayMap, LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop, collect_loops,
};
use crate::scop::{Access, ArrayId, Scop, Stmt, Storage};
use itertools::Itertools;

const SHEAR_FACTORS: [i128; 3] = [0, 1, -1];

pub fn shift_loops(model: &mut RewrittenScop) -> Result<()> {
    for (depth, loop_id) in collect_loops(&model.scop) {
        let body = LoopBody::new(&model.scop, depth, loop_id);
        let Some(shift) = find_best_shift(&model.scop, &body) else { continue };
        if shift.is_invariant() || !is_sliding_window(&model.scop, &body)? {
            model.apply_rewrite(shift_loop(&model.scop, &body, &shift)?)?;
        }
    }
    for array in model.scop.arrays.keys().collect_vec() {
        if let Some(rewrite) = unshear_array(&model.scop, array)? {
            model.apply_rewrite(rewrite)?;
        }
    }
    Ok(())
}

/// Whether the loop has invariant bounds, and its iterator indexes only reads of a single array.
/// Shifting it would hide the contraction in a banded domain.
fn is_sliding_window(scop: &Scop, body: &LoopBody) -> Result<bool> {
    let depth = body.depth;
    let stmts = || body.stmts.iter().map(|&id| &scop.stmts[id]);
    let varying = stmts().flat_map(Stmt::accesses).filter(|access| access.uses_iterator(depth));
    if stmts().any(|stmt| stmt.write.uses_iterator(depth)) || !varying.map(|a| a.array).all_equal()
    {
        return Ok(false);
    }
    let stmt = &scop.stmts[body.stmts[0]];
    let outer = stmt.map_to(&(0..depth).map(IndexExpr::iterator).collect_vec())?.reverse()?;
    let (low, high) = isl::compute_bounds_by_input(
        outer.apply_range(stmt.map_to(&[IndexExpr::iterator(depth)])?)?,
    )?;
    Ok(low.is_invariant() && high.is_invariant())
}

/// Adds `factor` times the second to last of `subscripts` to the last.
fn shear_subscripts(subscripts: &[IndexExpr], factor: i128) -> Vec<IndexExpr> {
    let mut subscripts = subscripts.to_vec();
    if let [.., row, column] = &mut subscripts[..] {
        *column = column.clone() + row.clone() * factor;
    }
    subscripts
}

/// Returns `(coupling, factor)` for the shear of one array's `accesses` with the least coupling:
/// the number of times that one of the outer `depth` iterators shares a subscript with another.
fn find_best_shear(accesses: &[Access], depth: usize) -> (usize, i128) {
    let rate_shear = |factor| {
        let subscripts =
            accesses.iter().flat_map(|access| shear_subscripts(&access.subscripts, factor));
        let coupling =
            |s: IndexExpr| (0..depth).filter(|&d| s.uses_iterator(d)).count().saturating_sub(1);
        (subscripts.map(coupling).sum(), factor)
    };
    SHEAR_FACTORS.map(rate_shear).into_iter().min_by_key(|option| option.0).unwrap_or_default()
}

/// The function of the outer iterators that minimises coupling when added to the iterator of
/// `body`. The iterator of a descending loop is shifted until it is the negation of a subscript.
fn find_best_shift(scop: &Scop, body: &LoopBody) -> Option<IndexExpr> {
    let depth = body.depth;
    let accesses = body.stmts.iter().flat_map(|&id| scop.stmts[id].accesses());
    let accesses = accesses.filter(|access| scop.arrays[access.array].is_memory()).collect_vec();
    let cost = |shift: &IndexExpr| {
        let substitute = |s: &IndexExpr| {
            s.substitute_iterator(depth, &(IndexExpr::iterator(depth) - shift.clone()))
        };
        let arrays =
            accesses.iter().map(|a| a.map_subscripts(&substitute)).into_group_map_by(|a| a.array);
        arrays.values().map(|accesses| find_best_shear(accesses, depth + 1).0).sum::<usize>()
    };
    let subscripts = |factor| {
        let all =
            accesses.iter().flat_map(move |access| shear_subscripts(&access.subscripts, factor));
        all.filter(|subscript| subscript.uses_iterator(depth))
    };
    let is_descending =
        subscripts(0).all(|s| s.coefficient(depth).is_some_and(|slope| slope.equals_constant(-1)));
    let candidates = SHEAR_FACTORS.into_iter().flat_map(subscripts).filter(IndexExpr::is_affine);
    let shifts = candidates.filter_map(|subscript| {
        let has_unit_coefficients = subscript.terms().all(|term| {
            term.1.abs() == 1 || IndexExpr::from_term(term.0.clone(), 1).is_invariant()
        });
        let is_outer =
            !subscript.any_atom(&mut |atom| matches!(atom, Atom::Iterator(d) if *d > depth));
        let sign = subscript.coefficient(depth)?.as_constant()?;
        (has_unit_coefficients && is_outer)
            .then(|| subscript.substitute_iterator(depth, &0.into()) * sign)
    });
    let best = shifts.unique().min_by_key(cost)?;
    (cost(&best) < cost(&0.into()) + usize::from(is_descending)).then_some(best)
}

/// Adds `shift` to the iterator of `body`. Its private temporaries stay indexed by the iterator.
fn shift_loop(scop: &Scop, body: &LoopBody, shift: &IndexExpr) -> Result<Rewrite> {
    let (depth, temporaries) = (body.depth, body.find_private_temporaries(scop));
    let iterator = IndexExpr::iterator(depth);
    let (new, old) = ([iterator.clone() + shift.clone()], [iterator.clone() - shift.clone()]);
    let mut stmts = Vec::new();
    for &id in &body.stmts {
        let mut stmt = scop.stmts[id].try_clone()?;
        stmt.change_iterators(depth, &new, &old)?;
        stmt.replace_accesses(&|access| {
            let mut access = temporaries.contains(&access.array).then(|| access.clone())?;
            access.subscripts[depth] = iterator.clone();
            Some(access)
        });
        let origin = Origin::from_substitution(id, stmt.depth, depth, &old);
        stmts.push((stmt, origin));
    }
    Ok(Rewrite::new(RewriteKind::LoopShift, body.index_range(), depth, stmts))
}

fn unshear_array(scop: &Scop, array: ArrayId) -> Result<Option<Rewrite>> {
    let Storage::Memory { strides, rows: None, .. } = &scop.arrays[array].storage else {
        return Ok(None);
    };
    let accesses = scop.stmts.iter().flat_map(Stmt::accesses).filter(|a| a.array == array);
    let depth = scop.stmts.iter().map(|stmt| stmt.depth).max().unwrap_or(0);
    let factor = find_best_shear(&accesses.cloned().collect_vec(), depth).1;
    let mut strides = strides.clone();
    let ([.., row, column], true) = (&mut strides[..], factor != 0) else { return Ok(None) };
    *row = row.clone() - column.clone() * factor;
    let subscripts =
        shear_subscripts(&(0..strides.len()).map(IndexExpr::iterator).collect_vec(), factor);
    let array_map = ArrayMap { array, subscripts, strides };
    let mut stmts = Vec::new();
    for (id, old) in scop.stmts.iter_enumerated() {
        let mut stmt = old.try_clone()?;
        stmt.replace_accesses(&|access| array_map.map_access(access));
        stmts.push((stmt, Origin::from_same(id, old.depth)));
    }
    let rewrite = Rewrite::new(RewriteKind::Unshear, 0..scop.stmts.len(), 0, stmts);
    Ok(Some(Rewrite { array_map: Some(array_map), ..rewrite }))
}
