//! The value of a statement: a tree of pure operations over array elements and invariants.

use super::{ArrayId, CastOp, Hazard, InvariantId, Op};
use crate::index::IndexExpr;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Int(u32),
    Float,
    Double,
    Pointer,
}

impl Type {
    pub const BOOL: Type = Type::Int(1);

    /// Returns whether a vector of this type has the memory layout of an array of it.
    pub fn is_vectorisable_element(self) -> bool {
        matches!(self, Type::Float | Type::Double | Type::Int(8 | 16 | 32 | 64))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    pub fn bits(self) -> u32 {
        if let Type::Int(bits) = self { bits } else { 8 * self.bytes() as u32 }
    }

    pub fn bytes(self) -> i128 {
        match self {
            Type::Int(bits) => bits.div_ceil(8).next_power_of_two().into(),
            Type::Float => 4,
            Type::Double | Type::Pointer => 8,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Pointer => f.write_str("ptr"),
        }
    }
}

/// An array element, or several adjacent elements if `ty` is wider than the array's element size.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub array: ArrayId,
    pub subscripts: Vec<IndexExpr>,
    pub ty: Type,
}

impl Access {
    pub fn map_subscripts(&self, f: &dyn Fn(&IndexExpr) -> IndexExpr) -> Access {
        Access { subscripts: self.subscripts.iter().map(f).collect(), ..*self }
    }

    /// Returns false if `other` is in another array, or if in some dimension both subscripts are
    /// constants that differ by at least the byte size of the wider type. It does not call isl.
    pub fn may_alias(&self, other: &Access) -> bool {
        let is_disjoint = |(a, b): (&IndexExpr, &IndexExpr)| {
            let distance = a.as_constant().zip(b.as_constant()).map_or(0, |(a, b)| (a - b).abs());
            distance >= self.ty.bytes().max(other.ty.bytes())
        };
        self.array == other.array && !self.subscripts.iter().zip(&other.subscripts).any(is_disjoint)
    }

    pub fn uses_iterator(&self, iterator: usize) -> bool {
        self.subscripts.iter().any(|subscript| subscript.uses_iterator(iterator))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Expr {
    /// The bit pattern of a constant.
    Const(Type, u64),
    Invariant(Type, InvariantId),
    /// An index expression, truncated to the width of the type.
    Index(Type, IndexExpr),
    Load(Access),
    Op(Type, Op, Vec<Expr>),
    /// `[condition, then, otherwise]`. Only the selected arm is evaluated.
    If(Box<[Expr; 3]>),
}

impl Expr {
    pub fn from_bool(value: bool) -> Expr {
        Expr::Const(Type::BOOL, value.into())
    }

    pub fn if_then_else(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr::If(Box::new([condition, then, otherwise]))
    }

    pub fn ty(&self) -> Type {
        match self {
            Expr::Const(ty, _) | Expr::Invariant(ty, _) | Expr::Index(ty, _) | Expr::Op(ty, ..) => {
                *ty
            }
            Expr::Load(access) => access.ty,
            Expr::If(parts) => parts[1].ty(),
        }
    }

    pub fn children(&self) -> &[Expr] {
        match self {
            Expr::Op(_, _, operands) => operands,
            Expr::If(parts) => &parts[..],
            _ => &[],
        }
    }

    /// Returns all nodes in pre-order.
    pub fn nodes(&self) -> Vec<&Expr> {
        let mut nodes = vec![self];
        nodes.extend(self.children().iter().flat_map(Expr::nodes));
        nodes
    }

    pub fn loads(&self) -> impl Iterator<Item = &Access> {
        self.nodes().into_iter().filter_map(|node| match node {
            Expr::Load(access) => Some(access),
            _ => None,
        })
    }

    pub fn uses_iterator(&self, iterator: usize) -> bool {
        match self {
            Expr::Index(_, index_expr) => index_expr.uses_iterator(iterator),
            Expr::Load(access) => access.uses_iterator(iterator),
            _ => self.children().iter().any(|child| child.uses_iterator(iterator)),
        }
    }

    /// Replaces each outermost node for which `rule` returns a value.
    pub fn rewrite_nodes(&self, rule: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        rule(self).unwrap_or_else(|| match self {
            Expr::Op(ty, op, operands) => {
                Expr::Op(*ty, op.clone(), operands.iter().map(|e| e.rewrite_nodes(rule)).collect())
            }
            Expr::If(parts) => Expr::If(Box::new(parts.each_ref().map(|e| e.rewrite_nodes(rule)))),
            leaf => leaf.clone(),
        })
    }

    /// Applies `f` to the access of every load.
    pub fn map_loads(&self, f: &dyn Fn(&Access) -> Access) -> Expr {
        self.rewrite_nodes(&mut |node| match node {
            Expr::Load(access) => Some(Expr::Load(f(access))),
            _ => None,
        })
    }

    /// Applies `f` to every subscript and every [`Expr::Index`].
    pub fn map_index_exprs(&self, f: &dyn Fn(&IndexExpr) -> IndexExpr) -> Expr {
        self.rewrite_nodes(&mut |node| match node {
            Expr::Index(ty, index_expr) => Some(Expr::Index(*ty, f(index_expr))),
            Expr::Load(access) => Some(Expr::Load(access.map_subscripts(f))),
            _ => None,
        })
    }

    /// Returns the strongest hazard of any operation in the expression.
    pub fn hazard(&self) -> Hazard {
        let root_hazard = if let Expr::Op(_, op, _) = self { op.hazard() } else { Hazard::None };
        self.children().iter().map(Expr::hazard).fold(root_hazard, Hazard::max)
    }

    pub fn may_raise_exception(&self) -> bool {
        let raises = |node: &Expr| matches!(node, Expr::Op(_, op, _) if op.hazard() != Hazard::None && op.is_speculatable());
        self.nodes().into_iter().any(raises)
    }

    /// Returns whether the expression has no branch or pointer operation, and every operation may
    /// run in inactive lanes.
    pub fn is_branch_free(&self) -> bool {
        self.nodes().iter().all(|node| match node {
            Expr::If(_) | Expr::Op(Type::Pointer, ..) => false,
            // Its vector form raises the invalid flag on values that the scalar form converts.
            Expr::Op(Type::Int(32..), Op::Cast(CastOp::FpToUi), _) => false,
            Expr::Op(_, op, _) => op.is_speculatable(),
            _ => true,
        })
    }
}
