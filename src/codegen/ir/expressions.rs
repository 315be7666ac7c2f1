//! Expressions, on scalars or on vectors. An operation that the source would not execute at some
//! point gets safe operands there: in an inactive lane, or in the arm of a selection that is not
//! taken. LLVM may turn a branch into a selection, so the arms of a branch get them too.

use super::{CapturedValue, ControlFlow, IrGenerator};
use crate::llvm::Value;
use itertools::Itertools;
use std::collections::HashMap;
use tessera_model::scop::{Access, BinaryOp, CastOp, Expr, Hazard, Intrinsic, Op, Type};

/// One conjunct of the predicate under which an expression is evaluated.
#[derive(Clone)]
pub struct Mask {
    /// An `i1`, or a vector of them.
    pub value: Value,
    /// For a bound of a micro-kernel, which of its row and lane iterators the bound uses. `None`
    /// for a condition on data.
    pub iterators: Option<Vec<usize>>,
}

#[derive(Clone)]
struct Operand {
    value: Value,
    /// The masks outside which `value` is a quiet NaN.
    nan_outside: Vec<Value>,
}

pub type LoadEmitter<'a, E> = dyn FnMut(&mut E, &Access) -> Value + 'a;

#[derive(Clone, Default)]
struct Scope {
    masks: Vec<Mask>,
    /// The subexpressions that have been evaluated under `masks` or a prefix of them.
    evaluated: HashMap<Expr, Operand>,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand { value, nan_outside: Vec::new() }
    }
}

impl Scope {
    fn with_condition(&self, value: Value) -> Scope {
        let mut scope = self.clone();
        scope.masks.push(Mask { value, iterators: None });
        scope
    }
}

