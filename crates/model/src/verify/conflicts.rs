//! Enumerates conflicts by equating subscripts. The scheduler composes access relations instead, so
//! that a defect in one method does not affect the other.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::scop::{Access, Expr, InstanceRelation, Op, Scop, Stmt, StmtId};
use isl_rs::Map;
use itertools::Itertools;

/// The pairs of an access of `a` and an access of `b` to one array, of which at least one writes.
pub fn collect_access_pairs<'a>(a: &'a Stmt, b: &'a Stmt) -> Vec<(&'a Access, &'a Access)> {
    let written = [a.write.array, b.write.array];
    let relevant = |stmt: &'a Stmt| {
        stmt.accesses().filter(|access| written.contains(&access.array)).unique().collect_vec()
    };
    let pairs = relevant(a).into_iter().cartesian_product(relevant(b));
    pairs.filter(|&(x, y)| x.array == y.array && (*x == a.write || *y == b.write)).collect()
}

/// `{ [iterators of a, iterators of b] }` for all instances.
pub fn pair_instances(a: (StmtId, &Stmt), b: (StmtId, &Stmt)) -> Result<InstanceRelation> {
    InstanceRelation::new(
        a.0,
        b.0,
        Map::from_domain_and_range(a.1.domain.copy()?, b.1.domain.copy()?)?,
    )
}

/// The condition on `[iterators of first, iterators of second]` under which the two accesses to one
/// array may overlap. `first` has `first_depth` iterators. A non-affine subscript matches any
/// other.
pub fn build_overlap_condition(
    scop: &Scop,
    first_depth: usize,
    first: &Access,
    second: &Access,
) -> Cond {
    let element_count =
        |access: &Access| access.ty.bytes() / scop.arrays[access.array].element_size;
    let dims = first.subscripts.iter().zip(&second.subscripts).enumerate();
    Cond::all(dims.filter(|(_, (a, b))| a.is_affine() && b.is_affine()).map(|(d, (a, b))| {
        let distance =
            b.substitute_with(&|i| Some(IndexExpr::iterator(first_depth + i))) - a.clone();
        let (before, after) = (element_count(second) - 1, element_count(first) - 1);
        if d + 1 == first.subscripts.len() && before + after > 0 {
            Cond::in_range(-before, &distance, after)
        } else {
            Cond::Zero(distance)
        }
    }))
}

/// The instance pairs in which the two accesses may overlap. `None` if the subscripts differ by a
/// constant that excludes it.
pub fn find_conflicts(
    scop: &Scop,
    (a, first): (StmtId, &Access),
    (b, second): (StmtId, &Access),
) -> Result<Option<InstanceRelation>> {
    let overlap = build_overlap_condition(scop, scop.stmts[a].depth, first, second);
    if overlap.as_constant() == Some(false) {
        return Ok(None);
    }
    pair_instances((a, &scop.stmts[a]), (b, &scop.stmts[b]))?
        .intersect_condition(&overlap)
        .map(Some)
}

/// The operation of `stmt`, if it is `t = op(t, x)` with a commutative and associative `op`, and
/// nothing else in it loads `t`.
pub fn match_reduction(stmt: &Stmt) -> Option<&Op> {
    let Expr::Op(_, op, operands) = &stmt.value else { return None };
    let accumulator = Expr::Load(stmt.write.clone());
    let others = operands.iter().filter(|operand| **operand != accumulator).collect_vec();
    let mut other_loads = others.iter().copied().chain(&stmt.predicate).flat_map(Expr::loads);
    let is_update = others.len() + 1 == operands.len() && !other_loads.contains(&stmt.write);
    op.properties().identity.filter(|_| is_update).map(|_| op)
}
