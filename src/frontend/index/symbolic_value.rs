//! An integer or a pointer as a quasi-polynomial in the iterators and parameters.
//!
//! The expression is congruent to the value modulo 2^width, which addition, multiplication and
//! truncation preserve. Only an operation that interprets the bits, such as an extension, a
//! comparison or a division, needs the expression to be in range. That no-wrap assumption travels
//! with the result, and becomes a run-time check only if the result is used.

use crate::llvm::Value;
use itertools::Itertools;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::limits::MAX_INDEX_ATOMS;
use tessera_model::scop::{InvariantId, Type};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SymbolicValue {
    /// For a pointer, the base from which `expr` is a byte offset.
    pub base: Option<InvariantId>,
    pub expr: IndexExpr,
    /// `expr` equals the signed value, unless the value is poison.
    pub is_exact: bool,
    /// The conditions that must hold where the value is used.
    pub assumptions: Vec<Cond>,
}

impl SymbolicValue {
    pub fn from_exact(expr: impl Into<IndexExpr>) -> Self {
        Self { expr: expr.into(), is_exact: true, ..Self::default() }
    }

    /// Returns the result `expr` of an operation, with the assumptions of all `operands` and the
    /// base of the first.
    pub fn from_operands(operands: &[&Self], expr: IndexExpr, is_exact: bool) -> Self {
        let assumptions = operands.iter().flat_map(|operand| &operand.assumptions);
        let assumptions = assumptions.unique().cloned().collect();
        Self { base: operands[0].base, expr, is_exact, assumptions }
    }

    /// Assumes that `expr` equals the value as a signed integer of width `bits`.
    pub fn into_signed(mut self, bits: u32) -> Self {
        if !self.is_exact {
            let half = 1 << (bits - 1);
            self.assumptions.push(Cond::in_range(-half, &self.expr, half - 1));
        }
        Self { is_exact: true, ..self }
    }

    /// Assumes that `expr` equals the value as an unsigned integer of width `bits`.
    pub fn into_unsigned(mut self, bits: u32) -> Self {
        if let Some(constant) = self.expr.as_constant() {
            self.expr = constant.rem_euclid(1 << bits).into();
            return Self { is_exact: false, ..self };
        }
        self.assumptions.push(Cond::le(0, self.expr.clone()));
        if !self.is_exact {
            self.assumptions.push(Cond::lt(self.expr.clone(), 1 << bits));
        }
        self
    }

    /// Returns `expr` and the operands of the assumptions.
    pub fn all_exprs(&self) -> impl Iterator<Item = &IndexExpr> {
        self.assumptions.iter().flat_map(Cond::index_exprs).chain([&self.expr])
    }

    /// Whether the value has at most [`MAX_INDEX_ATOMS`] atoms.
    pub fn is_small(&self) -> bool {
        let mut atom_count = 0;
        !self.all_exprs().any(|expr| {
            expr.any_atom(&mut |_| {
                atom_count += 1;
                atom_count > MAX_INDEX_ATOMS
            })
        })
    }
}

/// Returns the width of the integer or pointer `value`.
pub fn bit_width(value: Value) -> u32 {
    match value.ty() {
        Some(Type::Int(bits)) => bits,
        _ => 64,
    }
}

/// Returns the expression congruent to `expr` modulo `modulus` whose constant is nearest to zero.
/// LLVM widens `i - 1` to `i + 0xffffffff` where the high bits are not demanded.
pub fn reduce_constant(expr: &IndexExpr, modulus: i128) -> IndexExpr {
    expr.clone() - (expr.constant_term() + modulus / 2).div_euclid(modulus) * modulus
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_wrapping(expr: impl Into<IndexExpr>) -> SymbolicValue {
        SymbolicValue { is_exact: false, ..SymbolicValue::from_exact(expr) }
    }

    /// Whether the assumptions of `value` hold when parameter 0 is `argument`.
    fn is_valid_at(value: &SymbolicValue, argument: i128) -> bool {
        let evaluate =
            |expr: &IndexExpr| expr.rewrite_atoms(&mut |_| Some(argument.into())).as_constant();
        value.assumptions.iter().all(|cond| cond.evaluate_with(&evaluate) == Some(true))
    }

    #[test]
    fn signed_interpretation_assumes_the_signed_range() {
        let value = build_wrapping(IndexExpr::param(0.into())).into_signed(8);
        let validity = [-129, -128, 127, 128].map(|argument| is_valid_at(&value, argument));
        assert_eq!(validity, [false, true, true, false]);
        assert_eq!(
            SymbolicValue::from_exact(IndexExpr::param(0.into())).into_signed(8).assumptions,
            []
        );
    }

    #[test]
    fn unsigned_interpretation_assumes_the_unsigned_range() {
        let value = build_wrapping(IndexExpr::param(0.into())).into_unsigned(8);
        let validity = [-1, 0, 255, 256].map(|argument| is_valid_at(&value, argument));
        assert_eq!(validity, [false, true, true, false]);
        assert_eq!(SymbolicValue::from_exact(-1).into_unsigned(8), build_wrapping(255));
    }

    #[test]
    fn widened_decrement_is_recovered() {
        assert_eq!(
            reduce_constant(&(IndexExpr::param(0.into()) + 0xffff_ffff), 1 << 32),
            IndexExpr::param(0.into()) - 1
        );
    }
}