impl IrGenerator<'_> {
    pub fn emit_scalar(&mut self, expr: &Expr) -> Value {
        self.emit_expr(expr, Vec::new(), &mut Self::load_scalar)
    }

    /// The result is a vector if `load` or an iterator gives one. It is valid only where all of
    /// `masks` hold.
    pub fn emit_expr(
        &mut self,
        expr: &Expr,
        masks: Vec<Mask>,
        load: &mut LoadEmitter<Self>,
    ) -> Value {
        self.evaluate_expr(expr, &mut Scope { masks, ..Scope::default() }, load).value
    }

    /// Emits `if (condition) consume(value)`.
    pub fn emit_predicated(
        &mut self,
        condition: &Expr,
        value: &Expr,
        consume: impl FnOnce(&mut Self, Value),
    ) {
        let mut scope = Scope::default();
        let condition = self.evaluate_expr(condition, &mut scope, &mut Self::load_scalar).value;
        let branch_condition = self.disguise_condition(condition, [value]);
        self.build_if(branch_condition, |e| {
            let mut scope = scope.with_condition(condition);
            let value = e.evaluate_expr(value, &mut scope, &mut Self::load_scalar).value;
            consume(e, value);
        });
    }

    /// Returns a branch condition that LLVM cannot relate to `condition`, if `arms` need that.
    /// Inside a branch on `condition` itself, LLVM would fold the masks that protect `arms`.
    fn disguise_condition<'e>(
        &mut self,
        condition: Value,
        arms: impl IntoIterator<Item = &'e Expr>,
    ) -> Value {
        if !arms.into_iter().any(Expr::may_raise_exception) {
            return condition;
        }
        let zero = self.get_invariant(CapturedValue::OpaqueZero);
        self.builder.build_binary(
            BinaryOp::Xor,
            condition,
            self.builder.build_cast(CastOp::Trunc, zero, Type::BOOL),
        )
    }

    fn evaluate_expr(
        &mut self,
        expr: &Expr,
        scope: &mut Scope,
        load: &mut LoadEmitter<Self>,
    ) -> Operand {
        if let Some(known) = scope.evaluated.get(expr) {
            return known.clone();
        }
        let operand = match expr {
            Expr::Const(ty, bits) => self
                .builder
                .build_cast(CastOp::BitCast, self.builder.const_int(ty.bits(), (*bits).into()), *ty)
                .into(),
            Expr::Invariant(_, input) => {
                self.get_invariant(CapturedValue::Invariant(*input)).into()
            }
            Expr::Index(ty, index) => {
                let wide = self.emit_index(index);
                self.builder.build_cast(CastOp::Trunc, wide, *ty).into()
            }
            Expr::Load(access) => {
                let value = load(self, access);
                self.mask_padding(access, value, &scope.masks)
            }
            Expr::If(parts) => self.evaluate_conditional(&parts[..], true, scope, load).into(),
            Expr::Op(_, Op::Select, parts) => {
                self.evaluate_conditional(parts, false, scope, load).into()
            }
            Expr::Op(ty, op, operands) => self.evaluate_operation(*ty, op, operands, scope, load),
        };
        scope.evaluated.insert(expr.clone(), operand.clone());
        operand
    }

    /// `parts` are the condition and the two arms.
    fn evaluate_conditional(
        &mut self,
        parts: &[Expr],
        is_branch: bool,
        scope: &mut Scope,
        load: &mut LoadEmitter<Self>,
    ) -> Value {
        let mut condition = self.evaluate_expr(&parts[0], scope, load).value;
        if is_branch {
            // The source may have had a select here, for which poison is no error.
            condition = self.builder.build_freeze(condition);
        }
        let negation =
            self.builder.build_binary(BinaryOp::Xor, condition, self.builder.const_int(1, 1));
        let [mut then, mut otherwise] = [condition, negation].map(|c| scope.with_condition(c));
        if !is_branch {
            let then = self.evaluate_expr(&parts[1], &mut then, load).value;
            let otherwise = self.evaluate_expr(&parts[2], &mut otherwise, load).value;
            return self.builder.build_select(condition, then, otherwise);
        }
        let condition = self.disguise_condition(condition, &parts[1..]);
        self.build_merged_if_else(
            condition,
            |e| vec![e.evaluate_expr(&parts[1], &mut then, &mut Self::load_scalar).value],
            |e| vec![e.evaluate_expr(&parts[2], &mut otherwise, &mut Self::load_scalar).value],
        )[0]
    }

    fn evaluate_operation(
        &mut self,
        ty: Type,
        op: &Op,
        exprs: &[Expr],
        scope: &mut Scope,
        load: &mut LoadEmitter<Self>,
    ) -> Operand {
        // The source executes an operation that may trap at the same points, so its operands are
        // not masked.
        let mut unmasked = Scope::default();
        let scope = if op.hazard() == Hazard::Traps { &mut unmasked } else { scope };
        let mut operands = exprs.iter().map(|e| self.evaluate_expr(e, scope, load)).collect_vec();
        for mask in &scope.masks {
            match op.hazard() {
                Hazard::None | Hazard::Traps => {}
                Hazard::RaisesUnlessNan => self.mask_with_nan(op, exprs, &mut operands, mask),
                Hazard::Raises | Hazard::LowersToLibm => {
                    for (operand, expr) in operands.iter_mut().zip(exprs) {
                        *operand = self.blend_one(operand.value, expr.ty(), mask.value).into();
                    }
                }
            }
        }
        let values = operands.iter().map(|operand| operand.value).collect_vec();
        let value = self.emit_operation(ty, op, exprs[0].ty(), &values);
        let propagates_nan = op.hazard() == Hazard::RaisesUnlessNan || *op == Op::Negate;
        let masks = operands.into_iter().flat_map(|operand| operand.nan_outside);
        Operand { value, nan_outside: masks.filter(|_| propagates_nan).unique().collect() }
    }

    /// Makes one of `operands` a quiet NaN outside `mask`, unless one already is.
    fn mask_with_nan(&mut self, op: &Op, exprs: &[Expr], operands: &mut [Operand], mask: &Mask) {
        // The product of a multiply-add can be invalid whatever the addend is.
        let count = if matches!(op, Op::Intrinsic(Intrinsic::Fma)) { 2 } else { exprs.len() };
        let is_masked = |operand: &Operand| operand.nan_outside.contains(&mask.value);
        // Memory that the source never computes on may hold a signalling NaN.
        for (operand, expr) in operands.iter_mut().zip(exprs).filter(|_| mask.iterators.is_none()) {
            if matches!(expr, Expr::Load(_)) && !is_masked(operand) {
                self.blend_nan(operand, expr.ty(), mask.value);
            }
        }
        // An operand that varies as the mask does is blended once for all rows, or for all vectors.
        let iterators = mask.iterators.as_deref().unwrap_or_default();
        let rank = |&index: &usize| {
            let is_accumulator = exprs[index].loads().all(|load| self.accumulators.contains(load));
            (
                !is_accumulator,
                iterators.iter().all(|&iterator| exprs[index].uses_iterator(iterator)),
            )
        };
        if !operands[..count].iter().any(is_masked) {
            let index = (0..count).max_by_key(rank).unwrap_or(0);
            self.blend_nan(&mut operands[index], exprs[index].ty(), mask.value);
        }
    }

    /// Loads from a packed buffer are not masked, and its padding holds arbitrary bits. Replaces
    /// those in `value` by NaN.
    fn mask_padding(&mut self, access: &Access, value: Value, masks: &[Mask]) -> Operand {
        let mut operand = Operand::from(value);
        if access.ty.is_float() && self.input.scheduled.scop.arrays[access.array].is_packed_buffer()
        {
            let bounds =
                masks.iter().filter_map(|mask| Some((mask.value, mask.iterators.as_ref()?)));
            let is_diagonal = bounds.clone().any(|(_, iterators)| iterators.len() > 1);
            for (mask, iterators) in bounds {
                if is_diagonal || iterators.iter().all(|&iterator| access.uses_iterator(iterator)) {
                    self.blend_nan(&mut operand, access.ty, mask);
                }
            }
        }
        operand
    }

    /// Sets all bits of `operand` outside `mask`, which makes a quiet NaN.
    fn blend_nan(&mut self, operand: &mut Operand, ty: Type, mask: Value) {
        let (bits, inactive) = self.align_with_mask(operand.value, ty, mask);
        let blended = self.builder.build_binary(BinaryOp::Or, bits, inactive);
        operand.value = self.builder.build_cast(CastOp::BitCast, blended, ty);
        operand.nan_outside.push(mask);
    }

    /// Returns `value` inside `mask` and 1.0 outside it.
    fn blend_one(&mut self, value: Value, ty: Type, mask: Value) -> Value {
        let (bits, inactive) = self.align_with_mask(value, ty, mask);
        let one = if ty == Type::Float { 1f32.to_bits().into() } else { 1f64.to_bits() };
        let flipped = self.builder.build_binary(
            BinaryOp::And,
            inactive,
            self.builder.const_int(ty.bits(), (!one).into()),
        );
        let blended = self.builder.build_binary(
            BinaryOp::Xor,
            self.builder.build_binary(BinaryOp::Or, bits, inactive),
            flipped,
        );
        self.builder.build_cast(CastOp::BitCast, blended, ty)
    }

    /// Returns the bits of `value`, and an integer that is all ones outside `mask`. LLVM cannot
    /// relate that integer to `mask`, and so cannot drop a blend whose result `mask` later
    /// discards.
    fn align_with_mask(&mut self, value: Value, ty: Type, mask: Value) -> (Value, Value) {
        let (both, integer) = (self.builder.align_lanes(&[value, mask]), Type::Int(ty.bits()));
        let negation =
            self.builder.build_binary(BinaryOp::Xor, both[1], self.builder.const_int(1, 1));
        let inactive = self.builder.build_cast(
            CastOp::BitCast,
            self.builder.build_cast(CastOp::SExt, negation, integer),
            ty,
        );
        let inactive = self.emit_barrier(inactive, ty);
        let [bits, inactive] =
            [both[0], inactive].map(|x| self.builder.build_cast(CastOp::BitCast, x, integer));
        (bits, inactive)
    }
}
