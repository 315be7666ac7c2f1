//! Axes of a statement's iteration domain, and the strides of accesses along them.

use super::subproblem::StmtState;
use super::tree::PartialSchedule;
use crate::index::{Atom, IndexExpr};
use crate::scop::{Access, Scop, StmtId};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The largest stride, in elements, that counts as interleaved.
pub const MAX_INTERLEAVE_FACTOR: i128 = 4;

/// The function `sign * iterator + offset`, with `sign` ±1. Tiles along an axis start at multiples
/// of the tile size.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    pub iterator: usize,
    pub sign: i128,
    pub offset: IndexExpr,
}

/// An axis for each statement of a subproblem.
pub type Axes = BTreeMap<StmtId, Axis>;

pub fn axes_to_schedule(axes: &Axes) -> PartialSchedule {
    axes.iter().map(|(&stmt, axis)| (stmt, axis.position())).collect()
}

/// The change of an address for one iteration along an axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stride {
    Invariant,
    /// One element forwards (1) or backwards (-1).
    Unit(i128),
    /// This many bytes, at most [`MAX_INTERLEAVE_FACTOR`] elements.
    Interleaved(i128),
    Gather,
}

impl Axis {
    pub fn new(iterator: usize, sign: i128) -> Axis {
        Axis { iterator, sign, offset: 0.into() }
    }

    /// Matches `index_expr` against `±iterator + offset`, where `offset` uses no iterator.
    pub fn match_expr(index_expr: &IndexExpr) -> Option<Axis> {
        let varying = index_expr
            .terms()
            .filter(|term| !IndexExpr::from_term(term.0.clone(), 1).is_invariant());
        let (monomial, sign) = varying.exactly_one().ok()?;
        let ([Atom::Iterator(iterator)], 1) = (&monomial[..], sign.abs()) else { return None };
        Some(Axis {
            iterator: *iterator,
            sign,
            offset: index_expr.substitute_iterator(*iterator, &0.into()),
        })
    }

    /// Returns the ascending axis of `iterator`. Its offset is that of the enclosing tile, or else
    /// of a subscript (of the write, if possible), so that positions in different statements are
    /// comparable.
    pub fn from_iterator(scop: &Scop, state: &StmtState, iterator: usize) -> Axis {
        if let Some((axis, _)) = state.find_tile(iterator).filter(|tile| tile.0.sign == 1) {
            return axis.clone();
        }
        let offset = |access: &Access| {
            let axes = access
                .subscripts
                .iter()
                .filter_map(Axis::match_expr)
                .filter(|axis| axis.iterator == iterator);
            let offsets = axes.filter_map(|axis| Some(axis.offset.as_constant()? * axis.sign));
            offsets.min_by_key(|n| n.abs()).filter(|_| scop.arrays[access.array].is_memory())
        };
        let stmt = &scop.stmts[state.stmt];
        let of_reads = || stmt.reads().filter_map(offset).min_by_key(|n| n.abs());
        Axis {
            iterator,
            sign: 1,
            offset: offset(&stmt.write).or_else(of_reads).unwrap_or(0).into(),
        }
    }

    pub fn position(&self) -> IndexExpr {
        IndexExpr::iterator(self.iterator) * self.sign + self.offset.clone()
    }

    pub fn multiply_sign(&self, sign: i128) -> Axis {
        Axis { iterator: self.iterator, sign: self.sign * sign, offset: self.offset.clone() * sign }
    }

    /// Returns the value of the iterator at `position`.
    pub fn iterator_at(&self, position: IndexExpr) -> IndexExpr {
        (position - self.offset.clone()) * self.sign
    }

    pub fn tile_index(&self, size: i128) -> IndexExpr {
        self.position().floor_div(size)
    }
}

impl Stride {
    pub fn from_access(scop: &Scop, access: &Access, iterator: usize) -> Stride {
        let element = access.ty.bytes();
        match scop.byte_stride(access, iterator) {
            Some(0) => Stride::Invariant,
            Some(bytes) if bytes.abs() == element => Stride::Unit(bytes.signum()),
            Some(bytes) if bytes.abs() <= MAX_INTERLEAVE_FACTOR * element => {
                Stride::Interleaved(bytes)
            }
            _ => Stride::Gather,
        }
    }

    pub fn is_unit(self) -> bool {
        matches!(self, Stride::Unit(_))
    }
}
