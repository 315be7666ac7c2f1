//! The reasons for which a region is not optimised.

use crate::limits::Limit;
use isl_rs::LibISLError;
use std::fmt;
use strum::IntoStaticStr;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub enum Error {
    /// The region is unsupported or unprofitable. The second field is the source line of the cause.
    Rejected(RejectReason, Option<u32>),
    /// An isl call failed for a reason other than the budget.
    Isl(String),
    /// A defect in Tessera, such as a schedule that the verifier rejects.
    Bug(String),
}

/// One variant for each cause. Its name in kebab case is the `reason` of a statistics record.
/// An `array` field is a noun phrase such as "argument 2", because IR values may have no name.
#[derive(Debug, Clone, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum RejectReason {
    UnsupportedTarget,
    PointerWidth {
        bits: u32,
    },
    DisabledByHint {
        hint: &'static str,
    },
    Freestanding,
    /// The module defines a name that generated code needs from a library.
    SymbolDefined(&'static str),

    VolatileAccess,
    AtomicOperation,
    StrictFloat,
    UnknownCall {
        callee: String,
    },
    IndirectCall,
    InlineAssembly,
    UnsupportedIntrinsic {
        name: String,
    },
    UnsupportedInstruction {
        opcode: String,
    },
    UnsupportedType {
        name: String,
    },
    AmbiguousErrno {
        callee: String,
    },
    ConflictingErrno {
        first_callee: String,
        second_callee: String,
    },
    ErrnoAccess,
    SpeculatedLogarithm,
    VariableMemset,
    /// LLVM fuses a multiply-add in some iterations only, or in a way that is not known.
    UnknownContraction,
    /// The loop vectoriser unfuses iterations of a dot product that cannot be determined.
    UnfusedReduction,
    VectorLibrary {
        callee: String,
    },

    IrreducibleControlFlow,
    NoSingleExitRegion,
    NonAdjacentNests,
    NoUniqueLatch,
    EarlyExit,
    NonAffineFailureCheck,
    DataDependentBound,
    NonAffineBound,
    UncountableLoop,
    NonAffineLength {
        callee: String,
    },

    IndirectSubscript {
        array: String,
    },
    NonAffineSubscript {
        array: String,
    },
    NotDelinearisable {
        array: String,
    },
    RowPointerAsValue {
        array: String,
    },
    IrregularRowTable {
        array: String,
    },
    ConditionalRowTable {
        array: String,
    },
    WrittenRowTable {
        array: String,
    },
    AliasedSwapBuffer {
        array: String,
    },
    SwapWithoutTimeTiling,

    NonAffineAssumption,
    UnsatisfiableChecks,
    /// Counting stops at the first excess, so `count` is a lower bound.
    LimitExceeded {
        limit: Limit,
        count: usize,
    },
    ConstantTooLarge,
    LoopBoundTooLarge,
    Budget,

    SingleLoop,
    TriviallyVectorisable,
    NoTransformation,
    TooSmall,
}

/// An instruction to which a rejection can be attributed.
pub trait SourceLine {
    fn source_line(self) -> Option<u32>;
}

impl RejectReason {
    /// Attributes the rejection to the source line of `instruction`.
    pub fn caused_by(self, instruction: impl SourceLine) -> Error {
        Error::Rejected(self, instruction.source_line())
    }

    /// Whether the region is supported but gains nothing, so that no part of it need be tried.
    pub fn is_unprofitable(&self) -> bool {
        use RejectReason::*;
        matches!(self, SingleLoop | TriviallyVectorisable | NoTransformation | TooSmall)
    }

    /// The callee, array, opcode, type or limit by which statistics subdivide this reason.
    pub fn subject(&self) -> Option<&str> {
        use RejectReason::*;
        match self {
            UnknownCall { callee }
            | AmbiguousErrno { callee }
            | NonAffineLength { callee }
            | VectorLibrary { callee } => Some(callee),
            ConflictingErrno { second_callee, .. } => Some(second_callee),
            UnsupportedIntrinsic { name } | UnsupportedType { name } => Some(name),
            UnsupportedInstruction { opcode } => Some(opcode),
            IndirectSubscript { array }
            | NonAffineSubscript { array }
            | NotDelinearisable { array }
            | RowPointerAsValue { array }
            | IrregularRowTable { array }
            | ConditionalRowTable { array }
            | WrittenRowTable { array }
            | AliasedSwapBuffer { array } => Some(array),
            SymbolDefined(name) => Some(name),
            LimitExceeded { limit, .. } => Some(limit.subject),
            _ => None,
        }
    }
}

impl Limit {
    /// Rejects a `count` above the maximum.
    pub fn check_count(self, count: usize) -> std::result::Result<(), RejectReason> {
        if count > self.maximum {
            return Err(RejectReason::LimitExceeded { limit: self, count });
        }
        Ok(())
    }
}

impl Error {
    pub fn is_unprofitable(&self) -> bool {
        matches!(self, Error::Rejected(reason, _) if reason.is_unprofitable())
    }
}

impl From<RejectReason> for Error {
    fn from(reason: RejectReason) -> Self {
        Error::Rejected(reason, None)
    }
}

impl From<LibISLError> for Error {
    fn from(error: LibISLError) -> Self {
        Error::Isl(error.to_string())
    }
}

