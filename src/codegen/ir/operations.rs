//! Lowers one operation so that the back end rounds it as the model says, and raises no exception
//! that the baseline does not raise.

use super::{CapturedValue, IrGenerator};
use crate::llvm::Value;
use crate::platform::Architecture;
use itertools::Itertools;
use tessera_model::scop::{
    BinaryOp, CastOp, FastMathFlags, FloatPredicate, Hazard, IntPredicate, Intrinsic, Op, Type,
};

/// The back end widens a shorter vector, and computes on whatever the added lanes hold.
const MIN_VECTOR_BYTES: u32 = 16;

impl IrGenerator<'_> {
    /// `ty` is the type of the result, and `operand_type` that of `operands[0]`.
    pub fn emit_operation(
        &mut self,
        ty: Type,
        op: &Op,
        operand_type: Type,
        operands: &[Value],
    ) -> Value {
        let lane_count = operands.iter().find_map(|operand| operand.llvm_type().lane_count());
        let reads_all_lanes = op.hazard() != Hazard::None || matches!(op, Op::FloatCompare(_));
        let Some(lane_count) = lane_count.filter(|&count| count > 1 && reads_all_lanes) else {
            return self.emit_instruction(ty, op, operand_type, operands);
        };
        let widest = ty.bytes().max(operand_type.bytes()) as u32;
        let padded_count = lane_count.next_power_of_two().max(MIN_VECTOR_BYTES / widest);
        if padded_count == lane_count {
            return self.emit_instruction(ty, op, operand_type, operands);
        }
        // The added lanes repeat the others. The barriers keep LLVM from removing them.
        let padded = self.builder.align_lanes(operands).into_iter().map(|operand| {
            let repeated = self.builder.build_shuffle(
                operand,
                operand,
                (0..padded_count).map(|n| n % lane_count),
            );
            self.emit_barrier(repeated, operand_type)
        });
        let padded = padded.collect_vec();
        let mut result = self.emit_instruction(ty, op, operand_type, &padded);
        if ty.is_float() {
            result = self.emit_barrier(result, ty);
        }
        self.builder.build_shuffle(result, result, 0..lane_count)
    }

    fn emit_instruction(&mut self, ty: Type, op: &Op, operand_type: Type, args: &[Value]) -> Value {
        let b = &self.builder;
        match op {
            Op::Binary(BinaryOp::FMul, FastMathFlags::NONE)
                if self.input.fp.needs_fusion_barriers =>
            {
                let product = b.build_binary(BinaryOp::FMul, args[0], args[1]);
                self.emit_barrier(product, ty)
            }
            Op::Binary(op, flags) => b.build_binary(*op, args[0], args[1]).with_fast_math(*flags),
            Op::Cast(op) => b.build_cast(*op, args[0], ty),
            Op::IntCompare(predicate) => b.build_int_compare(*predicate, args[0], args[1]),
            Op::FloatCompare(predicate) => {
                self.emit_quiet_comparison(*predicate, operand_type, [args[0], args[1]])
            }
            Op::SignallingCompare(predicate) => b.compare_floats(*predicate, args[0], args[1]),
            Op::Negate => b.build_fneg(args[0]),
            Op::Select => b.build_select(args[0], args[1], args[2]),
            Op::Offset => b.build_ptr_add(args[0], args[1]),
            // LLVM's vectoriser recognises a reduction of `fmuladd`, but not one of `fma`.
            Op::Intrinsic(Intrinsic::Fma)
                if self.enclosing_loop.may_reorder && self.input.fp.has_fma =>
            {
                self.emit_instruction(ty, &Op::Intrinsic(Intrinsic::FMulAdd), operand_type, args)
            }
            Op::Intrinsic(intrinsic) => {
                let args = b.align_lanes(args);
                b.call_intrinsic(intrinsic.into(), args[0].llvm_type(), &args)
            }
            Op::Complex { function, part } => {
                b.build_extract(b.call_declared(function.into(), args), *part)
            }
            Op::Call { name, .. } => b.call_declared(name, args),
        }
    }

    /// Returns the floating-point `value` unchanged, behind an optimisation barrier.
    pub fn emit_barrier(&mut self, value: Value, ty: Type) -> Value {
        if !self.enclosing_loop.may_be_vectorised {
            return self.builder.call_intrinsic("arithmetic.fence", value.llvm_type(), &[value]);
        }
        // A fence would prevent LLVM from vectorising the loop.
        self.emit_opaque_copy(value, ty)
    }

    /// Returns the bits of `value`, in a form that LLVM cannot prove equal to it.
    fn emit_opaque_copy(&mut self, value: Value, ty: Type) -> Value {
        let (zero, integer) = (self.get_invariant(CapturedValue::OpaqueZero), Type::Int(ty.bits()));
        let bits = self.builder.build_cast(CastOp::BitCast, value, integer);
        let bits = self.builder.build_binary(
            BinaryOp::Xor,
            bits,
            self.builder.build_cast(CastOp::Trunc, zero, integer),
        );
        self.builder.build_cast(CastOp::BitCast, bits, ty)
    }

    /// Compares without raising the invalid flag on a quiet NaN. A scalar comparison in the
    /// baseline does not raise it, but the back ends lower an order on vectors to one that does.
    pub fn emit_quiet_comparison(
        &mut self,
        predicate: FloatPredicate,
        ty: Type,
        sides: [Value; 2],
    ) -> Value {
        use FloatPredicate::*;
        let is_x86 = self.input.platform.architecture == Architecture::X86;
        // The second element is the quiet predicate of AVX's `vcmp`.
        let (is_ordered, immediate) = match predicate {
            Oeq | Une => return self.builder.compare_floats(predicate, sides[0], sides[1]),
            Ord | Uno if is_x86 => {
                return self.builder.compare_floats(predicate, sides[0], sides[1]);
            }
            Ord => (true, 7),
            One => (true, 12),
            Olt => (true, 17),
            Ole => (true, 18),
            Ogt => (true, 30),
            Oge => (true, 29),
            Uno => (false, 3),
            Ueq => (false, 8),
            Ult => (false, 25),
            Ule => (false, 26),
            Ugt => (false, 22),
            Uge => (false, 21),
        };
        if is_x86 && let Some(result) = self.emit_avx_comparison(immediate, ty, sides) {
            return result;
        }
        let mut are_numbers = self.builder.const_int(1, 1);
        let numbers = sides.map(|side| {
            if side.as_float_splat().is_some_and(|constant| !constant.is_nan()) {
                return side;
            }
            // Only equality is quiet on every target. The barrier keeps it from becoming `ord`.
            // A vector may already be a fence's result, and LLVM removes the fence of a fence.
            let copy = match side.llvm_type().lane_count() {
                Some(_) => self.emit_opaque_copy(side, ty),
                None => self.emit_barrier(side, ty),
            };
            let is_number = self.builder.compare_floats(Oeq, side, copy);
            are_numbers = self.builder.build_binary(BinaryOp::And, are_numbers, is_number);
            self.emit_barrier(
                self.builder.build_select(is_number, side, side.llvm_type().zero()),
                ty,
            )
        });
        let outcome = self.builder.compare_floats(predicate, numbers[0], numbers[1]);
        if is_ordered {
            return self.builder.build_binary(BinaryOp::And, are_numbers, outcome);
        }
        self.builder.build_binary(
            BinaryOp::Or,
            self.builder.build_binary(BinaryOp::Xor, are_numbers, self.builder.const_int(1, 1)),
            outcome,
        )
    }

    /// Returns `None` unless `sides` fill a vector register that has `vcmp`.
    fn emit_avx_comparison(&self, immediate: i128, ty: Type, sides: [Value; 2]) -> Option<Value> {
        let (b, sides) = (&self.builder, self.builder.align_lanes(&sides));
        let lane_count =
            sides[0].llvm_type().lane_count().filter(|_| self.input.target_info.has_masks)?;
        let suffix = if ty == Type::Float { "ps" } else { "pd" };
        let name = match (lane_count * ty.bits(), ty) {
            (128, Type::Float) => "x86.sse.cmp.ps".into(),
            (128, _) => "x86.sse2.cmp.pd".into(),
            (256, _) => format!("x86.avx.cmp.{suffix}.256"),
            (512, _) if self.input.target_info.has_predicate_registers => {
                let all_lanes = b.build_splat(b.const_int(1, 1), Some(lane_count));
                // 4 selects the current rounding mode.
                let args =
                    [sides[0], sides[1], b.const_int(32, immediate), all_lanes, b.const_int(32, 4)];
                let name = format!("x86.avx512.mask.cmp.{suffix}.512");
                return Some(b.call_intrinsic(&name, all_lanes.llvm_type(), &args));
            }
            _ => return None,
        };
        let result = b.call_intrinsic(
            &name,
            sides[0].llvm_type(),
            &[sides[0], sides[1], b.const_int(8, immediate)],
        );
        let bits = b.build_cast(CastOp::BitCast, result, Type::Int(ty.bits()));
        Some(b.build_int_compare(IntPredicate::Slt, bits, bits.llvm_type().zero()))
    }
}
