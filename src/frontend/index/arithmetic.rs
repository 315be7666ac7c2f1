//! The transfer function of each integer and pointer instruction.

use super::symbolic_value::{SymbolicValue, bit_width, reduce_constant};
use super::{ConditionForm, IndexAnalysis, SymbolicCondition};
use crate::frontend::cfg::{BlockId, LoopId};
use crate::llvm::{Flag, Opcode, Value};
use tessera_model::index::{Atom, Cond, IndexExpr};
use tessera_model::limits::MAX_INDEX_FACTOR;
use tessera_model::scop::{BinaryOp, Intrinsic, Param, Type};

/// The highest degree of a factor in a multiplication.
const MAX_FACTOR_DEGREE: usize = 8;
/// A minimum or maximum of a size and a constant up to this magnitude is taken to be a clamp.
const MAX_CLAMP_CONSTANT: i128 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Extremum {
    Min,
    Max,
}

/// Returns `a * b`, unless a coefficient or degree is large enough to risk overflow.
fn multiply_checked(a: &IndexExpr, b: &IndexExpr) -> Option<IndexExpr> {
    let is_small = |expr: &IndexExpr| {
        expr.terms().all(|(m, c)| c.abs() <= MAX_INDEX_FACTOR && m.len() <= MAX_FACTOR_DEGREE)
    };
    (is_small(a) && is_small(b)).then(|| a.clone() * b.clone())
}

