//! Quasi-polynomials in iterators and parameters, over the unbounded integers.
//!
//! One type represents loop bounds, subscripts, strides and run-time checks. It is a polynomial so
//! that `i * stride` has a normal form. Only quasi-affine expressions can be converted to isl.

use super::Cond;
use derive_more::{From, Into};
use itertools::Itertools;
use std::collections::btree_map::{BTreeMap, Entry};
use std::{fmt, iter, ops};

/// A parameter of the SCoP. It is displayed as its name in isl, such as `p0`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct ParamId(usize);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Param(ParamId),
    Iterator(usize),
    /// The value of a phi whose recurrence the front end is solving. No finished model has one.
    Placeholder(usize),
    /// `floor(dividend / divisor)`, for a positive constant divisor.
    Floor(IndexExpr, i128),
    /// `floor(dividend / divisor)`, for a non-negative dividend and a positive divisor.
    Quotient(IndexExpr, IndexExpr),
    Min(IndexExpr, IndexExpr),
    Max(IndexExpr, IndexExpr),
    Select(Box<Cond>, IndexExpr, IndexExpr),
}

/// A sorted product of atoms. The empty product is 1.
pub type Monomial = Vec<Atom>;

/// A sum of monomials with non-zero coefficients.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IndexExpr(BTreeMap<Monomial, i128>);

/// Inclusive bounds. They saturate, so a bound near the ends of `i128` means "unknown".
pub type Interval = (i128, i128);

impl Atom {
    /// Returns the atom with `rule` applied to its operands, or `None` for a parameter or iterator.
    fn rewrite_operands(
        &self,
        rule: &mut dyn FnMut(&Atom) -> Option<IndexExpr>,
    ) -> Option<IndexExpr> {
        Some(match self {
            Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_) => return None,
            Atom::Floor(a, d) => a.rewrite_atoms(rule).floor_div(*d),
            Atom::Quotient(a, b) => a.rewrite_atoms(rule).opaque_div(&b.rewrite_atoms(rule)),
            Atom::Min(a, b) => a.rewrite_atoms(rule).min(b.rewrite_atoms(rule)),
            Atom::Max(a, b) => a.rewrite_atoms(rule).max(b.rewrite_atoms(rule)),
            Atom::Select(c, a, b) => {
                let cond = c.map_index_exprs(&mut |index_expr| index_expr.rewrite_atoms(rule));
                IndexExpr::select(cond, a.rewrite_atoms(rule), b.rewrite_atoms(rule))
            }
        })
    }
}

impl IndexExpr {
    pub fn param(id: ParamId) -> Self {
        Atom::Param(id).into()
    }

    pub fn iterator(index: usize) -> Self {
        Atom::Iterator(index).into()
    }

