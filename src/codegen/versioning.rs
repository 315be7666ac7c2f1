//! Loop versioning: outlines the optimised version, and puts the run-time checks in front of the
//! original loops.

use super::CodegenInput;
use super::attributes::{drop_stale_attributes, inherit_attributes};
use super::guard::GuardBuilder;
use super::ir::{CapturedContext, CapturedValue, EmitScope, IrGenerator};
use super::loops::emit_node;
use super::worksharing::emit_team_body;
use crate::frontend::{BlockId, Cfg, Region};
use crate::llvm::{AnalysisManager, Block, Builder, Function, Value};
use crate::platform::{Architecture, System};
use itertools::Itertools;
use std::ffi::CStr;
use tessera_model::scop::{BinaryOp, Type};

/// The loop property that marks an original version, which the pass visits again under link-time
/// optimisation.
pub const FALLBACK: &CStr = c"tessera.fallback";

/// The alignment of the original loops in bytes. The run-time checks shift their addresses, and a
/// short loop that crosses a cache line runs much slower.
const LOOP_ALIGNMENT: u32 = 32;
const CLEAN_UP: &str = "sroa,early-cse,simplifycfg,loop-mssa(licm),instcombine<no-verify-fixpoint>";
const VECTORISE_HINTED_LOOPS: &str =
    "loop-vectorize<no-interleave-forced-only;vectorize-forced-only>";

/// The outlined function and the run-time checks, which the user's code does not yet reach.
pub struct DetachedCode {
    outlined: Function,
    destructor: Option<Function>,
    /// The first block of the checks.
    entry: Block,
    /// The unterminated blocks in which the checks fail, and in which the outlined function has
    /// run.
    failure: Block,
    success: Block,
    /// The value of each of the region's outputs in `success`.
    outputs: Vec<Value>,
}

fn find_anchor(cfg: &Cfg, region: &Region) -> Value {
    cfg.header_block(region.outermost_loops(cfg)[0]).terminator()
}

/// Generates the code for `region`. It only adds IR to the module, so a `Checkpoint` can undo it.
pub fn generate_code(input: &CodegenInput, cfg: &Cfg, region: &Region) -> DetachedCode {
    let anchor = find_anchor(cfg, region);
    let funclet_pad = anchor.block().and_then(Block::find_funclet_pad);
    let (outlined, captured) = outline_loops(input, cfg.function, anchor);
    let [entry, failure] =
        ["tessera.guard", "tessera.fallback"].map(|name| cfg.function.add_block(name));
    let mut guard = GuardBuilder::new(entry, failure, input);
    guard.ir.builder.funclet_pad = funclet_pad;
    guard.ir.builder.set_debug_location(anchor);
    let (outputs, destructor) = guard.emit_guarded_call(outlined, &captured);
    DetachedCode {
        outlined,
        destructor,
        entry,
        failure,
        success: guard.ir.builder.block(),
        outputs,
    }
}

/// Puts the run-time checks of `code` in front of the original loops.
pub fn version_region(
    input: &CodegenInput,
    code: DetachedCode,
    cfg: &Cfg,
    region: &Region,
    analyses: AnalysisManager,
) {
    let block = |id: BlockId| cfg.nodes[id].block;
    for id in region.outermost_loops(cfg) {
        analyses.set_loop_property(cfg.header_block(id), FALLBACK, 1);
    }
    // The back end cannot compute the unwind information of aligned code for Windows on ARM64.
    let can_align = (input.platform.architecture, input.platform.system)
        != (Architecture::AArch64, System::Windows);
    for id in region.loops(cfg).filter(|&id| can_align && cfg.nest_height(id) == 1) {
        analyses.set_loop_property(cfg.header_block(id), c"llvm.loop.align", LOOP_ALIGNMENT);
    }

    let before = block(region.before);
    let start = if region.contains(region.before) {
        before
    } else {
        before.split_edge(block(region.blocks[0]))
    };
    let facts = list_branch_facts(cfg, region.blocks[0]);
    let exit_had_one_predecessor = cfg.nodes[region.exit].predecessors.len() == 1;
    let original = start.split_terminator();
    start.terminator().erase_from_block();
    let (end, exit, values) = (code.success, block(region.exit), code.outputs);
    assume_facts(&Builder::at_end(code.failure), &facts);
    if exit_had_one_predecessor {
        assume_facts(&Builder::before(exit.terminator()), &facts);
    }
    for (from, to) in [(start, code.entry), (code.failure, original), (end, exit)] {
        Builder::at_end(from).build_br(to);
    }

    let outputs = input.bindings.outputs.iter().map(|output| output.0).zip(values);
    let (phis, escaping): (Vec<_>, Vec<_>) =
        outputs.partition(|(user, _)| user.block() == Some(exit));
    for (phi, value) in phis {
        phi.add_incoming(value, end);
    }
    for (instruction, value) in escaping {
        instruction.add_definition(end, value);
    }
    for object in &input.bindings.stack_objects {
        let is_marker =
            |user: &Value| user.intrinsic_name().is_some_and(|name| name.starts_with("lifetime"));
        object.users().into_iter().filter(is_marker).for_each(Value::erase_from_block);
    }
    code.destructor.into_iter().for_each(Function::register_destructor);
    drop_stale_attributes(cfg.function, analyses);
    analyses.invalidate_analyses(cfg.function);
    analyses.run_passes(code.outlined, CLEAN_UP);
    apply_vectorisation_hints(code.outlined, analyses);
}

