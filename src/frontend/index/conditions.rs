//! Booleans as conditions on the iterators and parameters.

use super::IndexAnalysis;
use super::symbolic_value::{SymbolicValue, bit_width};
use crate::frontend::cfg::{BlockId, LoopId};
use crate::llvm::{Opcode, Value};
use tessera_model::index::Cond;
use tessera_model::limits::MAX_CONDITION_DEPTH;
use tessera_model::scop::{IntPredicate, Param};

/// `cond` equals the boolean wherever the `assumptions` hold.
pub struct SymbolicCondition {
    pub cond: Cond,
    pub assumptions: Vec<Cond>,
}

impl From<Cond> for SymbolicCondition {
    fn from(cond: Cond) -> Self {
        SymbolicCondition { cond, assumptions: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ConditionForm {
    /// Quasi-affine, for an iteration domain. An unsigned comparison may become a range check.
    Affine,
    /// One inequality for each comparison, which may be polynomial: for a loop's exit condition, or
    /// for a check that is assumed to pass.
    Inequalities,
}

impl IndexAnalysis<'_> {
    /// Returns the boolean `value`, which `block` uses, as a condition of the given `form`.
    pub fn analyse_condition(
        &mut self,
        value: Value,
        block: BlockId,
        form: ConditionForm,
    ) -> Option<SymbolicCondition> {
        self.analyse_boolean(value, self.view.enclosing_loops(block), form, 0)
    }

    /// `depth` counts the logical operators above `value`. An invariant boolean that cannot be
    /// decomposed becomes a parameter, which is -1 for true.
    fn analyse_boolean(
        &mut self,
        value: Value,
        scope: &[LoopId],
        form: ConditionForm,
        depth: usize,
    ) -> Option<SymbolicCondition> {
        let value = self.flow.skip_trivial_phis(value);
        if let Some(constant) = value.as_int() {
            return Some(if constant == 0 { Cond::FALSE } else { Cond::TRUE }.into());
        }
        let derived = (depth < MAX_CONDITION_DEPTH)
            .then(|| self.decompose_boolean(value, scope, form, depth));
        derived.flatten().or_else(|| {
            let input = self.find_invariant(value)?;
            Some(Cond::lt(self.symbols.intern_param(Param::Invariant(input)), 0).into())
        })
    }

    fn decompose_boolean(
        &mut self,
        value: Value,
        scope: &[LoopId],
        form: ConditionForm,
        depth: usize,
    ) -> Option<SymbolicCondition> {
        match value.opcode()? {
            Opcode::ICmp => self
                .analyse_comparison(value, scope, form)
                .or_else(|| self.analyse_sign_mismatch(value, scope)),
            Opcode::Trunc => {
                let operand = self.analyse_at_scope(value.operand(0), scope);
                let operand = operand.filter(|operand| !operand.expr.is_invariant())?;
                let cond = Cond::NonZero(self.symbols.make_affine(&operand.expr)?.floor_mod(2));
                Some(SymbolicCondition { cond, assumptions: operand.assumptions })
            }
            opcode @ (Opcode::Freeze | Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select) => {
                let (mut operands, mut assumptions) = (Vec::new(), Vec::new());
                for operand in value.operands() {
                    let operand = self.analyse_boolean(operand, scope, form, depth + 1)?;
                    operands.push(operand.cond);
                    assumptions.extend(operand.assumptions);
                }
                Some(SymbolicCondition {
                    cond: combine_conditions(opcode, &operands)?,
                    assumptions,
                })
            }
            _ => None,
        }
    }

    /// Matches `(a ^ size) < 0`, as in Fortran's `modulo`, and assumes that `size` is not negative.
    fn analyse_sign_mismatch(
        &mut self,
        compare: Value,
        scope: &[LoopId],
    ) -> Option<SymbolicCondition> {
        let xor = compare.operand(0);
        let is_sign_test = compare.int_predicate() == Some(IntPredicate::Slt)
            && compare.operand(1).as_int() == Some(0);
        if !is_sign_test || !xor.has_opcode(Opcode::Xor) {
            return None;
        }
        let [a, size] = [0, 1].map(|n| self.analyse_at_scope(xor.operand(n), scope));
        let [a, size] = [a?, size?].map(|operand| operand.into_signed(bit_width(xor)));
        let cond = Cond::lt(self.make_variant_affine(&a.expr)?, 0);
        let is_non_negative = size.expr.is_invariant().then(|| Cond::le(0, size.expr))?;
        let assumptions = [a.assumptions, size.assumptions, vec![is_non_negative]].concat();
        Some(SymbolicCondition { cond, assumptions })
    }

    fn analyse_comparison(
        &mut self,
        compare: Value,
        scope: &[LoopId],
        form: ConditionForm,
    ) -> Option<SymbolicCondition> {
        use IntPredicate::*;
        let bits = bit_width(compare.operand(0));
        let [a, b] = [0, 1].map(|n| self.analyse_at_scope(compare.operand(n), scope));
        let (a, b) = (a?, b?);
        if a.base != b.base || a.base.is_some_and(|base| self.symbols.is_row_base(base)) {
            return None;
        }
        let predicate = compare.int_predicate()?;
        let mut assumptions = Vec::new();
        let (cond, operands) = match predicate {
            Eq | Ne => {
                let difference = a.expr.clone() - b.expr.clone();
                if !a.is_exact || !b.is_exact {
                    assumptions.push(Cond::in_range(1 - (1 << bits), &difference, (1 << bits) - 1));
                }
                let is_equal = Cond::Zero(difference);
                (if predicate == Eq { is_equal } else { !is_equal }, [a, b])
            }
            Slt | Sle | Ult | Ule => build_inequality(predicate, a, b, form, bits),
            Sgt | Sge | Ugt | Uge => build_inequality(predicate, b, a, form, bits),
        };
        assumptions.extend(operands.into_iter().flat_map(|operand| operand.assumptions));
        let affine = self.symbols.make_cond_affine(&cond);
        let cond = if form == ConditionForm::Affine { affine? } else { affine.unwrap_or(cond) };
        Some(SymbolicCondition { cond, assumptions })
    }
}

/// Returns the logical operator `opcode` applied to `operands`.
fn combine_conditions(opcode: Opcode, operands: &[Cond]) -> Option<Cond> {
    let operand = |n: usize| operands[n].clone();
    Some(match (opcode, operands.last()?.as_constant()) {
        (Opcode::Freeze, _) => operand(0),
        (Opcode::And, _) | (Opcode::Select, Some(false)) => Cond::all([operand(0), operand(1)]),
        (Opcode::Or, _) => Cond::any([operand(0), operand(1)]),
        (Opcode::Xor, Some(true)) => !operand(0),
        (Opcode::Xor, _) => {
            Cond::any([Cond::all([operand(0), !operand(1)]), Cond::all([!operand(0), operand(1)])])
        }
        (Opcode::Select, _) if operands[1].is_true() => Cond::any([operand(0), operand(2)]),
        (Opcode::Select, _) => {
            Cond::any([Cond::all([operand(0), operand(1)]), Cond::all([!operand(0), operand(2)])])
        }
        _ => return None,
    })
}

/// Returns `low < high` or `low <= high`, with the strictness and signedness of `predicate`, and
/// both operands with their no-wrap assumptions. LLVM folds a range check into one unsigned
/// comparison with an invariant bound, so there the other operand may be negative.
fn build_inequality(
    predicate: IntPredicate,
    low: SymbolicValue,
    high: SymbolicValue,
    form: ConditionForm,
    bits: u32,
) -> (Cond, [SymbolicValue; 2]) {
    use IntPredicate::*;
    let is_strict = matches!(predicate, Slt | Sgt | Ult | Ugt);
    let is_unsigned = matches!(predicate, Ult | Ule | Ugt | Uge) && low.base.is_none();
    let is_bound = |value: &SymbolicValue| {
        form == ConditionForm::Affine
            && value.expr.is_invariant()
            && value.expr.as_constant().is_none_or(|c| (0..1 << (bits - 1)).contains(&c))
    };
    let into_bound = |value: SymbolicValue| value.into_signed(bits).into_unsigned(bits);
    let compare = |low: &SymbolicValue, high: &SymbolicValue| {
        Cond::le(low.expr.clone() + i128::from(is_strict), high.expr.clone())
    };
    let (low, high) = match is_unsigned {
        false => (low.into_signed(bits), high.into_signed(bits)),
        true if is_bound(&high) && !low.expr.is_invariant() => {
            let (low, high) = (low.into_signed(bits), into_bound(high));
            return (Cond::all([Cond::le(0, low.expr.clone()), compare(&low, &high)]), [low, high]);
        }
        true if is_bound(&low) && !high.expr.is_invariant() => {
            let (low, high) = (into_bound(low), high.into_signed(bits));
            let is_negative = Cond::lt(high.expr.clone(), 0);
            return (Cond::any([is_negative, compare(&low, &high)]), [low, high]);
        }
        true => (low.into_unsigned(bits), high.into_unsigned(bits)),
    };
    (compare(&low, &high), [low, high])
}
