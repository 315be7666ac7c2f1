//! Conversions between the model's operations and LLVM's opcodes and predicates.

use inkwell::values::InstructionOpcode as Opcode;
use tessera_model::scop::{BinaryOp, CastOp, FloatPredicate, IntPredicate};

/// A model type whose values correspond to some values of the inkwell type `Llvm`.
pub trait LlvmEquivalent: Sized {
    type Llvm;
    fn from_llvm(value: Self::Llvm) -> Option<Self>;
    fn to_llvm(self) -> Self::Llvm;
}

macro_rules! define_equivalence {
    ($model:ty, $llvm:ty, $($ours:ident = $theirs:ident),+) => {
        impl LlvmEquivalent for $model {
            type Llvm = $llvm;

            #[allow(unreachable_patterns, reason = "some tables cover the whole LLVM type")]
            fn from_llvm(value: $llvm) -> Option<Self> {
                match value {
                    $(<$llvm>::$theirs => Some(Self::$ours),)+
                    _ => None,
                }
            }

            fn to_llvm(self) -> $llvm {
                match self {
                    $(Self::$ours => <$llvm>::$theirs,)+
                }
            }
        }
    };
}

define_equivalence! {
    BinaryOp, Opcode,
    Add = Add, Sub = Sub, Mul = Mul, SDiv = SDiv, UDiv = UDiv, SRem = SRem, URem = URem,
    Shl = Shl, LShr = LShr, AShr = AShr, And = And, Or = Or, Xor = Xor,
    FAdd = FAdd, FSub = FSub, FMul = FMul, FDiv = FDiv, FRem = FRem
}

define_equivalence! {
    CastOp, Opcode,
    Trunc = Trunc, ZExt = ZExt, SExt = SExt, FpTrunc = FPTrunc, FpExt = FPExt,
    FpToUi = FPToUI, FpToSi = FPToSI, UiToFp = UIToFP, SiToFp = SIToFP,
    PtrToInt = PtrToInt, PtrToAddr = PtrToAddr, IntToPtr = IntToPtr, BitCast = BitCast
}

define_equivalence! {
    IntPredicate, inkwell::IntPredicate,
    Eq = EQ, Ne = NE, Slt = SLT, Sle = SLE, Sgt = SGT, Sge = SGE,
    Ult = ULT, Ule = ULE, Ugt = UGT, Uge = UGE
}

define_equivalence! {
    FloatPredicate, inkwell::FloatPredicate,
    Oeq = OEQ, One = ONE, Olt = OLT, Ole = OLE, Ogt = OGT, Oge = OGE, Ord = ORD,
    Ueq = UEQ, Une = UNE, Ult = ULT, Ule = ULE, Ugt = UGT, Uge = UGE, Uno = UNO
}
