//! Translates single instructions to the model's operations.

use super::contraction::unfuse_multiply_add;
use crate::fp::FpSemantics;
use crate::llvm::{AnalysisManager, Opcode, Value};
use tessera_model::scop::{BinaryOp, ComplexFunction, Expr, FastMathFlags, Intrinsic, Op};

/// Intrinsics that only inform the optimiser.
const HINT_INTRINSICS: &[&str] =
    &["assume", "experimental.noalias.scope.decl", "lifetime.start", "lifetime.end", "pseudoprobe"];

/// The values that a libm function can write to `errno`.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrnoClass {
    Domain,
    Range,
    DomainOrRange,
}

const LIBM_FUNCTIONS: [(ErrnoClass, &[&str]); 3] = [
    (ErrnoClass::Domain, &["sqrt", "sin", "cos", "tan", "acos", "acosh", "fmod"]),
    (
        ErrnoClass::Range,
        &["exp", "exp2", "expm1", "sinh", "cosh", "tanh", "atan", "cbrt", "hypot", "erf", "erfc"],
    ),
    (ErrnoClass::DomainOrRange, &["log", "log2", "log10", "log1p", "pow", "asin", "atan2"]),
];

/// Returns `None` unless `name` is the `double` or `float` form of a supported libm function.
pub fn find_errno_class(name: &str) -> Option<ErrnoClass> {
    let is_match = |base: &&str| name == *base || name.strip_suffix('f') == Some(base);
    LIBM_FUNCTIONS.iter().find(|(_, names)| names.iter().any(is_match)).map(|group| group.0)
}

/// Returns the name of the callee of `call`, if a library provides it.
fn find_imported_callee(call: Value) -> Option<String> {
    call.callee().filter(|callee| callee.is_imported()).map(|callee| callee.value().name())
}

pub fn match_complex_call(call: Value) -> Option<ComplexFunction> {
    let name = find_imported_callee(call).filter(|_| call.has_opcode(Opcode::Call))?;
    name.parse().ok().filter(|_| call.operands().len() == 4)
}

pub fn is_hint(instruction: Value) -> bool {
    instruction.intrinsic_name().is_some_and(|name| HINT_INTRINSICS.contains(&name))
}

/// Whether `instruction` is a `memset` or a `memcpy`.
pub fn is_bulk_operation(instruction: Value) -> bool {
    matches!(instruction.intrinsic_name(), Some("memset" | "memcpy"))
}

/// Returns the destination of a store or a bulk operation.
pub fn written_pointer(instruction: Value) -> Option<Value> {
    if instruction.has_opcode(Opcode::Store) {
        return Some(instruction.operand(1));
    }
    is_bulk_operation(instruction).then(|| instruction.operand(0))
}

/// Returns the pure operation that `instruction` performs, if the model has it.
pub fn match_operation(instruction: Value, analyses: AnalysisManager) -> Option<Op> {
    Some(match instruction.opcode()? {
        _ if let Some(op) = instruction.binary_op() => {
            Op::Binary(op, instruction.reordering_flags().unwrap_or(FastMathFlags::NONE))
        }
        _ if let Some(op) = instruction.cast_op() => Op::Cast(op),
        Opcode::ICmp => Op::IntCompare(instruction.int_predicate()?),
        Opcode::FCmp => Op::FloatCompare(instruction.float_predicate()?),
        Opcode::FNeg => Op::Negate,
        Opcode::ExtractValue | Opcode::ExtractElement => Op::Complex {
            function: match_complex_call(instruction.operand(0))?,
            part: instruction.extracted_index().filter(|&n| n < 2)?,
        },
        Opcode::Select => Op::Select,
        Opcode::Call => match instruction.intrinsic_name() {
            Some(name) => Op::Intrinsic(name.parse().ok()?),
            None => {
                let name = find_imported_callee(instruction)?;
                find_errno_class(&name).filter(|_| analyses.is_library_call(instruction))?;
                Op::Call { name, sets_errno: instruction.touches_memory() }
            }
        },
        _ => return None,
    })
}

/// Builds the expression of one instruction, under the baseline's floating-point semantics.
#[derive(Clone, Copy)]
pub struct OperationBuilder<'a> {
    pub semantics: &'a FpSemantics,
}

impl OperationBuilder<'_> {
    /// Returns the expression for `value`, whose operation is `op`, or `None` if `build_operand`
    /// fails. A multiply and an add are fused here, exactly where the back end would fuse them.
    pub fn build_expr(
        self,
        value: Value,
        op: Op,
        build_operand: &mut dyn FnMut(Value) -> Option<Expr>,
    ) -> Option<Expr> {
        let ty = value.ty()?;
        let user = if matches!(op, Op::Complex { .. }) { value.operand(0) } else { value };
        let mut operands = user.operands();
        let product = self.semantics.find_fused_operand(value);
        let product = product.filter(|_| value.reordering_flags().is_none());
        if let Some(n) = product {
            operands = vec![operands[n].operand(0), operands[n].operand(1), operands[1 - n]];
        }
        let mut args: Vec<_> =
            operands.iter().map(|&operand| build_operand(operand)).collect::<Option<_>>()?;
        if let Some(n) = product {
            if op == BinaryOp::FSub.into() {
                let negated = if n == 0 { 2 } else { 0 };
                args[negated] = Expr::Op(ty, Op::Negate, vec![args[negated].clone()]);
            }
            return Some(Expr::Op(ty, Op::Intrinsic(Intrinsic::Fma), args));
        }
        Some(match op {
            Op::Intrinsic(Intrinsic::FMulAdd) => {
                let fused = Expr::Op(ty, Op::Intrinsic(Intrinsic::Fma), args);
                if self.semantics.has_fma { fused } else { unfuse_multiply_add(&fused) }
            }
            Op::FloatCompare(predicate) if self.semantics.may_signal(value) => {
                Expr::Op(ty, Op::SignallingCompare(predicate), args)
            }
            Op::Intrinsic(Intrinsic::Abs) => {
                let negated =
                    Expr::Op(ty, BinaryOp::Sub.into(), vec![Expr::Const(ty, 0), args[0].clone()]);
                Expr::Op(ty, Op::Intrinsic(Intrinsic::SMax), vec![args[0].clone(), negated])
            }
            _ => Expr::Op(ty, op, args),
        })
    }
}