impl IndexAnalysis<'_> {
    /// Derives the closed form of `value` from those of its operands.
    pub(super) fn analyse_instruction(&mut self, value: Value) -> Option<SymbolicValue> {
        if !matches!(value.ty()?, Type::Int(2..) | Type::Pointer) {
            return None;
        }
        let block = self.view.defining_block(value);
        let scope = block.map_or(&[][..], |block| self.view.enclosing_loops(block));
        match value.opcode()? {
            Opcode::Phi => self.analyse_phi(value, block?),
            Opcode::Load => self.analyse_row_pointer(value, block?),
            Opcode::GetElementPtr => self.analyse_gep(value, scope),
            Opcode::Select => {
                let test =
                    self.analyse_condition(value.operand(0), block?, ConditionForm::Affine)?;
                let [a, b] = [1, 2].map(|n| self.analyse_at_scope(value.operand(n), scope));
                self.build_select(test, a?, b?)
            }
            opcode @ (Opcode::ZExt | Opcode::SExt) if bit_width(value.operand(0)) == 1 => {
                let test =
                    self.analyse_condition(value.operand(0), block?, ConditionForm::Affine)?;
                let if_true =
                    SymbolicValue::from_exact(if opcode == Opcode::ZExt { 1 } else { -1 });
                self.build_select(test, if_true, SymbolicValue::from_exact(0))
            }
            Opcode::Freeze | Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
                self.analyse_cast(value, scope)
            }
            Opcode::Call => self.analyse_intrinsic(value, scope),
            _ => self.analyse_binary(value, value.binary_op()?, scope),
        }
    }

    fn analyse_cast(&mut self, cast: Value, scope: &[LoopId]) -> Option<SymbolicValue> {
        let a = self.analyse_at_scope(cast.operand(0), scope)?;
        let bits = bit_width(cast.operand(0));
        Some(match cast.opcode()? {
            Opcode::Freeze => SymbolicValue { is_exact: a.is_exact && a.expr.is_invariant(), ..a },
            Opcode::Trunc => {
                SymbolicValue { is_exact: a.is_exact && cast.has_flag(Flag::NoSignedWrap), ..a }
            }
            Opcode::SExt => a.into_signed(bits),
            Opcode::ZExt if a.is_exact && cast.has_flag(Flag::NonNegative) => a,
            Opcode::ZExt => SymbolicValue { is_exact: true, ..a.into_unsigned(bits) },
            _ => return None,
        })
    }

    fn analyse_binary(
        &mut self,
        value: Value,
        op: BinaryOp,
        scope: &[LoopId],
    ) -> Option<SymbolicValue> {
        let a = self.analyse_at_scope(value.operand(0), scope)?;
        let b = self.analyse_at_scope(value.operand(1), scope)?;
        let (bits, has_nsw) = (bit_width(value), value.has_flag(Flag::NoSignedWrap));
        if let Some(result) = self.analyse_modular_index(op, [&a, &b], bits, scope) {
            return Some(result);
        }
        let constant = b.expr.as_constant();
        let shift_factor =
            constant.filter(|&n| (0..i128::from(bits) - 1).contains(&n)).map(|n| 1i128 << n);
        let (x, y) = (a.expr.clone(), b.expr.clone());
        let are_exact = a.is_exact && b.is_exact;
        let from_both = |expr, exact| Some(SymbolicValue::from_operands(&[&a, &b], expr, exact));
        let from_first = |expr, exact| Some(SymbolicValue::from_operands(&[&a], expr, exact));
        match op {
            BinaryOp::Add => from_both(x + y, are_exact && has_nsw),
            BinaryOp::Or if value.has_flag(Flag::Disjoint) => from_both(x + y, are_exact),
            BinaryOp::Sub => from_both(x - y, are_exact && has_nsw),
            BinaryOp::Mul => from_both(multiply_checked(&x, &y)?, are_exact && has_nsw),
            BinaryOp::Shl => {
                let shifted = multiply_checked(&x, &shift_factor?.into())?;
                if has_nsw && a.is_exact {
                    from_both(shifted, are_exact)
                } else {
                    from_first(reduce_constant(&shifted, 1 << bits), false)
                }
            }
            BinaryOp::Xor if y.equals_constant(-1) => from_first(-x - 1, a.is_exact),
            BinaryOp::Xor if y.equals_constant(1) && x.floor_div(2).equals_constant(0) => {
                from_first(-x + 1, a.is_exact)
            }
            BinaryOp::And => self.apply_mask(a, constant?),
            BinaryOp::AShr => self.build_floor_division(a.into_signed(bits), shift_factor?),
            BinaryOp::LShr => self.build_floor_division(a.into_unsigned(bits), shift_factor?),
            BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem => {
                self.build_division(op, a, constant.filter(|&divisor| divisor > 1)?, bits)
            }
            _ => None,
        }
    }

    fn analyse_intrinsic(&mut self, call: Value, scope: &[LoopId]) -> Option<SymbolicValue> {
        use Intrinsic::{Abs, SMax, SMin, UMax, UMin, USubSat};
        let intrinsic = call.intrinsic_name()?.parse().ok();
        let intrinsic =
            intrinsic.filter(|each| matches!(each, Abs | SMin | SMax | UMin | UMax | USubSat))?;
        let a = self.analyse_at_scope(call.operand(0), scope)?;
        let b = self.analyse_at_scope(call.operand(1), scope)?;
        let bits = bit_width(call);
        let [a, b] = match intrinsic {
            UMin | UMax | USubSat => [a.into_unsigned(bits), b.into_unsigned(bits)],
            _ => [a.into_signed(bits), b.into_signed(bits)],
        };
        match intrinsic {
            SMin | UMin => self.build_extremum(Extremum::Min, a, b),
            USubSat => {
                let difference = a.expr.clone() - b.expr.clone();
                let difference = SymbolicValue::from_operands(&[&a, &b], difference, a.is_exact);
                self.build_extremum(Extremum::Max, difference, SymbolicValue::from_exact(0))
            }
            Abs => {
                let negated = SymbolicValue::from_operands(&[&a], -a.expr.clone(), false);
                self.build_extremum(Extremum::Max, a, negated)
            }
            _ => self.build_extremum(Extremum::Max, a, b),
        }
    }

    fn analyse_gep(&mut self, gep: Value, scope: &[LoopId]) -> Option<SymbolicValue> {
        let mut address = self.analyse_at_scope(gep.operand(0), scope)?;
        for (index, scale) in gep.offset_terms(self.view.cfg.function.module())? {
            let term = match index {
                Some(index) if bit_width(index) < 64 => {
                    self.analyse_at_scope(index, scope)?.into_signed(bit_width(index))
                }
                Some(index) => self.analyse_at_scope(index, scope)?,
                None => SymbolicValue::from_exact(1),
            };
            let offset = address.expr.clone() + multiply_checked(&term.expr, &scale.into())?;
            address = SymbolicValue::from_operands(&[&address, &term], offset, true);
        }
        Some(address)
    }

    /// Models `load`, of a pointer from a table, as a row of an array with a symbolic row stride.
    fn analyse_row_pointer(&mut self, load: Value, block: BlockId) -> Option<SymbolicValue> {
        if load.ty() != Some(Type::Pointer) || !self.flow.is_unconditional(block) {
            return None;
        }
        let entry = self.analyse_at_scope(load.operand(0), self.view.enclosing_loops(block))?;
        let table = entry.base.filter(|&table| !self.symbols.is_row_base(table))?;
        let row = self.make_variant_affine(&entry.expr).map(|at| self.select_row(table, at))?;
        Some(SymbolicValue { assumptions: entry.assumptions, is_exact: entry.is_exact, ..row })
    }

    /// Returns the affine form of `expr`, if it has one and depends on an iterator.
    pub(super) fn make_variant_affine(&mut self, expr: &IndexExpr) -> Option<IndexExpr> {
        self.symbols.make_affine(expr).filter(|expr| !expr.is_invariant())
    }

    /// Returns `a & mask`, where `mask` selects the low or the high bits. A mask of 31 or more low
    /// bits is taken to be a zero extension, and is assumed to change nothing.
    fn apply_mask(&mut self, mut a: SymbolicValue, mask: i128) -> Option<SymbolicValue> {
        let modulus = if mask < 0 { -mask } else { mask + 1 };
        if modulus.count_ones() != 1 {
            return None;
        }
        if mask >= i32::MAX.into() {
            a.expr = reduce_constant(&a.expr, modulus);
            a.assumptions.push(Cond::in_range(0, &a.expr, mask));
            return Some(SymbolicValue { is_exact: true, ..a });
        }
        let remainder = self.make_variant_affine(&a.expr)?.floor_mod(modulus);
        let expr = if mask < 0 { a.expr.clone() - remainder } else { remainder };
        Some(SymbolicValue::from_operands(&[&a], expr, mask >= 0 || a.is_exact))
    }

    /// Returns `floor(a / divisor)`. A parametric stride in `a` is assumed to be a multiple of
    /// `divisor`.
    fn build_floor_division(
        &mut self,
        mut a: SymbolicValue,
        divisor: i128,
    ) -> Option<SymbolicValue> {
        if let Some(quotient) = a.expr.exact_div(&divisor.into()) {
            return Some(SymbolicValue::from_operands(&[&a], quotient, divisor > 1 || a.is_exact));
        }
        if a.expr.is_invariant() {
            return None;
        }
        if let Some(affine) = self.symbols.make_affine(&a.expr) {
            return Some(SymbolicValue::from_operands(&[&a], affine.floor_div(divisor), true));
        }
        let (product, _) = a.expr.terms().find(|(m, c)| m.len() > 1 && c % divisor != 0)?;
        let stride = product.iter().find(|atom| matches!(atom, Atom::Param(_)))?.clone();
        let reduced = Param::Derived(IndexExpr::from(stride.clone()).floor_div(divisor));
        let multiple = self.symbols.intern_param(reduced) * divisor;
        a.assumptions.push(Cond::Zero(multiple.clone() - stride.clone()));
        a.expr = a.expr.rewrite_atoms(&mut |atom| (*atom == stride).then(|| multiple.clone()));
        Some(SymbolicValue::from_operands(&[&a], a.expr.exact_div(&divisor.into())?, true))
    }

    /// Returns the truncating quotient or the remainder, according to `op`, of `a` by `divisor`.
    fn build_division(
        &mut self,
        op: BinaryOp,
        a: SymbolicValue,
        divisor: i128,
        bits: u32,
    ) -> Option<SymbolicValue> {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let a = if is_signed { a.into_signed(bits) } else { a.into_unsigned(bits) };
        let x = self.make_variant_affine(&a.expr).filter(|_| divisor <= MAX_INDEX_FACTOR)?;
        let mut quotient = x.floor_div(divisor);
        if is_signed {
            quotient = IndexExpr::select(Cond::le(0, x.clone()), quotient, x.ceil_div(divisor));
        }
        let is_remainder = matches!(op, BinaryOp::SRem | BinaryOp::URem);
        let expr = if is_remainder { x - quotient * divisor } else { quotient };
        Some(SymbolicValue::from_operands(&[&a], expr, true))
    }

    /// Returns the minimum or maximum of `a` and `b`. If it clamps a size to a small constant, the
    /// size is assumed to be the greater.
    fn build_extremum(
        &mut self,
        extremum: Extremum,
        a: SymbolicValue,
        b: SymbolicValue,
    ) -> Option<SymbolicValue> {
        let (x, y) = (self.symbols.make_affine(&a.expr)?, self.symbols.make_affine(&b.expr)?);
        let is_max = extremum == Extremum::Max;
        let mut result =
            SymbolicValue::from_operands(&[&a, &b], IndexExpr::default(), a.is_exact && b.is_exact);
        if !x.is_invariant() || !y.is_invariant() {
            result.expr = if is_max { x.max(y) } else { x.min(y) };
            return Some(result);
        }
        let difference = x - y;
        let is_clamp = difference.constant_term().abs() <= MAX_CLAMP_CONSTANT;
        let is_a_greater = self.symbols.asymptotic_sign(&difference).filter(|_| is_clamp)? >= 0;
        let (high, low) = if is_a_greater { (a.expr, b.expr) } else { (b.expr, a.expr) };
        result.assumptions.push(Cond::le(low.clone(), high.clone()));
        Some(SymbolicValue { expr: if is_max { high } else { low }, ..result })
    }

    /// Returns `test ? a : b`. An invariant selection becomes a derived parameter, which costs isl
    /// less than a piecewise function.
    pub(super) fn build_select(
        &mut self,
        test: SymbolicCondition,
        a: SymbolicValue,
        b: SymbolicValue,
    ) -> Option<SymbolicValue> {
        let SymbolicCondition { cond, assumptions } = test;
        let arms = (self.symbols.make_affine(&a.expr), self.symbols.make_affine(&b.expr));
        let (Some(x), Some(y)) = arms else {
            // A selection of polynomials is not representable. Assume the arm for large sizes.
            let is_true = cond.evaluate_with(&|expr| self.symbols.asymptotic_sign(expr))?;
            let (mut result, assumed) = if is_true { (a, cond) } else { (b, !cond) };
            result.assumptions.extend(assumptions.into_iter().chain([assumed]));
            return Some(result);
        };
        let expr = match &cond {
            // A parity selects one of two buffers, whose distance may be a parameter.
            Cond::NonZero(bit)
                if bit.floor_div(2).equals_constant(0)
                    && (x.clone() - y.clone()).is_invariant() =>
            {
                multiply_checked(bit, &(a.expr.clone() - b.expr.clone()))? + b.expr.clone()
            }
            _ => IndexExpr::select(cond, x, y),
        };
        let mut result = SymbolicValue::from_operands(&[&a, &b], expr, a.is_exact && b.is_exact);
        result.assumptions.extend(assumptions);
        let has_select = result.expr.any_atom(&mut |atom| matches!(atom, Atom::Select(..)));
        if has_select && result.expr.is_invariant() {
            result.expr = self.symbols.intern_param(Param::Derived(result.expr));
        }
        (a.base == b.base).then_some(result)
    }
}