impl fmt::Display for RejectReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use RejectReason::*;
        const ERRNO_ORDER: &str = "the order of its writes to errno matters";
        const ERRNO_ADVICE: &str = "try -fno-math-errno";
        const NO_GAIN: &str = "no transformation would make it faster";
        let text: &str = match self {
            UnsupportedTarget => "the target is not supported",
            PointerWidth { bits } => {
                &format!("the target has {bits}-bit pointers, not 64-bit ones")
            }
            DisabledByHint { hint } => return write!(f, "a loop has the hint {hint}"),
            Freestanding => {
                "it needs scratch memory or threads, which -ffreestanding and -fno-builtin forbid"
            }
            SymbolDefined(name) => {
                &format!("it needs the library's `{name}`, but the program defines that name")
            }

            VolatileAccess => "it has a volatile access",
            AtomicOperation => "it has an atomic operation",
            StrictFloat => "it uses strict floating point",
            UnknownCall { callee } => {
                &format!("it calls `{callee}`, whose effects are unknown; let it be inlined")
            }
            IndirectCall => "it calls through a function pointer",
            InlineAssembly => "it has inline assembly",
            UnsupportedIntrinsic { name } => &format!("the intrinsic `{name}` is not modelled"),
            UnsupportedInstruction { opcode } => {
                &format!("the instruction `{opcode}` is not modelled")
            }
            UnsupportedType { name } => &format!("the type `{name}` is not modelled"),
            AmbiguousErrno { callee } => {
                &format!("{ERRNO_ORDER}: `{callee}` can set two values; {ERRNO_ADVICE}")
            }
            ConflictingErrno { first_callee, second_callee } => &format!(
                "{ERRNO_ORDER}: `{first_callee}` and `{second_callee}` set different values; \
                 {ERRNO_ADVICE}"
            ),
            ErrnoAccess => &format!("{ERRNO_ORDER}: it also accesses errno; {ERRNO_ADVICE}"),
            SpeculatedLogarithm => {
                "LLVM's later passes decide whether its guarded logarithm sets errno"
            }
            VariableMemset => "the value of a memset is not a constant",
            UnknownContraction => {
                "LLVM's later passes decide which of its multiply-adds are fused; \
                 try -ffp-contract=off"
            }
            UnfusedReduction => {
                "LLVM's vectoriser fuses only some terms of its dot product; try -ffp-contract=off"
            }
            VectorLibrary { callee } => &format!(
                "LLVM's vectoriser decides which of its calls go to the vector library, which has \
                 `{callee}`; try without -fveclib"
            ),

            IrreducibleControlFlow => "its control flow is irreducible",
            NoSingleExitRegion => "no region with one entry and one exit contains it",
            NonAdjacentNests => "its region would not be a sequence of adjacent nests",
            NoUniqueLatch => "a loop has no unique latch",
            EarlyExit => "a loop has an early exit",
            NonAffineFailureCheck => "a branch to a call that does not return is not affine",
            DataDependentBound => "a loop bound is not affine: it depends on a load in the nest",
            NonAffineBound => {
                "a loop bound is not affine in the induction variables and invariant values"
            }
            UncountableLoop => "the exit condition of a loop gives no trip count",
            NonAffineLength { callee } => &format!("the length of a `{callee}` is not affine"),

            IndirectSubscript { array } => &format!("a subscript of {array} is indirect"),
            NonAffineSubscript { array } => &format!("a subscript of {array} is not affine"),
            NotDelinearisable { array } => {
                &format!("the accesses to {array} have no affine delinearisation")
            }
            RowPointerAsValue { array } => &format!("a row pointer of {array} is used as a value"),
            IrregularRowTable { array } => {
                &format!("the row pointers of {array} are not read with one constant stride")
            }
            ConditionalRowTable { array } => {
                &format!("the row pointers of {array} are not safe to load before the nest")
            }
            WrittenRowTable { array } => &format!("it writes the row pointers of {array}"),
            AliasedSwapBuffer { array } => {
                &format!("the swapped buffer in {array} is also accessed through another pointer")
            }
            SwapWithoutTimeTiling => {
                "it swaps buffers, but is not a stencil that can be time-tiled"
            }

            NonAffineAssumption => "an assumption about its indices has no affine run-time check",
            UnsatisfiableChecks => "its run-time checks can never pass",
            LimitExceeded { limit: Limit { subject, maximum }, count } => {
                &format!("it is past the limit on {subject}: at least {count}, limit {maximum}")
            }
            ConstantTooLarge => "it is past the limit on the size of constants",
            LoopBoundTooLarge => "it is past the limit on the size of generated loop bounds",
            Budget => "the compile budget is spent; the option `budget` raises it",

            SingleLoop => &format!("{NO_GAIN}: it is a single loop"),
            TriviallyVectorisable => &format!("{NO_GAIN}: LLVM can vectorise its inner loop"),
            NoTransformation => &format!("{NO_GAIN}: none applies to its accesses and dependences"),
            TooSmall => &format!("{NO_GAIN}: its trip counts are too small"),
        };
        f.write_str(text)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rejected(reason, _) => reason.fmt(f),
            Self::Isl(message) | Self::Bug(message) => write!(f, "internal error: {message}"),
        }
    }
}
