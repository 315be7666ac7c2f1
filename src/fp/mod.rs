//! What the baseline computes in floating point: which multiply-adds it fuses, and which
//! comparisons may raise the invalid flag. Nothing here depends on tuning.

mod partial;
mod patterns;
mod preview;
mod vector_iterations;

pub use partial::{PartialFusion, PartialFusions};
pub use preview::check_contraction;
pub use vector_iterations::VectorIterations;

use crate::llvm::{Block, Flag, Function, Opcode, Pipeline, Value};
use crate::platform::Architecture;
use tessera_model::scop::FloatPredicate;

#[derive(Clone, Copy)]
pub struct FpSemantics {
    architecture: Architecture,
    pipeline: Pipeline,
    pub has_fma: bool,
    /// The back end also fuses a product that has several users.
    fuses_shared_products: bool,
    /// Sanitizer checks may split the function's basic blocks.
    is_instrumented: bool,
    /// The back end may fuse a product and a sum of the generated code, which carry no flags.
    pub needs_fusion_barriers: bool,
}

impl FpSemantics {
    /// `features` are LLVM's names for all subtarget features of `function`.
    pub fn new(
        function: Function,
        architecture: Architecture,
        features: &[&str],
        pipeline: Pipeline,
    ) -> FpSemantics {
        let has_feature = |name| features.contains(&name);
        let has_fma =
            architecture != Architecture::X86 || has_feature("fma") || has_feature("fma4");
        let mut instructions = function.blocks().into_iter().flat_map(Block::instructions);
        FpSemantics {
            architecture,
            pipeline,
            has_fma,
            fuses_shared_products: match architecture {
                Architecture::X86 => false,
                Architecture::AArch64 => has_feature("aggressive-fma"),
                _ => true,
            },
            is_instrumented: function.is_sanitized(),
            needs_fusion_barriers: has_fma
                && (pipeline.fuses_without_flags
                    || !pipeline.is_final && instructions.any(|i| i.has_flag(Flag::Contract))),
        }
    }

    /// Whether the baseline may raise the invalid flag if an operand of `compare` is a quiet NaN.
    /// x86 lowers a selection between the operands to a minimum or maximum, which raises it.
    pub fn may_signal(&self, compare: Value) -> bool {
        let selects_operand = |user: &Value| {
            let sides = compare.operands();
            user.has_opcode(Opcode::Select) && {
                let arms = &user.operands()[1..];
                *arms == sides || arms.iter().rev().eq(&sides)
            }
        };
        let is_strict_order =
            matches!(compare.float_predicate(), Some(FloatPredicate::Olt | FloatPredicate::Ogt));
        compare.has_fast_math_flag(llvm_sys::LLVMFastMathNoNaNs)
            || self.architecture == Architecture::X86
                && is_strict_order
                && compare.users().iter().any(selects_operand)
    }
}