/// Returns the condition and the outcome of each branch on the chain of unique predecessors that
/// leads to `block`. ScalarEvolution bounds trip counts by those, and stops at the first merge
/// point.
fn list_branch_facts(cfg: &Cfg, mut block: BlockId) -> Vec<(Value, bool)> {
    let mut facts = Vec::new();
    // A back edge does not count, because the chain continues from a loop to its preheader.
    while let Ok(&predecessor) =
        cfg.nodes[block].predecessors.iter().filter(|&&from| from < block).exactly_one()
    {
        let node = &cfg.nodes[predecessor];
        let is_entry_test =
            node.loops.len() <= cfg.nodes[block].loops.len() && node.successors.iter().all_unique();
        let condition = node.block.condition().filter(|_| is_entry_test);
        facts.extend(condition.map(|condition| (condition, node.successors[0] == block)));
        block = predecessor;
    }
    facts
}

/// Versioning adds merge points before and after the original loops. Restating `facts` there makes
/// LLVM vectorise the loops that follow as it does in the baseline.
fn assume_facts(builder: &Builder, facts: &[(Value, bool)]) {
    for &(condition, outcome) in facts {
        let holds = if outcome {
            condition
        } else {
            builder.build_binary(BinaryOp::Xor, condition, builder.const_int(1, 1))
        };
        builder.call_intrinsic("assume", builder.void(), &[holds]);
    }
}

/// Runs the vectoriser on the hinted loops of `outlined` without diagnostics, and marks them as
/// vectorised. LLVM warns about a requested vectorisation that fails, and a generated loop may fail
/// where the original did not.
fn apply_vectorisation_hints(outlined: Function, analyses: AnalysisManager) {
    let list_hinted_loops = || {
        let headers =
            outlined.blocks().into_iter().filter(|&b| analyses.loop_headers(b).next() == Some(b));
        headers
            .filter(|&header| analyses.read_loop_hints(header).permits_reordering())
            .collect::<Vec<_>>()
    };
    if !list_hinted_loops().is_empty() {
        analyses.run_passes(outlined, VECTORISE_HINTED_LOOPS);
        for header in list_hinted_loops() {
            analyses.set_loop_property(header, c"llvm.loop.isvectorized", 1);
        }
    }
}

/// Returns the outlined function, and the values in its captured context.
fn outline_loops(
    input: &CodegenInput,
    parent: Function,
    anchor: Value,
) -> (Function, Vec<CapturedValue>) {
    let types = Builder::at_end(parent.blocks()[0]);
    let name = format!("{}.tessera", parent.value().name());
    let function = parent
        .module()
        .add_function(&name, types.void().function_type(&[types.convert_type(Type::Pointer)]));
    inherit_attributes(function, parent);
    function.inherit_subprogram(parent);
    function.add_string_attribute(
        "min-legal-vector-width",
        &(8 * input.target_info.vector_bytes).to_string(),
    );
    if input.is_thread_sanitized {
        function.add_string_attribute("prefer-vector-width", "128");
    }

    let [entry, start] = ["entry", "start"].map(|name| function.add_block(name));
    let context = CapturedContext { pointer: function.params()[0], entry, captured: Vec::new() };
    let mut ir = IrGenerator::new(start, EmitScope::Outlined(context), input);
    ir.builder.set_debug_location(anchor);
    ir.allocate_stack_buffers();
    if input.scheduled.work_estimate.is_some() {
        emit_team_body(&mut ir, input.ast);
    } else {
        ir.with_program_errno(|e| emit_node(e, input.ast));
    }
    ir.builder.build_ret_void();
    Builder::at_end(entry).build_br(start);
    let EmitScope::Outlined(CapturedContext { captured, .. }) = ir.scope else { unreachable!() };
    (function, captured)
}
