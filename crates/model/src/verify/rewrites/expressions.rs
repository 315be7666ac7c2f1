//! Matches the expression of each new statement with that of its old statement, and pairs their
//! accesses.

use super::block::{Block, Correspondence};
use crate::error::Result;
use crate::index::{Atom, Cond, IndexExpr};
use crate::isl;
use crate::scop::{Access, BinaryOp, Expr, Hazard, IntPredicate, Intrinsic, Op, Param, Stmt, Type};
use crate::verify::violation::{Subject, Violation};
use isl_rs::{DimType, Set};
use itertools::Itertools;

/// An access of an old statement and its counterpart, each in its own statement's iterators.
pub struct AccessPair<'a> {
    pub correspondence: &'a Correspondence,
    pub old: Access,
    pub new: Access,
    pub is_write: bool,
    /// Whether corresponding instances access the same element.
    pub is_same_element: bool,
}

/// `condition ? then : otherwise`. If `is_lazy`, only the selected arm is evaluated.
struct Conditional<'a> {
    condition: &'a Expr,
    arms: [&'a Expr; 2],
    is_lazy: bool,
}

struct Matcher<'a> {
    block: &'a Block<'a>,
    correspondence: &'a Correspondence,
    subject: Subject<'a>,
    /// `(old, new)`
    reads: Vec<(Access, Access)>,
}

pub fn match_statements<'a>(block: &'a Block) -> Result<Vec<AccessPair<'a>>> {
    let mut pairs = Vec::new();
    for correspondence in &block.correspondences {
        let (old, new) = (&block.old[correspondence.old], &block.new[correspondence.new]);
        let subject = Subject::from_stmt(block.scop, new);
        let mut matcher = Matcher { block, correspondence, subject, reads: Vec::new() };
        matcher.match_exprs(&build_stored_value(old), &build_stored_value(new))?;
        matcher.subject.require(old.write.ty == new.write.ty, Violation::ChangedStore)?;
        let reads = std::mem::take(&mut matcher.reads).into_iter().unique();
        let write = ((old.write.clone(), new.write.clone()), true);
        for ((old, new), is_write) in reads.map(|read| (read, false)).chain([write]) {
            let is_same_element = matcher.is_same_element(&old, &new)?;
            pairs.push(AccessPair { correspondence, old, new, is_write, is_same_element });
        }
        // An unconditional store may race with another thread, even if it is silent.
        let is_new_store = is_conditional(old)
            && !is_conditional(new)
            && block.scop.arrays[new.write.array].is_memory();
        matcher.subject.require(!is_new_store, Violation::ExtraAccess)?;
    }
    Ok(pairs)
}

/// Whether an instance of `stmt` may leave its target unwritten.
pub fn is_conditional(stmt: &Stmt) -> bool {
    stmt.predicate.is_some() || stmt.elide_silent_store
}

/// The value of the target after `stmt`. A predicated store becomes a read-modify-write, so that
/// dataflow needs no may-writes.
fn build_stored_value(stmt: &Stmt) -> Expr {
    match stmt.predicate.clone() {
        Some(predicate) => {
            Expr::if_then_else(predicate, stmt.value.clone(), Expr::Load(stmt.write.clone()))
        }
        None => stmt.value.clone(),
    }
}

impl<'a> Conditional<'a> {
    /// Views a branch or a select as a conditional whose condition is not a negation.
    fn from_expr(expr: &'a Expr) -> Option<Self> {
        let (Expr::If(_) | Expr::Op(_, Op::Select, _), [condition, then, otherwise]) =
            (expr, expr.children())
        else {
            return None;
        };
        let (mut condition, mut arms) = (condition, [then, otherwise]);
        while let Expr::Op(_, Op::Binary(BinaryOp::Xor, _), operands) = condition
            && operands[1] == Expr::from_bool(true)
        {
            condition = &operands[0];
            arms.reverse();
        }
        Some(Conditional { condition, arms, is_lazy: matches!(expr, Expr::If(_)) })
    }
}

/// For `intrinsic(x, y) = predicate(a, b) ? x : y` to hold, `(a, b)` must be `(x, y)` if this is
/// true, and `(y, x)` if it is false. `None` if neither order gives `intrinsic`.
fn has_same_operand_order(intrinsic: Intrinsic, predicate: IntPredicate) -> Option<bool> {
    use {IntPredicate as P, Intrinsic as I};
    match (intrinsic, predicate) {
        (I::SMin, P::Slt | P::Sle) | (I::SMax, P::Sgt | P::Sge) => Some(true),
        (I::UMin, P::Ult | P::Ule) | (I::UMax, P::Ugt | P::Uge) => Some(true),
        (I::SMax, P::Slt | P::Sle) | (I::SMin, P::Sgt | P::Sge) => Some(false),
        (I::UMax, P::Ult | P::Ule) | (I::UMin, P::Ugt | P::Uge) => Some(false),
        _ => None,
    }
}