    pub fn from_term(mut monomial: Monomial, coefficient: i128) -> Self {
        monomial.sort();
        let mut index_expr = IndexExpr::default();
        index_expr.0.extend((coefficient != 0).then_some((monomial, coefficient)));
        index_expr
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn constant_term(&self) -> i128 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_term())
    }

    pub fn equals_constant(&self, constant: i128) -> bool {
        self.as_constant() == Some(constant)
    }

    /// Returns `(q, r)` with `self = q * divisor + r`, where `q` takes the terms whose coefficient
    /// is a multiple of `divisor`.
    fn split_multiples(&self, divisor: i128) -> (IndexExpr, IndexExpr) {
        let (multiples, remainder): (BTreeMap<_, _>, _) =
            self.0.clone().into_iter().partition(|(_, c)| c % divisor == 0);
        (
            IndexExpr(multiples.into_iter().map(|(m, c)| (m, c / divisor)).collect()),
            IndexExpr(remainder),
        )
    }

    /// Returns `floor(self / divisor)`. `divisor` must be positive.
    pub fn floor_div(&self, divisor: i128) -> IndexExpr {
        let (multiples, remainder) = self.split_multiples(divisor);
        multiples
            + match remainder.as_constant() {
                Some(constant) => IndexExpr::from(constant.div_euclid(divisor)),
                None => Atom::Floor(remainder, divisor).into(),
            }
    }

    /// Returns `self / divisor`, for `self >= 0` and `divisor > 0`. The result is not quasi-affine,
    /// even for a constant `divisor`, unless that is 1.
    pub fn opaque_div(&self, divisor: &IndexExpr) -> IndexExpr {
        if divisor.equals_constant(1) {
            self.clone()
        } else {
            Atom::Quotient(self.clone(), divisor.clone()).into()
        }
    }

    pub fn ceil_div(&self, divisor: i128) -> IndexExpr {
        (self.clone() + (divisor - 1)).floor_div(divisor)
    }

    /// Returns the remainder in `0..divisor`. `divisor` must be positive.
    pub fn floor_mod(&self, divisor: i128) -> IndexExpr {
        self.clone() - self.floor_div(divisor) * divisor
    }

    /// Returns `self / divisor` if `divisor` is a single term that divides every term of `self`.
    pub fn exact_div(&self, divisor: &IndexExpr) -> Option<IndexExpr> {
        let (factors, scale) = divisor.terms().exactly_one().ok()?;
        self.terms()
            .map(|(monomial, coefficient)| {
                let mut remaining = monomial.clone();
                for factor in factors {
                    remaining.remove(remaining.iter().position(|atom| atom == factor)?);
                }
                (coefficient % scale == 0)
                    .then(|| IndexExpr::from_term(remaining, coefficient / scale))
            })
            .sum()
    }

    pub fn min(self, other: IndexExpr) -> IndexExpr {
        match (self.clone() - other.clone()).as_constant() {
            Some(..=0) => self,
            Some(_) => other,
            None => Atom::Min(self, other).into(),
        }
    }

    pub fn max(self, other: IndexExpr) -> IndexExpr {
        match (self.clone() - other.clone()).as_constant() {
            Some(0..) => self,
            Some(_) => other,
            None => Atom::Max(self, other).into(),
        }
    }

    pub fn select(cond: Cond, then: IndexExpr, otherwise: IndexExpr) -> IndexExpr {
        match cond.as_constant() {
            Some(false) => otherwise,
            None if then != otherwise => Atom::Select(Box::new(cond), then, otherwise).into(),
            _ => then,
        }
    }

    /// Rebuilds the expression bottom-up, replacing each atom for which `rule` returns a value.
    /// `rule` receives the atom with its original operands.
    pub fn rewrite_atoms(&self, rule: &mut dyn FnMut(&Atom) -> Option<IndexExpr>) -> IndexExpr {
        let mut sum = IndexExpr::default();
        for (monomial, coefficient) in self.terms() {
            let factors = monomial.iter().map(|atom| {
                let rewritten = atom.rewrite_operands(rule);
                rule(atom).or(rewritten)
            });
            let factors = factors.collect_vec();
            if factors.iter().all(Option::is_none) {
                sum.add_term(monomial.clone(), coefficient);
                continue;
            }
            let factors = factors.into_iter().zip(monomial);
            let factors = factors.map(|(new, old)| new.unwrap_or_else(|| old.clone().into()));
            for (monomial, factor) in factors.reduce(|a, b| a * b).unwrap_or_default().0 {
                sum.add_term(monomial, factor * coefficient);
            }
        }
        sum
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i128) {
        match self.0.entry(monomial) {
            Entry::Occupied(term) if *term.get() == -coefficient => _ = term.remove(),
            term => *term.or_default() += coefficient,
        }
    }

    /// Simultaneously replaces each iterator `d` for which `value(d)` is `Some`.
    pub fn substitute_with(&self, value: &dyn Fn(usize) -> Option<IndexExpr>) -> IndexExpr {
        self.rewrite_atoms(&mut |atom| match atom {
            Atom::Iterator(index) => value(*index),
            _ => None,
        })
    }

    /// Simultaneously replaces iterator `d` by `values[d]`, for each `d < values.len()`.
    pub fn substitute_all(&self, values: &[IndexExpr]) -> IndexExpr {
        self.substitute_with(&|index| values.get(index).cloned())
    }

    pub fn substitute_iterator(&self, iterator: usize, value: &IndexExpr) -> IndexExpr {
        self.substitute_with(&|index| (index == iterator).then(|| value.clone()))
    }

    /// Returns whether `predicate` holds for an atom at any depth.
    pub fn any_atom(&self, predicate: &mut dyn FnMut(&Atom) -> bool) -> bool {
        self.0.keys().flatten().any(|atom| {
            predicate(atom)
                || match atom {
                    Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_) => false,
                    Atom::Floor(a, _) => a.any_atom(predicate),
                    Atom::Quotient(a, b) | Atom::Min(a, b) | Atom::Max(a, b) => {
                        a.any_atom(predicate) || b.any_atom(predicate)
                    }
                    Atom::Select(c, a, b) => {
                        c.index_exprs().iter().any(|index_expr| index_expr.any_atom(predicate))
                            || a.any_atom(predicate)
                            || b.any_atom(predicate)
                    }
                }
        })
    }

    pub fn uses_iterator(&self, iterator: usize) -> bool {
        self.any_atom(&mut |atom| *atom == Atom::Iterator(iterator))
    }

    /// Returns whether the expression uses no iterator.
    pub fn is_invariant(&self) -> bool {
        !self.any_atom(&mut |atom| matches!(atom, Atom::Iterator(_) | Atom::Placeholder(_)))
    }

    /// Returns whether no top-level monomial has several atoms and there is no [`Atom::Quotient`].
    /// Conversion to isl requires this, and also fails on a product inside another atom.
    pub fn is_affine(&self) -> bool {
        self.0.keys().all(|monomial| monomial.len() <= 1)
            && !self.any_atom(&mut |atom| matches!(atom, Atom::Quotient(..)))
    }

    /// Returns whether it is a constant plus constant multiples of iterators and parameters.
    pub fn is_linear(&self) -> bool {
        self.0.keys().all(|m| {
            matches!(m[..], [] | [Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_)])
        })
    }

    /// Returns `c` such that `self = c * iterator + r`, where `c` and `r` do not use `iterator`.
    pub fn coefficient(&self, iterator: usize) -> Option<IndexExpr> {
        let start = self.substitute_iterator(iterator, &0.into());
        let coefficient = self.substitute_iterator(iterator, &1.into()) - start.clone();
        (start + coefficient.clone() * IndexExpr::iterator(iterator) == *self)
            .then_some(coefficient)
    }

    /// Returns bounds on the value by interval arithmetic. `variable_range` bounds each iterator
    /// and parameter.
    pub fn compute_interval(&self, variable_range: &dyn Fn(&Atom) -> Interval) -> Interval {
        let atom_range = |atom: &Atom| match atom {
            Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_) => variable_range(atom),
            Atom::Floor(a, d) => {
                let (low, high) = a.compute_interval(variable_range);
                (low.div_euclid(*d), high.div_euclid(*d))
            }
            Atom::Quotient(a, _) => (0, a.compute_interval(variable_range).1.max(0)),
            Atom::Min(a, b) | Atom::Max(a, b) | Atom::Select(_, a, b) => {
                let (a, b) =
                    (a.compute_interval(variable_range), b.compute_interval(variable_range));
                match atom {
                    Atom::Min(..) => (a.0.min(b.0), a.1.min(b.1)),
                    Atom::Max(..) => (a.0.max(b.0), a.1.max(b.1)),
                    _ => (a.0.min(b.0), a.1.max(b.1)),
                }
            }
        };
        self.terms().fold((0, 0), |sum: Interval, (monomial, coefficient)| {
            let term = monomial.iter().map(atom_range).fold((coefficient, coefficient), |a, b| {
                let mut corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)]
                    .map(|(x, y)| x.saturating_mul(y));
                corners.sort_unstable();
                (corners[0], corners[3])
            });
            (sum.0.saturating_add(term.0), sum.1.saturating_add(term.1))
        })
    }

    /// Returns an upper bound on the absolute value of every term and partial sum, at any depth.
    /// `variable_range` bounds each iterator and parameter.
    pub fn max_magnitude(&self, variable_range: &dyn Fn(&Atom) -> Interval) -> i128 {
        let sum_of_magnitudes = |index_expr: &IndexExpr| {
            index_expr.terms().fold(0i128, |sum, (monomial, coefficient)| {
                let (low, high) = IndexExpr::from_term(monomial.clone(), coefficient)
                    .compute_interval(variable_range);
                sum.saturating_add(low.saturating_abs().max(high.saturating_abs()))
            })
        };
        let mut largest = sum_of_magnitudes(self);
        self.any_atom(&mut |atom| {
            let operands = match atom {
                Atom::Param(_) | Atom::Iterator(_) | Atom::Placeholder(_) => vec![],
                Atom::Floor(a, _) => vec![a],
                Atom::Quotient(a, b) | Atom::Min(a, b) | Atom::Max(a, b) => vec![a, b],
                Atom::Select(c, a, b) => c.index_exprs().into_iter().chain([a, b]).collect(),
            };
            largest = operands.into_iter().map(sum_of_magnitudes).fold(largest, i128::max);
            false
        });
        largest
    }
}

