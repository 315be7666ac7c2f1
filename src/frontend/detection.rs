//! Rejects a region with an unsupported instruction, before any analysis is spent on it.

use super::diagnostics::{explain_unsupported_instruction, explain_unsupported_type};
use super::operations::{
    ErrnoClass, find_errno_class, is_bulk_operation, is_hint, match_complex_call, match_operation,
    written_pointer,
};
use super::{Cfg, Region};
use crate::llvm::{AnalysisManager, Flag, Opcode, Value};
use crate::platform::Platform;
use tessera_model::error::{self, RejectReason};
use tessera_model::limits;
use tessera_model::scop::{Hazard, Op};

/// Checks the attributes, hints, instructions and size of `region`, in one pass over its blocks.
pub fn check_region_supported(
    cfg: &Cfg,
    region: &Region,
    analyses: AnalysisManager,
) -> error::Result<()> {
    if cfg.function.has_attribute("strictfp") {
        return Err(RejectReason::StrictFloat.into());
    }
    // LLVM warns if it cannot unroll a loop fully, and after the run-time checks it may know less
    // about the trip count of any later loop.
    let later_blocks = cfg.nodes.iter().skip(region.blocks[0].into());
    let later_headers =
        later_blocks.filter_map(|node| node.loops.last()).map(|&id| cfg.header_block(id));
    let hinted_loops = [
        ("llvm.loop.disable_nonforced", region.loops(cfg).map(|id| cfg.header_block(id)).collect()),
        ("llvm.loop.unroll.full", later_headers.collect::<Vec<_>>()),
    ];
    for (hint, headers) in hinted_loops {
        if let Some(header) = headers.iter().find(|&&h| analyses.loop_property(h, hint).is_some()) {
            return Err(RejectReason::DisabledByHint { hint }.caused_by(header.terminator()));
        }
    }
    let mut first_errno_callee = None;
    let mut instruction_count = 0;
    for &id in &region.blocks {
        let (block, depth) = (cfg.nodes[id].block, cfg.nodes[id].loops.len() - region.outer_depth);
        let terminator = block.terminator();
        limits::LOOP_DEPTH.check_count(depth).map_err(|reason| reason.caused_by(terminator))?;
        let is_inside = |&instruction: &Value| id != region.before || instruction == terminator;
        for instruction in block.instructions().filter(is_inside) {
            instruction_count += 1;
            if is_speculated_logarithm(cfg, instruction) {
                return Err(RejectReason::SpeculatedLogarithm.caused_by(instruction));
            }
            check_instruction(instruction, analyses)
                .map_err(|reason| reason.caused_by(instruction))?;
            if let Some(Op::Call { name, sets_errno: true }) =
                match_operation(instruction, analyses)
            {
                let first_callee = first_errno_callee.get_or_insert_with(|| name.clone());
                check_errno_value(first_callee, name)
                    .map_err(|reason| reason.caused_by(instruction))?;
            }
        }
    }
    Ok(limits::INSTRUCTIONS.check_count(instruction_count)?)
}

fn check_instruction(instruction: Value, analyses: AnalysisManager) -> Result<(), RejectReason> {
    let operands = instruction.operands();
    let is_bulk = is_bulk_operation(instruction);
    if instruction.has_flag(Flag::Volatile) || is_bulk && operands[3].as_int() != Some(0) {
        return Err(RejectReason::VolatileAccess);
    }
    if instruction.has_flag(Flag::Atomic) {
        return Err(RejectReason::AtomicOperation);
    }
    let operation = match_operation(instruction, analyses);
    let is_complex =
        match_complex_call(instruction).is_some() || matches!(operation, Some(Op::Complex { .. }));
    if instruction.is_branch() || is_hint(instruction) || is_complex {
        return Ok(());
    }
    let is_structural = matches!(
        instruction.opcode(),
        Some(Opcode::Load | Opcode::Store | Opcode::Phi | Opcode::Freeze | Opcode::GetElementPtr)
    );
    if !is_structural && !is_bulk && operation.is_none() {
        return Err(explain_unsupported_instruction(instruction));
    }
    if operation.is_some_and(|op| op.hazard() >= Hazard::LowersToLibm)
        && let Some((block, callee)) = instruction.block().zip(instruction.callee())
        && analyses.has_vector_variant(block.function(), callee)
    {
        return Err(RejectReason::VectorLibrary { callee: callee.value().name() });
    }
    let result = written_pointer(instruction).is_none().then_some(instruction);
    match operands.into_iter().chain(result).find(|value| value.ty().is_none()) {
        Some(value) => Err(explain_unsupported_type(value)),
        None => Ok(()),
    }
}

/// Whether LLVM may have moved the call `instruction` out of the test that keeps its operand in the
/// domain. It becomes a libm call again, so the baseline's `errno` depends on whether later passes
/// move it back. Fortran programs have no `errno`.
fn is_speculated_logarithm(cfg: &Cfg, instruction: Value) -> bool {
    if !matches!(instruction.intrinsic_name(), Some("log" | "log2" | "log10"))
        || Platform::from_module(cfg.function.module()).is_some_and(|platform| platform.is_flang)
    {
        return false;
    }
    let block_id = |value: Value| cfg.block_id(value.block()?);
    let is_late_domain_test = |user: Value| {
        user.has_opcode(Opcode::FCmp)
            && user.operand(1).as_bits().is_some()
            && block_id(user) >= block_id(instruction)
    };
    let operand = instruction.operand(0);
    let keeps_known_sign =
        operand.is_binary() || operand.cast_op().is_some() || operand.callee().is_some();
    let sources = if keeps_known_sign { operand.operands() } else { Vec::new() };
    let tested_values = sources.into_iter().chain([operand]).filter(|v| v.as_bits().is_none());
    tested_values.flat_map(Value::users).any(is_late_domain_test)
}

/// Checks that `callee` can write only one value to `errno`, the same as `first_callee`, so that
/// the final value does not depend on the order of the calls.
fn check_errno_value(first_callee: &str, callee: String) -> Result<(), RejectReason> {
    let class = find_errno_class(&callee);
    if class == Some(ErrnoClass::DomainOrRange) {
        Err(RejectReason::AmbiguousErrno { callee })
    } else if class != find_errno_class(first_callee) {
        let first_callee = first_callee.into();
        Err(RejectReason::ConflictingErrno { first_callee, second_callee: callee })
    } else {
        Ok(())
    }
}
