//! Runs the phases of the optimiser on one region.

use super::panics::catch_panic;
use super::printers::print_region;
use super::statistics::Phase;
use super::{FunctionContext, Mode, remarks};
use crate::codegen::{CodegenInput, generate_code, list_imports, needs_system, version_region};
use crate::fp::{PartialFusions, check_contraction};
use crate::frontend::{Bindings, Cfg, FpModel, Region, build_scop};
use crate::llvm::{Block, Checkpoint, Value};
use isl_rs::Context;
use tessera_model::ast::{self, Node};
use tessera_model::canonicalise::canonicalise_scop;
use tessera_model::error::{RejectReason, Result};
use tessera_model::isl;
use tessera_model::limits::{
    INSTRUCTIONS_PER_EMULATED_LANE, OPERATIONS_PER_INSTRUCTION, POINTER_BITS, SANITIZER_COST_FACTOR,
};
use tessera_model::rewrite::RewrittenScop;
use tessera_model::schedule::{self, ScheduledScop};
use tessera_model::scop::Invariant;
use tessera_model::transforms::{apply_transforms, coalesce_reduction_loops};
use tessera_model::verify::{verify_micro_kernels, verify_plan};

#[derive(Clone)]
pub enum Outcome {
    /// `summary` lists the applied transformations, and `conditions` the run-time checks.
    Optimised {
        summary: String,
        conditions: String,
        has_gain: bool,
    },
    Printed(String),
}

fn is_forced(run: &FunctionContext) -> bool {
    run.mode != Mode::Optimise || run.policy.ignore_profitability || run.policy.identity
}

/// Whether optimising a nest that is `height` loops deep may be profitable.
pub fn may_gain(run: &FunctionContext, height: usize) -> bool {
    is_forced(run) || height >= 2
}

/// Returns an outcome for each nest of `region`, or a printer's text for the whole region.
pub fn process_region(run: &FunctionContext, cfg: &Cfg, region: &Region) -> Result<Vec<Outcome>> {
    let bits = 8 * cfg.function.module().pointer_bytes();
    if bits != POINTER_BITS {
        return Err(RejectReason::PointerWidth { bits }.into());
    }
    isl::with_budget(&run.budget, run.options.budget().div_ceil(2), |context| {
        if run.mode != Mode::Optimise {
            return catch_panic(|| print_region(run, cfg, region, context))
                .map(|text| vec![Outcome::Printed(text)]);
        }
        let (scheduled, bindings, ast, is_previewed) =
            catch_panic(|| prepare_region(run, cfg, region, context))?;
        let input = CodegenInput {
            scheduled: &scheduled,
            bindings: &bindings,
            target_info: &run.target.info,
            platform: run.target.platform,
            fp: &run.target.fp,
            ast: &ast,
            traces: run.options.trace,
            is_thread_sanitized: run.function.has_attribute("sanitize_thread"),
            is_realtime: run.target.is_realtime,
            imports_openmp_weakly: run.imports_openmp_weakly,
            hides_checks_from_fallback: is_previewed,
        };
        let checkpoint = Checkpoint::new(run.function);
        let code = catch_panic(|| {
            let code =
                run.statistics.time_phase(Phase::Codegen, || generate_code(&input, cfg, region));
            assert!(!run.options.inject_panic, "the option inject-panic is set");
            charge_instructions(run, context, checkpoint.list_new_instructions())?;
            Ok(code)
        });
        let code = code.inspect_err(|_| checkpoint.roll_back())?;
        run.statistics
            .time_phase(Phase::Codegen, || version_region(&input, code, cfg, region, run.analyses));
        let nests = region.outermost_loops(cfg).into_iter();
        Ok(nests.map(|nest| remarks::describe_nest(&scheduled, nest)).collect())
    })
}

/// Subtracts the estimated compile time of `instructions` from `run.budget`, or rejects the region
/// if the budget is insufficient.
fn charge_instructions(
    run: &FunctionContext,
    context: &Context,
    instructions: impl Iterator<Item = Value>,
) -> Result<()> {
    let factor = if run.function.is_sanitized() { SANITIZER_COST_FACTOR } else { 1 };
    let weights = instructions.map(|instruction| match instruction.find_masked_shape() {
        Some((lane_count, bytes)) if !run.target.info.has_masked_access(bytes) => {
            u64::from(lane_count) * INSTRUCTIONS_PER_EMULATED_LANE
        }
        _ => 1,
    });
    let cost = factor * OPERATIONS_PER_INSTRUCTION * weights.sum::<u64>();
    if cost + isl::count_operations(context) > run.budget.get() {
        return Err(RejectReason::Budget.into());
    }
    run.budget.update(|left| left - cost);
    Ok(())
}