impl From<i128> for IndexExpr {
    fn from(constant: i128) -> Self {
        IndexExpr::from_term(Vec::new(), constant)
    }
}

impl From<Atom> for IndexExpr {
    fn from(atom: Atom) -> Self {
        IndexExpr::from_term(vec![atom], 1)
    }
}

impl<T: Into<IndexExpr>> ops::Add<T> for IndexExpr {
    type Output = IndexExpr;
    fn add(mut self, other: T) -> IndexExpr {
        for (monomial, coefficient) in other.into().0 {
            self.add_term(monomial, coefficient);
        }
        self
    }
}

impl<T: Into<IndexExpr>> ops::Mul<T> for IndexExpr {
    type Output = IndexExpr;
    fn mul(self, other: T) -> IndexExpr {
        let other = other.into();
        let products = self.terms().flat_map(|(a, x)| {
            other
                .terms()
                .map(move |(b, y)| IndexExpr::from_term([a.clone(), b.clone()].concat(), x * y))
        });
        products.sum()
    }
}

impl ops::Neg for IndexExpr {
    type Output = IndexExpr;
    fn neg(mut self) -> IndexExpr {
        self.0.values_mut().for_each(|coefficient| *coefficient = -*coefficient);
        self
    }
}

impl<T: Into<IndexExpr>> ops::Sub<T> for IndexExpr {
    type Output = IndexExpr;
    fn sub(self, other: T) -> IndexExpr {
        self + -other.into()
    }
}

