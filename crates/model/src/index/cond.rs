//! Boolean combinations of comparisons of an [`IndexExpr`] with zero.

use super::IndexExpr;
use itertools::Itertools;
use std::{fmt, ops};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cond {
    NonNegative(IndexExpr),
    Zero(IndexExpr),
    NonZero(IndexExpr),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Cond {
    pub const TRUE: Cond = Cond::All(Vec::new());
    pub const FALSE: Cond = Cond::Any(Vec::new());

    pub fn le(a: impl Into<IndexExpr>, b: impl Into<IndexExpr>) -> Cond {
        Cond::NonNegative(b.into() - a)
    }

    pub fn lt(a: impl Into<IndexExpr>, b: impl Into<IndexExpr>) -> Cond {
        Cond::le(a.into() + 1, b)
    }

    /// Returns `low <= value <= high`.
    pub fn in_range(
        low: impl Into<IndexExpr>,
        value: &IndexExpr,
        high: impl Into<IndexExpr>,
    ) -> Cond {
        Cond::all([Cond::le(low, value.clone()), Cond::le(value.clone(), high)])
    }

    /// Returns the conjunction of `parts`, flattened, without duplicate or constant true conjuncts.
    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Cond {
        let parts = parts.into_iter().flat_map(Cond::into_conjuncts);
        let parts = parts.filter(|part| part.as_constant() != Some(true)).unique();
        parts.exactly_one().unwrap_or_else(|parts| Cond::All(parts.collect()))
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Cond {
        !Cond::all(parts.into_iter().map(|part| !part))
    }

    /// Returns the condition that the first non-zero element of `distances` is positive. If all are
    /// zero, its value is `if_all_zero`.
    pub fn lexicographically_positive(
        distances: impl DoubleEndedIterator<Item = IndexExpr>,
        if_all_zero: bool,
    ) -> Cond {
        distances.rev().fold(
            if if_all_zero { Cond::TRUE } else { Cond::FALSE },
            |inner, distance| {
                Cond::any([Cond::lt(0, distance.clone()), Cond::all([Cond::Zero(distance), inner])])
            },
        )
    }

    pub fn into_conjuncts(self) -> Vec<Cond> {
        match self {
            Cond::All(parts) => parts,
            other => vec![other],
        }
    }

    /// Evaluates in three-valued logic. `evaluate_comparison` returns the value of one comparison,
    /// or `None` if it is unknown.
    pub fn evaluate_comparisons(
        &self,
        evaluate_comparison: &dyn Fn(&Cond) -> Option<bool>,
    ) -> Option<bool> {
        let (parts, absorbing) = match self {
            Cond::All(parts) => (parts, false),
            Cond::Any(parts) => (parts, true),
            comparison => return evaluate_comparison(comparison),
        };
        let values =
            parts.iter().map(|part| part.evaluate_comparisons(evaluate_comparison)).collect_vec();
        if values.contains(&Some(absorbing)) {
            Some(absorbing)
        } else {
            (!values.contains(&None)).then_some(!absorbing)
        }
    }

    /// Evaluates in three-valued logic. `evaluate_expr` returns the value of a comparison's
    /// operand, or `None` if it is unknown.
    pub fn evaluate_with(
        &self,
        evaluate_expr: &dyn Fn(&IndexExpr) -> Option<i128>,
    ) -> Option<bool> {
        self.evaluate_comparisons(&|comparison| match comparison {
            Cond::NonNegative(index_expr) => evaluate_expr(index_expr).map(|v| v >= 0),
            Cond::Zero(index_expr) => evaluate_expr(index_expr).map(|v| v == 0),
            Cond::NonZero(index_expr) => evaluate_expr(index_expr).map(|v| v != 0),
            Cond::All(_) | Cond::Any(_) => None,
        })
    }

    pub fn as_constant(&self) -> Option<bool> {
        self.evaluate_with(&IndexExpr::as_constant)
    }

    pub fn is_true(&self) -> bool {
        self.as_constant() == Some(true)
    }

    pub fn is_invariant(&self) -> bool {
        self.index_exprs().into_iter().all(IndexExpr::is_invariant)
    }

    pub fn uses_iterator(&self, iterator: usize) -> bool {
        self.index_exprs().iter().any(|index_expr| index_expr.uses_iterator(iterator))
    }

    /// Returns the operand of every comparison.
    pub fn index_exprs(&self) -> Vec<&IndexExpr> {
        match self {
            Cond::NonNegative(index_expr) | Cond::Zero(index_expr) | Cond::NonZero(index_expr) => {
                vec![index_expr]
            }
            Cond::All(parts) | Cond::Any(parts) => {
                parts.iter().flat_map(Cond::index_exprs).collect()
            }
        }
    }

    pub fn map_index_exprs(&self, f: &mut dyn FnMut(&IndexExpr) -> IndexExpr) -> Cond {
        match self {
            Cond::NonNegative(index_expr) => Cond::NonNegative(f(index_expr)),
            Cond::Zero(index_expr) => Cond::Zero(f(index_expr)),
            Cond::NonZero(index_expr) => Cond::NonZero(f(index_expr)),
            Cond::All(parts) => Cond::all(parts.iter().map(|part| part.map_index_exprs(f))),
            Cond::Any(parts) => Cond::any(parts.iter().map(|part| part.map_index_exprs(f))),
        }
    }
}

impl ops::Not for Cond {
    type Output = Cond;
    fn not(self) -> Cond {
        match self {
            Cond::NonNegative(index_expr) => Cond::NonNegative(-index_expr - 1),
            Cond::Zero(index_expr) => Cond::NonZero(index_expr),
            Cond::NonZero(index_expr) => Cond::Zero(index_expr),
            Cond::All(parts) => Cond::Any(parts.into_iter().map(|part| !part).collect()),
            Cond::Any(parts) => Cond::All(parts.into_iter().map(|part| !part).collect()),
        }
    }
}

impl fmt::Display for Cond {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (index_expr, relation) = match self {
            Cond::NonNegative(index_expr) => (index_expr, ">="),
            Cond::Zero(index_expr) => (index_expr, "=="),
            Cond::NonZero(index_expr) => (index_expr, "!="),
            Cond::All(parts) if parts.is_empty() => return f.write_str("1"),
            Cond::Any(parts) if parts.is_empty() => return f.write_str("0"),
            Cond::All(parts) => return write!(f, "{}", parts.iter().format(" && ")),
            Cond::Any(parts) => return write!(f, "({})", parts.iter().format(" || ")),
        };
        let positive = index_expr.terms().filter(|&(_, c)| c > 0);
        let left: IndexExpr =
            positive.map(|(monomial, c)| IndexExpr::from_term(monomial.clone(), c)).sum();
        write!(f, "{left} {relation} {}", left.clone() - index_expr.clone())
    }
}