impl Matcher<'_> {
    /// Checks that `old` and `new` are equal if their paired reads are.
    fn match_exprs(&mut self, old: &Expr, new: &Expr) -> Result<()> {
        let violation = Violation::ChangedExpression;
        self.subject.require(old.ty() == new.ty(), violation)?;
        if let Some(old) = Conditional::from_expr(old) {
            return self.match_conditional(&old, new);
        }
        let is_same = match (old, new) {
            (Expr::Load(old), Expr::Load(new)) => {
                self.reads.push((old.clone(), new.clone()));
                true
            }
            (Expr::Index(_, old), Expr::Index(_, new)) => self.is_same_index(old, new)?,
            (Expr::Op(_, a, x), Expr::Op(_, b, y)) if a == b && x.len() == y.len() => {
                return x.iter().zip(y).try_for_each(|(old, new)| self.match_exprs(old, new));
            }
            (Expr::Const(..) | Expr::Invariant(..), _) => old == new,
            _ => false,
        };
        self.subject.require(is_same, violation)
    }

    fn match_conditional(&mut self, old: &Conditional, new: &Expr) -> Result<()> {
        let pairs = if let Some(new) = Conditional::from_expr(new) {
            let is_loaded = |read: &Access| new.condition.loads().contains(read);
            let is_speculatable = |arm: &&Expr| {
                arm.is_branch_free()
                    && arm.hazard() < Hazard::LowersToLibm
                    && arm.loads().all(is_loaded)
            };
            let is_safe = new.is_lazy
                || !old.is_lazy
                || new.condition.is_branch_free() && new.arms.iter().all(is_speculatable);
            self.subject.require(is_safe, Violation::UnsafeSpeculation)?;
            [(old.condition, new.condition)]
                .into_iter()
                .chain(old.arms.into_iter().zip(new.arms))
                .collect()
        } else if let Expr::Op(Type::Int(_), Op::Intrinsic(intrinsic), operands) = new
            && let Expr::Op(_, Op::IntCompare(predicate), compared) = old.condition
            && let Some(is_same_order) = has_same_operand_order(*intrinsic, *predicate)
            && let ([x, y], [a, b]) = (&operands[..], &compared[..])
        {
            let (a, b) = if is_same_order { (a, b) } else { (b, a) };
            vec![(a, x), (b, y), (old.arms[0], x), (old.arms[1], y)]
        } else {
            return self.subject.reject(Violation::ChangedExpression);
        };
        pairs.into_iter().try_for_each(|(old, new)| self.match_exprs(old, new))
    }

    fn is_same_element(&self, old: &Access, new: &Access) -> Result<bool> {
        if old.array != new.array || old.subscripts.len() != new.subscripts.len() {
            return Ok(false);
        }
        let subscripts = old.subscripts.iter().zip(&new.subscripts);
        subscripts.map(|(a, b)| self.is_same_index(a, b)).process_results(|mut all| all.all(|x| x))
    }

    /// Whether `old` and `new` are provably equal in all corresponding instances.
    fn is_same_index(&self, old: &IndexExpr, new: &IndexExpr) -> Result<bool> {
        let difference = old.substitute_all(&self.correspondence.iterators) - new.clone();
        if let Some(constant) = difference.as_constant() {
            return Ok(constant == 0);
        }
        let domain = self.define_derived_params()?;
        let difference = if is_quasi_affine(&difference) {
            difference
        } else {
            resolve_pieces(&difference, &domain)?
        };
        Ok(is_quasi_affine(&difference)
            && isl::intersect_condition(&domain, &Cond::NonZero(difference))?.is_empty()?)
    }

    /// The domain of the new statement, with the definition of each quasi-affine derived parameter
    /// that it uses.
    fn define_derived_params(&self) -> Result<Set> {
        let mut domain = self.block.new[self.correspondence.new].domain.copy()?;
        for (id, param) in self.block.scop.params.iter_enumerated().rev() {
            if let Param::Derived(value) = param
                && is_quasi_affine(value)
                && let Ok(position) =
                    u32::try_from(domain.find_dim_by_name(DimType::Param, &id.to_string())?)
                && domain.involves_dims(DimType::Param, position, 1)?
            {
                domain = isl::intersect_condition(
                    &domain,
                    &Cond::Zero(IndexExpr::param(id) - value.clone()),
                )?;
            }
        }
        Ok(domain)
    }
}

/// Whether `index` and all of its subexpressions are affine.
fn is_quasi_affine(index: &IndexExpr) -> bool {
    index.is_affine()
        && !index.any_atom(&mut |atom| match atom {
            Atom::Floor(a, _) => !a.is_affine(),
            Atom::Min(a, b) | Atom::Max(a, b) => !a.is_affine() || !b.is_affine(),
            Atom::Select(cond, a, b) => {
                !cond.index_exprs().into_iter().chain([a, b]).all(IndexExpr::is_affine)
            }
            Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_) | Atom::Quotient(..) => false,
        })
}

/// Replaces each piecewise subexpression of `index` that has a single piece on `domain` by it.
fn resolve_pieces(index: &IndexExpr, domain: &Set) -> Result<IndexExpr> {
    let error = std::cell::RefCell::new(None);
    let is_never = |cond: &Cond| {
        let outcome =
            isl::intersect_condition(domain, cond).and_then(|points| Ok(points.is_empty()?));
        outcome.map_err(|e| error.replace(Some(e))).is_ok_and(|is_empty| is_empty)
    };
    let evaluate =
        |comparison: &Cond| match comparison.index_exprs().into_iter().all(is_quasi_affine) {
            true if is_never(comparison) => Some(false),
            true if is_never(&!comparison.clone()) => Some(true),
            _ => None,
        };
    let resolved = index.rewrite_atoms(&mut |atom| {
        let (cond, then, otherwise) = match atom {
            Atom::Min(a, b) => (Cond::le(a.clone(), b.clone()), a, b),
            Atom::Max(a, b) => (Cond::le(b.clone(), a.clone()), a, b),
            Atom::Select(cond, a, b) => ((**cond).clone(), a, b),
            _ => return None,
        };
        Some(if cond.evaluate_comparisons(&evaluate)? { then } else { otherwise }.clone())
    });
    match error.into_inner() {
        Some(error) => Err(error),
        None if resolved == *index => Ok(resolved),
        None => resolve_pieces(&resolved, domain),
    }
}