impl iter::Sum for IndexExpr {
    fn sum<I: Iterator<Item = IndexExpr>>(terms: I) -> IndexExpr {
        terms.fold(IndexExpr::default(), |sum, term| sum + term)
    }
}

impl fmt::Display for ParamId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "p{}", self.0)
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Atom::Param(id) => write!(f, "{id}"),
            Atom::Iterator(index) => write!(f, "c{index}"),
            Atom::Placeholder(index) => write!(f, "phi{index}"),
            Atom::Floor(a, d) => write!(f, "floord({a}, {d})"),
            Atom::Quotient(a, b) => write!(f, "div({a}, {b})"),
            Atom::Min(a, b) => write!(f, "min({a}, {b})"),
            Atom::Max(a, b) => write!(f, "max({a}, {b})"),
            Atom::Select(c, a, b) => write!(f, "({c} ? {a} : {b})"),
        }
    }
}

impl fmt::Display for IndexExpr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("0");
        }
        let constant_last = self.terms().sorted_by_key(|(monomial, _)| monomial.is_empty());
        for (position, (monomial, coefficient)) in constant_last.enumerate() {
            f.write_str(match (position, coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            let scale = Some(coefficient.abs()).filter(|&c| c != 1 || monomial.is_empty());
            let scale = scale.map(|c| c.to_string());
            f.write_str(&scale.into_iter().chain(monomial.iter().map(Atom::to_string)).join("*"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polynomials_have_a_normal_form() {
        let (i, n) = (IndexExpr::iterator(0), IndexExpr::param(0.into()));
        let offset = (i.clone() + 1) * n.clone() - n.clone();
        assert_eq!(offset, n.clone() * i);
        assert_eq!(offset.coefficient(0), Some(n));
    }

    #[test]
    fn floor_div_rounds_down_and_extracts_multiples() {
        assert!(IndexExpr::from(-7).floor_div(2).equals_constant(-4));
        let halved = (IndexExpr::iterator(0) * 4 + IndexExpr::iterator(1)).floor_div(2);
        assert_eq!(halved.to_string(), "2*c0 + floord(c1, 2)");
        assert_eq!(halved.coefficient(1), None);
    }

    #[test]
    fn magnitude_includes_the_dividend() {
        let quotient = (IndexExpr::param(0.into()) * 1001).floor_div(1000);
        assert_eq!(quotient.max_magnitude(&|_| (-10, 10)), 10010);
    }
}
