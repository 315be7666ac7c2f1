//! A statement: a set of instances, each of which writes one array element.

use super::{Access, Expr, LoopId, Op, StmtId, ValueId};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use isl_rs::{Map, Set};

pub struct Stmt {
    pub name: String,
    /// The iteration domain, `{ name[iterators] }`.
    pub domain: Set,
    pub depth: usize,
    /// The ids of the enclosing source loops, outermost first. Empty for a packing statement.
    pub loops: Vec<LoopId>,
    pub write: Access,
    pub value: Expr,
    /// A data-dependent condition. An instance for which it is false has no effect.
    pub predicate: Option<Expr>,
    /// The source's store is conditional, so a store that would not change the element is omitted.
    pub elide_silent_store: bool,
    /// The statement from whose domain the scheduler split this one.
    pub parent: Option<StmtId>,
    /// The source instruction.
    pub origin: ValueId,
}

impl Stmt {
    /// Creates an unconditional statement with no source loops, and names the tuple of `domain`
    /// `name`.
    pub fn new(
        name: String,
        domain: Set,
        write: Access,
        value: Expr,
        origin: ValueId,
    ) -> Result<Stmt> {
        Ok(Stmt {
            depth: domain.dim(isl_rs::DimType::Set)? as usize,
            domain: domain.set_tuple_name(&name)?,
            name,
            loops: Vec::new(),
            write,
            value,
            predicate: None,
            elide_silent_store: false,
            parent: None,
            origin,
        })
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.value].into_iter().chain(&self.predicate)
    }

    pub fn reads(&self) -> impl Iterator<Item = &Access> {
        self.exprs().flat_map(Expr::loads)
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        [&self.write].into_iter().chain(self.reads())
    }

    pub fn sets_errno(&self) -> bool {
        let mut nodes = self.exprs().flat_map(Expr::nodes);
        nodes.any(|node| matches!(node, Expr::Op(_, Op::Call { sets_errno: true, .. }, _)))
    }

    /// Returns whether the statement can run in vector lanes, inactive ones included.
    pub fn is_branch_free(&self) -> bool {
        self.predicate.is_none()
            && (self.value.is_branch_free() || self.value.nan_fast_path(&self.write).is_some())
            && self.accesses().all(|access| access.ty.is_vectorisable_element())
    }

    /// Returns `op` if the statement is `x = op(x, y)`, `y` does not read `x`, and `op` is exactly
    /// associative and commutative or the source allows reassociation.
    pub fn reduction_op(&self) -> Option<&Op> {
        let Expr::Op(_, op, operands) = &self.value else { return None };
        let is_commutative = op.properties().identity.is_some();
        let is_update = operands.contains(&Expr::Load(self.write.clone()))
            && self.reads().filter(|read| **read == self.write).count() == 1;
        (is_commutative && is_update).then_some(op)
    }

    /// Returns `{ name[iterators] -> [values] }`, restricted to the domain.
    pub fn map_to(&self, values: &[IndexExpr]) -> Result<Map> {
        isl::map_from_exprs(&self.domain, values)
    }

    /// Returns the minimum and maximum of `index_expr` over the domain, as functions of the
    /// parameters.
    pub fn compute_bounds(&self, index_expr: &IndexExpr) -> Result<(IndexExpr, IndexExpr)> {
        isl::compute_bounds(self.map_to(std::slice::from_ref(index_expr))?.range()?)
    }

    pub fn has_domain_of(&self, other: &Stmt) -> Result<bool> {
        Ok(self.depth == other.depth
            && self.domain.is_equal(&other.domain.copy()?.set_tuple_name(&self.name)?)?)
    }

    /// Applies `f` to every subscript and every [`Expr::Index`].
    pub fn rewrite_index_exprs(&mut self, f: &dyn Fn(&IndexExpr) -> IndexExpr) {
        self.write = self.write.map_subscripts(f);
        self.value = self.value.map_index_exprs(f);
        self.predicate = self.predicate.as_ref().map(|predicate| predicate.map_index_exprs(f));
    }

    /// Changes the basis of the iterators from `first` on. `new` gives the new iterators in terms
    /// of the old ones, and `old` is its inverse.
    pub fn change_iterators(
        &mut self,
        first: usize,
        new: &[IndexExpr],
        old: &[IndexExpr],
    ) -> Result<()> {
        let lookup = |values: &[IndexExpr], d: usize| values.get(d.checked_sub(first)?).cloned();
        let iterators: Vec<_> =
            (0..self.depth).map(|d| lookup(new, d).unwrap_or(IndexExpr::iterator(d))).collect();
        self.domain = self.map_to(&iterators)?.range()?.coalesce()?.set_tuple_name(&self.name)?;
        self.rewrite_index_exprs(&|index_expr| index_expr.substitute_with(&|d| lookup(old, d)));
        Ok(())
    }

    /// Replaces each access for which `rule` returns a value.
    pub fn replace_accesses(&mut self, rule: &dyn Fn(&Access) -> Option<Access>) {
        let replaced = |access: &Access| rule(access).unwrap_or(access.clone());
        self.value = self.value.map_loads(&replaced);
        self.predicate = self.predicate.as_ref().map(|predicate| predicate.map_loads(&replaced));
        self.write = replaced(&self.write);
    }

    pub fn try_clone(&self) -> Result<Stmt> {
        Ok(Stmt {
            name: self.name.clone(),
            domain: self.domain.copy()?,
            loops: self.loops.clone(),
            write: self.write.clone(),
            value: self.value.clone(),
            predicate: self.predicate.clone(),
            ..*self
        })
    }
}
