//! The pure operations of the model, and the table of their properties.

use super::Type;
use strum::{Display, EnumString, IntoStaticStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    BitCast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// With a NaN operand, an ordered predicate (`O`) is false and an unordered one (`U`) is true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    Oeq,
    One,
    Olt,
    Ole,
    Ogt,
    Oge,
    Ord,
    Ueq,
    Une,
    Ult,
    Ule,
    Ugt,
    Uge,
    Uno,
}

/// An element-wise intrinsic whose operands and result have one type. Its string form is LLVM's
/// name without the `llvm.` prefix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Intrinsic {
    Fma,
    FMulAdd,
    FAbs,
    Sqrt,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    Rint,
    NearbyInt,
    Round,
    RoundEven,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    MinimumNum,
    MaximumNum,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    #[strum(serialize = "sadd.sat")]
    SAddSat,
    #[strum(serialize = "ssub.sat")]
    SSubSat,
    #[strum(serialize = "uadd.sat")]
    UAddSat,
    #[strum(serialize = "usub.sat")]
    USubSat,
    FShl,
    FShr,
    BSwap,
    BitReverse,
    CtPop,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
}

/// A complex multiplication or division in the compiler's run-time library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
pub enum ComplexFunction {
    #[strum(serialize = "__muldc3")]
    MultiplyDouble,
    #[strum(serialize = "__mulsc3")]
    MultiplyFloat,
    #[strum(serialize = "__divdc3")]
    DivideDouble,
    #[strum(serialize = "__divsc3")]
    DivideFloat,
}

/// LLVM's fast-math flags. The model keeps them only on operations that allow reassociation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FastMathFlags(pub u32);

impl FastMathFlags {
    pub const NONE: FastMathFlags = FastMathFlags(0);
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp, FastMathFlags),
    Cast(CastOp),
    IntCompare(IntPredicate),
    /// Raises no exception on a quiet NaN.
    FloatCompare(FloatPredicate),
    /// May raise the invalid flag on a quiet NaN.
    SignallingCompare(FloatPredicate),
    Negate,
    Select,
    /// A pointer plus a byte offset.
    Offset,
    Intrinsic(Intrinsic),
    /// The real (`part` 0) or imaginary (`part` 1) part of the result of `function`.
    Complex {
        function: ComplexFunction,
        part: u32,
    },
    /// A call to libm.
    Call {
        name: String,
        sets_errno: bool,
    },
}

/// The strongest effect that an operation can have on operands that the source never gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    None,
    /// It can raise a floating-point exception, but raises none and returns a quiet NaN if its
    /// first operand is a quiet NaN.
    RaisesUnlessNan,
    /// It can raise a floating-point exception, on a quiet NaN too.
    Raises,
    /// It can lower to a libm call, which raises exceptions and sets `errno`.
    LowersToLibm,
    /// It can trap, or it has no vector form.
    Traps,
}

/// The identity element of a commutative and associative operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    Zero,
    One,
    AllOnes,
    SignedMax,
    /// The least signed integer, or -0.0.
    SignBit,
    FloatOne,
}

pub struct Properties {
    pub hazard: Hazard,
    /// Present if a reduction with this operation may be reordered.
    pub identity: Option<Identity>,
    /// Cycles on a dependence chain. An integer addition counts as 0, because a chain of them is as
    /// fast as its loads and stores.
    pub latency: i128,
}

impl From<BinaryOp> for Op {
    fn from(op: BinaryOp) -> Op {
        Op::Binary(op, FastMathFlags::NONE)
    }
}

