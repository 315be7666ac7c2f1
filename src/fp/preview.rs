//! Checks that every copy of a multiply-add in the baseline is contracted as the region's IR
//! suggests. The vectorisers and the unroller can change the outcome for some iterations only, so
//! the rest of LLVM's pipeline runs on a clone of the function, and the patterns are matched again.
//!
//! Each product and sum of the clone carries its expected outcome in two fast-math flags that have
//! no effect on it. LLVM copies those flags to each copy of an instruction, and intersects them
//! when it merges instructions.

use super::FpSemantics;
use super::partial::{PartialFusionSearch, PartialFusions, is_reduction};
use super::patterns::{Outcome, is_product, is_sum};
use crate::llvm::{AnalysisManager, Block, Function, Opcode, Stage, Value};
use crate::platform::Architecture;
use itertools::Itertools;
use llvm_sys::{LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};
use std::collections::{HashMap, HashSet};
use tessera_model::error::{RejectReason, Result};
use tessera_model::scop::Type;

const MAY_BE_FUSED: u32 = LLVMFastMathAllowReciprocal;
pub const MAY_BE_UNFUSED: u32 = LLVMFastMathApproxFunc;
pub const ANY_OUTCOME: u32 = MAY_BE_FUSED | MAY_BE_UNFUSED;

pub fn is_multiply_add(value: Value) -> bool {
    value.intrinsic_name() == Some("fmuladd")
}

fn is_tracked(value: Value) -> bool {
    is_sum(value) || is_product(value) || is_multiply_add(value)
}

/// Returns the multiply-adds in `region` that the baseline fuses in some iterations only. Rejects
/// the region if the outcome of any other multiply-add is not the same in all iterations, or
/// unknown. `charge_preview` is called before LLVM's passes run.
pub fn check_contraction(
    semantics: &FpSemantics,
    analyses: AnalysisManager,
    region: &[Block],
    charge_preview: impl FnOnce() -> Result<()>,
) -> Result<PartialFusions> {
    let is_exact = |&value: &Value| is_tracked(value) && !may_be_reordered(value, analyses);
    let exact = region.iter().flat_map(|block| block.instructions()).filter(is_exact).collect_vec();
    if let Some(&sum) = exact.iter().find(|&&sum| semantics.classify_sum(sum) == Outcome::Unknown) {
        return Err(RejectReason::UnknownContraction.caused_by(sum));
    }
    let has_pair = exact.iter().any(|&value| semantics.is_fusable_product(value))
        && exact.iter().any(|&value| is_sum(value) && semantics.is_contractible(value));
    let may_unfuse = |&value: &Value| {
        is_multiply_add(value)
            && (semantics.architecture != Architecture::X86 && is_reduction(value)
                || value.operands()[..2].iter().all(|&factor| may_fold_to_constant(factor)))
    };
    if !semantics.has_fma || !has_pair && !exact.iter().any(may_unfuse) {
        return Ok(PartialFusions::new());
    }
    charge_preview()?;
    let function = region[0].function();
    analyses.with_clone(function, |clone| {
        prepare_clone(semantics, analyses, (function, clone), region, &exact);
        let mut search = PartialFusionSearch::new(semantics, analyses, (function, clone), &exact);
        analyses.run_stage(clone, Stage::LoopVectoriser);
        search.inspect_vector_loops()?;
        analyses.run_stage(clone, Stage::RestOfOptimiser);
        // The back end's passes rewrite addresses, which hides from ScalarEvolution that two are
        // equal.
        if clone
            .blocks()
            .into_iter()
            .any(|block| may_merge_fused_products(semantics, analyses, block))
        {
            return Err(RejectReason::UnknownContraction.into());
        }
        analyses.run_stage(clone, Stage::BackEnd);
        search.inspect_scalar_loops();
        let is_as_expected = |block| has_expected_outcomes(semantics, analyses, block);
        let is_exact = clone.blocks().into_iter().all(is_as_expected);
        is_exact.then_some(search.found).ok_or(RejectReason::UnknownContraction.into())
    })
}

/// Whether a fast-math flag or a loop hint allows the rounding of `value` to change.
fn may_be_reordered(value: Value, analyses: AnalysisManager) -> bool {
    let has_hint = |header| analyses.read_loop_hints(header).permits_reordering();
    value.has_fast_math_flag(LLVMFastMathAllowReassoc)
        || value.block().and_then(|block| analyses.loop_headers(block).next()).is_some_and(has_hint)
}

/// Whether `value` depends only on constants and induction variables. After full unrolling, LLVM
/// rounds a product of two such values on its own.
fn may_fold_to_constant(value: Value) -> bool {
    let (mut worklist, mut visited) = (vec![value], HashSet::from([value]));
    while let Some(value) = worklist.pop() {
        if value.block().is_none() && !value.is_immutable_constant() {
            return false;
        }
        let operands = value.operands().into_iter().filter(|_| value.block().is_some());
        worklist.extend(operands.filter(|&operand| visited.insert(operand)));
    }
    true
}

/// The products and sums of `block` that the back end fuses.
fn find_fused(semantics: &FpSemantics, block: Block) -> HashSet<Value> {
    let members = |value: Value| match semantics.find_fused_operand(value) {
        Some(index) => vec![value, value.operand(index)],
        None => Vec::from_iter(is_multiply_add(value).then_some(value)),
    };
    block.instructions().flat_map(members).collect()
}

