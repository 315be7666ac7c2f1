//! Replaces a branch on an affine condition inside a statement by two statements.

use super::{Expr, Scop, Type};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;

impl Expr {
    /// Returns the boolean expression whose value is that of `condition`.
    pub fn from_condition(condition: Cond) -> Expr {
        Expr::Index(Type::BOOL, IndexExpr::select(condition, 1.into(), 0.into()))
    }

    /// Returns the condition of the first [`Expr::If`] that is a quasi-affine index expression with
    /// values 0 and 1.
    fn find_affine_branch(&self) -> Option<IndexExpr> {
        self.nodes().into_iter().find_map(|node| match node {
            Expr::If(parts) if let Expr::Index(Type::BOOL, bit) = &parts[0] => (bit.is_affine()
                && matches!(bit.compute_interval(&|_| (-2, 2)), (0.., ..=1)))
            .then(|| bit.clone()),
            _ => None,
        })
    }

    /// Replaces each branch on `bit` by its arm for `outcome`.
    fn resolve_branch(&self, bit: &IndexExpr, outcome: bool) -> Expr {
        self.rewrite_nodes(&mut |node| match node {
            Expr::If(parts) if parts[0] == Expr::Index(Type::BOOL, bit.clone()) => {
                Some(parts[if outcome { 1 } else { 2 }].resolve_branch(bit, outcome))
            }
            _ => None,
        })
    }
}

impl Scop {
    /// Splits the domain of each statement that branches on an [`Expr::from_condition`]. This is
    /// the last step of the front end.
    pub fn split_affine_branches(&mut self) -> Result<()> {
        let mut index = 0;
        while let Some(stmt) = self.stmts.raw.get(index) {
            let Some(bit) = stmt.value.find_affine_branch() else {
                index += 1;
                continue;
            };
            let mut parts = Vec::new();
            for (outcome, suffix) in [(true, "t"), (false, "f")] {
                let mut part = stmt.try_clone()?;
                let condition = Cond::Zero(bit.clone() - i128::from(outcome));
                part.name += suffix;
                part.domain = isl::intersect_condition(&stmt.domain, &condition)?
                    .set_tuple_name(&part.name)?;
                part.value = stmt.value.resolve_branch(&bit, outcome);
                parts.extend((!part.domain.is_empty()?).then_some(part));
            }
            self.stmts.raw.splice(index..=index, parts);
        }
        Ok(())
    }
}