impl Op {
    pub fn properties(&self) -> Properties {
        use {BinaryOp as B, CastOp as C, Intrinsic as I};
        const FLOAT: i128 = 4;
        let (hazard, identity, latency) = match self {
            Op::Binary(op, flags) => {
                let if_reassociable =
                    |identity| (*flags != FastMathFlags::NONE).then_some(identity);
                match op {
                    B::Add | B::Or | B::Xor => (Hazard::None, Some(Identity::Zero), 0),
                    B::And => (Hazard::None, Some(Identity::AllOnes), 0),
                    B::Mul => (Hazard::None, Some(Identity::One), 3),
                    B::Sub | B::Shl | B::LShr | B::AShr => (Hazard::None, None, 0),
                    B::SDiv | B::UDiv | B::SRem | B::URem => (Hazard::Traps, None, 0),
                    B::FAdd => (Hazard::RaisesUnlessNan, if_reassociable(Identity::SignBit), FLOAT),
                    B::FMul => {
                        (Hazard::RaisesUnlessNan, if_reassociable(Identity::FloatOne), FLOAT)
                    }
                    B::FSub => (Hazard::RaisesUnlessNan, None, FLOAT),
                    B::FDiv => (Hazard::RaisesUnlessNan, None, 14),
                    B::FRem => (Hazard::LowersToLibm, None, FLOAT),
                }
            }
            Op::Cast(op) => match op {
                C::FpTrunc | C::FpExt => (Hazard::RaisesUnlessNan, None, FLOAT),
                C::FpToUi | C::FpToSi => (Hazard::Raises, None, 0),
                C::UiToFp | C::SiToFp => (Hazard::None, None, FLOAT),
                C::Trunc | C::ZExt | C::SExt | C::BitCast => (Hazard::None, None, 0),
                C::PtrToInt | C::PtrToAddr | C::IntToPtr => (Hazard::None, None, 0),
            },
            Op::IntCompare(_) | Op::FloatCompare(_) | Op::Offset => (Hazard::None, None, 0),
            Op::SignallingCompare(_) => (Hazard::Raises, None, 0),
            Op::Negate => (Hazard::None, None, FLOAT),
            Op::Select => (Hazard::None, None, 3),
            Op::Intrinsic(intrinsic) => match intrinsic {
                I::Fma | I::FMulAdd | I::Sqrt => (Hazard::RaisesUnlessNan, None, FLOAT),
                I::FAbs | I::CopySign => (Hazard::None, None, FLOAT),
                I::Floor | I::Ceil | I::Trunc | I::Rint => (Hazard::Raises, None, FLOAT),
                I::NearbyInt | I::Round | I::RoundEven => (Hazard::Raises, None, FLOAT),
                I::MinNum | I::Minimum | I::MinimumNum => (Hazard::Raises, None, FLOAT),
                I::MaxNum | I::Maximum | I::MaximumNum => (Hazard::Raises, None, FLOAT),
                I::SMin => (Hazard::None, Some(Identity::SignedMax), 3),
                I::SMax => (Hazard::None, Some(Identity::SignBit), 3),
                I::UMin => (Hazard::None, Some(Identity::AllOnes), 3),
                I::UMax => (Hazard::None, Some(Identity::Zero), 3),
                I::Abs | I::SAddSat | I::SSubSat | I::UAddSat | I::USubSat => {
                    (Hazard::None, None, 3)
                }
                I::FShl | I::FShr | I::BSwap | I::BitReverse | I::CtPop => (Hazard::None, None, 3),
                I::Exp | I::Exp2 | I::Exp10 | I::Pow => (Hazard::LowersToLibm, None, FLOAT),
                I::Log | I::Log2 | I::Log10 => (Hazard::LowersToLibm, None, FLOAT),
                I::Sin | I::Cos | I::Tan | I::Atan2 => (Hazard::LowersToLibm, None, FLOAT),
                I::Asin | I::Acos | I::Atan => (Hazard::LowersToLibm, None, FLOAT),
                I::Sinh | I::Cosh | I::Tanh => (Hazard::LowersToLibm, None, FLOAT),
            },
            Op::Complex { .. } | Op::Call { .. } => (Hazard::Traps, None, FLOAT),
        };
        Properties { hazard, identity, latency }
    }

    pub fn hazard(&self) -> Hazard {
        self.properties().hazard
    }

    /// Whether the operation may run in inactive lanes, given safe operands there.
    pub fn is_speculatable(&self) -> bool {
        self.hazard() < Hazard::Traps
    }
}

impl Identity {
    /// The bit pattern of the identity element in `ty`.
    pub fn to_bits(self, ty: Type) -> u64 {
        let (all_ones, sign_bit) = (u64::MAX >> (64 - ty.bits()), 1 << (ty.bits() - 1));
        match self {
            Identity::Zero => 0,
            Identity::One => 1,
            Identity::AllOnes => all_ones,
            Identity::SignedMax => sign_bit - 1,
            Identity::SignBit => sign_bit,
            Identity::FloatOne if ty == Type::Float => 1f32.to_bits().into(),
            Identity::FloatOne => 1f64.to_bits(),
        }
    }
}