/// Runs every phase before code generation, without modifying the IR. The returned flag is true if
/// the rounding of `region` depends on LLVM's later passes.
fn prepare_region(
    run: &FunctionContext,
    cfg: &Cfg,
    region: &Region,
    context: &Context,
) -> Result<(ScheduledScop, Bindings, Node, bool)> {
    // Most regions are unprofitable, so the expensive FMA contraction check follows scheduling.
    let mut result = schedule_region(run, cfg, region, context, &PartialFusions::new())?;
    let blocks =
        region.blocks.iter().filter(|&&n| region.contains_body(n)).map(|&n| cfg.nodes[n].block);
    let mut is_previewed = false;
    let fusions = run.statistics.time_phase(Phase::FpContraction, || {
        check_contraction(&run.target.fp, run.analyses, &blocks.collect::<Vec<_>>(), || {
            is_previewed = true;
            let instructions = run.function.blocks().into_iter().flat_map(Block::instructions);
            charge_instructions(run, context, instructions)
        })
    })?;
    if !fusions.is_empty() {
        result = schedule_region(run, cfg, region, context, &fusions)?;
    }
    let (model, scheduled, bindings) = result;
    if run.function.string_attribute("no-builtins").is_some() && needs_system(&scheduled) {
        return Err(RejectReason::Freestanding.into());
    }
    let module = run.function.module();
    if let Some(name) =
        list_imports(&scheduled, run.target.platform).find(|name| !module.can_import(name))
    {
        return Err(RejectReason::SymbolDefined(name).into());
    }
    run.statistics.time_phase(Phase::Verify, || verify_plan(&model, &scheduled))?;
    let ast = run.statistics.time_phase(Phase::BuildAst, || ast::generate_ast(&scheduled))?;
    run.statistics.time_phase(Phase::Verify, || verify_micro_kernels(&scheduled, &ast))?;
    Ok((scheduled, bindings, ast, is_previewed))
}

/// Builds and schedules the SCoP of `region`. Rejects it if the schedule cannot be profitable.
fn schedule_region(
    run: &FunctionContext,
    cfg: &Cfg,
    region: &Region,
    context: &Context,
    partial_fusions: &PartialFusions,
) -> Result<(RewrittenScop, ScheduledScop, Bindings)> {
    let (mut model, bindings) = build_model(run, cfg, region, context, partial_fusions)?;
    let scheduled =
        run.statistics.time_phase(Phase::Schedule, || schedule_scop(run, &mut model))?;
    // The nests inside a loop that swaps buffers are simpler on their own, unless time is tiled.
    if !scheduled.tree.is_time_tiled()
        && model.scop().invariants.iter().any(|input| matches!(input.1, Invariant::Table(_)))
    {
        return Err(RejectReason::SwapWithoutTimeTiling.into());
    }
    if scheduled.profitability_condition.as_constant() == Some(false) {
        let has_candidate = !scheduled.transforms.is_empty() || scheduled.work_estimate.is_some();
        let reason =
            if has_candidate { RejectReason::TooSmall } else { RejectReason::NoTransformation };
        return Err(reason.into());
    }
    Ok((model, scheduled, bindings))
}

pub fn build_model(
    run: &FunctionContext,
    cfg: &Cfg,
    region: &Region,
    context: &Context,
    partial_fusions: &PartialFusions,
) -> Result<(RewrittenScop, Bindings)> {
    let accepts_vectorisable = is_forced(run) || run.policy.threads;
    let fp = FpModel { semantics: &run.target.fp, partial_fusions };
    let (scop, bindings) = run.statistics.time_phase(Phase::BuildScop, || {
        build_scop(cfg, region, run.analyses, fp, accepts_vectorisable, context)
    })?;
    run.statistics.time_phase(Phase::Rewrite, || {
        let mut model = RewrittenScop::new(scop)?;
        canonicalise_scop(&mut model, run.policy.identity)?;
        if !run.policy.identity {
            apply_transforms(&mut model, run.policy.threads)?;
        }
        Ok((model, bindings))
    })
}

/// A coalesced reduction is slow outside a packed contraction, so `model` keeps the coalescing only
/// if every such statement is scheduled as one.
pub fn schedule_scop(run: &FunctionContext, model: &mut RewrittenScop) -> Result<ScheduledScop> {
    if !run.policy.identity
        && let Some((coalesced, changed)) = coalesce_reduction_loops(model)?
    {
        let scheduled = schedule::compute_schedule(coalesced.scop(), &run.target.info, run.policy)?;
        let is_contraction = |stmt| {
            scheduled
                .transforms
                .iter()
                .any(|applied| applied.stmt == stmt && applied.kind.is_contraction())
        };
        if changed.into_iter().all(is_contraction) {
            *model = coalesced;
            return Ok(scheduled);
        }
    }
    schedule::compute_schedule(model.scop(), &run.target.info, run.policy)
}
