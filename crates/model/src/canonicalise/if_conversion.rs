//! Converts data-dependent branches to selects, if both arms are speculatable and load only what
//! the condition loads.

use crate::error::Result;
use crate::rewrite::{Rewrite, RewriteKind, RewrittenScop};
use crate::scop::{Access, Expr, Hazard, IntPredicate, Intrinsic, Op, Stmt, Type};
use itertools::Itertools;

/// Converts the branches inside each statement's value and predicate.
pub fn convert_branches(model: &mut RewrittenScop) -> Result<()> {
    for id in model.scop.stmts.keys().collect_vec() {
        let old = &model.scop.stmts[id];
        let (value, predicate) =
            (convert_expr(&old.value), old.predicate.as_ref().map(convert_expr));
        if value != old.value || predicate != old.predicate {
            let new = Stmt { value, predicate, ..old.try_clone()? };
            model.apply_rewrite(Rewrite::from_stmt(RewriteKind::IfConversion, id, new))?;
        }
    }
    Ok(())
}

/// Converts `if (c) a = v` to `a = c ? v : a`, whose store is elided if it is silent.
pub fn convert_predicated_stores(model: &mut RewrittenScop) -> Result<()> {
    for id in model.scop.stmts.keys().collect_vec() {
        let old = &model.scop.stmts[id];
        if let Some(predicate) = &old.predicate
            && let Some(value) = build_select(predicate, &old.value, &Expr::Load(old.write.clone()))
        {
            let new = Stmt { value, predicate: None, elide_silent_store: true, ..old.try_clone()? };
            model.apply_rewrite(Rewrite::from_stmt(RewriteKind::IfConversion, id, new))?;
        }
    }
    Ok(())
}

fn convert_expr(expr: &Expr) -> Expr {
    expr.rewrite_nodes(&mut |node| {
        let Expr::If(parts) = node else { return None };
        let [condition, then, otherwise] = parts.each_ref().map(convert_expr);
        build_select(&condition, &then, &otherwise)
            .or(Some(Expr::if_then_else(condition, then, otherwise)))
    })
}

/// `condition ? then : otherwise` without a branch, or `None` if an arm cannot be speculated.
fn build_select(condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Expr> {
    let is_loaded = |access: &Access| condition.loads().any(|load| load == access);
    let is_speculatable = |arm: &Expr| {
        arm.is_branch_free() && arm.hazard() < Hazard::LowersToLibm && arm.loads().all(is_loaded)
    };
    if !condition.is_branch_free() || !is_speculatable(then) || !is_speculatable(otherwise) {
        return None;
    }
    let arms = vec![then.clone(), otherwise.clone()];
    Some(match match_min_max(condition, then, otherwise) {
        Some(intrinsic) => Expr::Op(then.ty(), Op::Intrinsic(intrinsic), arms),
        None => Expr::Op(then.ty(), Op::Select, [vec![condition.clone()], arms].concat()),
    })
}

/// The integer minimum or maximum that equals `condition ? then : otherwise`.
fn match_min_max(condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Intrinsic> {
    let (Type::Int(_), Expr::Op(_, Op::IntCompare(predicate), operands)) = (then.ty(), condition)
    else {
        return None;
    };
    let selects_left = [then, otherwise] == [&operands[0], &operands[1]];
    let selects_right = [then, otherwise] == [&operands[1], &operands[0]];
    let [left, right] = match *predicate {
        IntPredicate::Slt | IntPredicate::Sle => [Intrinsic::SMin, Intrinsic::SMax],
        IntPredicate::Sgt | IntPredicate::Sge => [Intrinsic::SMax, Intrinsic::SMin],
        IntPredicate::Ult | IntPredicate::Ule => [Intrinsic::UMin, Intrinsic::UMax],
        IntPredicate::Ugt | IntPredicate::Uge => [Intrinsic::UMax, Intrinsic::UMin],
        IntPredicate::Eq | IntPredicate::Ne => return None,
    };
    selects_left.then_some(left).or(selects_right.then_some(right))
}