/// Tags the copies of `exact` with their expected outcomes, and all other instructions with both.
/// The loops outside `region` are not transformed, which saves compile time.
fn prepare_clone(
    semantics: &FpSemantics,
    analyses: AnalysisManager,
    (function, clone): (Function, Function),
    region: &[Block],
    exact: &[Value],
) {
    for (block, copy) in function.blocks().into_iter().zip(clone.blocks()) {
        let fused = find_fused(semantics, block);
        for (value, copy) in block.instructions().zip(copy.instructions()) {
            let tag = match (exact.contains(&value), fused.contains(&value)) {
                (false, _) => ANY_OUTCOME,
                (true, true) => MAY_BE_FUSED,
                (true, false) => MAY_BE_UNFUSED,
            };
            if is_tracked(value) {
                copy.replace_fast_math_flags(ANY_OUTCOME, tag);
            }
        }
        let headers = analyses.loop_headers(block).collect_vec();
        let encloses_region = || analyses.loop_headers(region[0]).contains(&block);
        if headers.first() == Some(&block) && !region.contains(&block) && !encloses_region() {
            analyses.set_loop_property(copy, c"llvm.loop.disable_nonforced", 1);
        }
    }
}

fn has_expected_outcomes(semantics: &FpSemantics, analyses: AnalysisManager, block: Block) -> bool {
    let fused = find_fused(semantics, block);
    let is_in_loop = analyses.loop_headers(block).next().is_some();
    let is_as_expected = |value: Value| {
        let allowed = match semantics.classify_sum(value) {
            Outcome::Unknown => ANY_OUTCOME,
            Outcome::Fused(index)
                if !is_in_loop && semantics.is_fused_late(value, value.operand(index)) =>
            {
                ANY_OUTCOME
            }
            _ if fused.contains(&value) => MAY_BE_FUSED,
            _ => MAY_BE_UNFUSED,
        };
        value.has_fast_math_flag(allowed)
    };
    // AArch64 matches vectorised complex products as a whole, and fuses them in another order.
    let is_complex_product =
        |value: Value| value.intrinsic_name().is_some_and(|n| n.contains("cmla"));
    block.instructions().filter(|&value| is_tracked(value)).all(is_as_expected)
        && !block.instructions().any(is_complex_product)
}

/// Whether a product of `block` that must be fused may gain a second user in instruction selection.
fn may_merge_fused_products(
    semantics: &FpSemantics,
    analyses: AnalysisManager,
    block: Block,
) -> bool {
    let mut fused = find_fused(semantics, block);
    fused.retain(|value| !value.has_fast_math_flag(ANY_OUTCOME));
    !fused.is_empty()
        && find_repeated_products(analyses, block).iter().any(|product| fused.contains(product))
}

/// What instruction selection compares when it merges equal instructions.
#[derive(PartialEq, Eq, Hash)]
enum Signature {
    Load {
        address: usize,
        ty: crate::llvm::Ty,
    },
    Operation(Opcode, Vec<Value>),
    /// The ScalarEvolution expression of an integer or a pointer.
    Evolution(usize),
}

/// The products of `block` that have the same value as another. Instruction selection may merge
/// them into one that has several users.
fn find_repeated_products(analyses: AnalysisManager, block: Block) -> Vec<Value> {
    let mut representatives = HashMap::<Signature, Value>::new();
    let mut replacements = HashMap::<Value, Value>::new();
    let mut repeated = Vec::new();
    for value in block.instructions() {
        let replace = |operand| replacements.get(&operand).copied().unwrap_or(operand);
        let operands = value.operands().into_iter().map(replace).collect_vec();
        let load = |pointer, loaded: Value| Signature::Load {
            address: analyses.identify_evolution(block.function(), pointer),
            ty: loaded.llvm_type(),
        };
        let signature = match value.opcode() {
            Some(Opcode::Store) => {
                representatives.insert(load(operands[1], operands[0]), operands[0]);
                continue;
            }
            Some(Opcode::Load) => load(operands[0], value),
            Some(opcode @ (Opcode::FMul | Opcode::FAdd)) => {
                Signature::Operation(opcode, operands.into_iter().sorted().collect())
            }
            Some(opcode)
                if value.is_binary()
                    || value.cast_op().is_some()
                    || matches!(opcode, Opcode::FNeg | Opcode::GetElementPtr) =>
            {
                Signature::Operation(opcode, operands)
            }
            _ => continue,
        };
        // ScalarEvolution does not model every operation, so either signature may find the match.
        let evolution = matches!(value.ty(), Some(Type::Int(_) | Type::Pointer))
            .then(|| Signature::Evolution(analyses.identify_evolution(block.function(), value)));
        let signatures = [Some(signature), evolution].into_iter().flatten().collect_vec();
        let known = signatures.iter().find_map(|signature| representatives.get(signature));
        let representative = known.copied().unwrap_or(value);
        for signature in signatures {
            representatives.entry(signature).or_insert(representative);
        }
        replacements.insert(value, representative);
        if representative != value && is_product(value) {
            repeated.extend([representative, value]);
        }
    }
    repeated
}
