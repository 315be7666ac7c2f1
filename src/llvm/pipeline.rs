//! The options of LLVM's optimisation pipeline, and its remaining stages, to be run on a clone of a
//! function.

use super::shim::*;
use super::{AnalysisManager, Function, Value};
use llvm_sys::core::{LLVMContextSetDiscardValueNames, LLVMContextShouldDiscardValueNames};

/// The options of the passes that run after this one.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct Pipeline {
    /// 2 for `-O2`, and 3 for `-O3`.
    pub speed_level: u32,
    /// The pass runs in a default pipeline that ends in code generation. If false, the pass runs on
    /// its own or before link-time optimisation, and the later passes may have other options.
    pub is_final: bool,
    /// `-ffp-contract=fast`: the back end ignores the `contract` flag of each instruction.
    pub fuses_without_flags: bool,
    has_target_machine: bool,
    vectorises_loops: bool,
    interleaves_loops: bool,
    runs_slp_vectoriser: bool,
    unrolls_loops: bool,
}

#[derive(Clone, Copy)]
pub enum Stage {
    /// From this pass up to and including the loop vectoriser.
    LoopVectoriser,
    /// From after the loop vectoriser to the end of the optimisation pipeline.
    RestOfOptimiser,
    /// The back end's IR passes that split blocks or replace arithmetic.
    BackEnd,
}

impl Pipeline {
    /// The function passes of LLVM 22's `buildModuleOptimizationPipeline` that `stage` covers.
    fn format_stage(self, stage: Stage, is_aarch64: bool) -> String {
        const COMBINE: &str = "instcombine<no-verify-fixpoint>";
        let prefix = |is_on: bool| if is_on { "no-" } else { "" };
        let vectorise = format!(
            "loop-vectorize<{}interleave-forced-only;{}vectorize-forced-only>",
            prefix(self.interleaves_loops),
            prefix(self.vectorises_loops)
        );
        let unroll = format!("loop-unroll<O{}>", self.speed_level);
        let passes: &[(bool, &str)] = match stage {
            Stage::LoopVectoriser => &[
                (true, "drop-unnecessary-assumes,float2int,lower-constant-intrinsics"),
                (true, "loop(loop-rotate,loop-deletion),loop-distribute"),
                (true, &vectorise),
            ],
            Stage::RestOfOptimiser => &[
                (true, "infer-alignment,loop-load-elim"),
                (true, COMBINE),
                (
                    true,
                    "simplifycfg<forward-switch-cond;no-keep-loops;hoist-common-insts;sink-common-insts>",
                ),
                (self.runs_slp_vectoriser, "slp-vectorizer"),
                (true, "vector-combine"),
                (true, COMBINE),
                (self.unrolls_loops, &unroll),
                (true, "sroa<preserve-cfg>"),
                (true, COMBINE),
                (true, "loop-mssa(licm<allowspeculation>),loop-sink,instsimplify,div-rem-pairs"),
                (
                    true,
                    "simplifycfg<hoist-loads-stores-with-cond-faulting;speculate-unpredictables>",
                ),
            ],
            Stage::BackEnd => &[
                (true, "partially-inline-libcalls"),
                (is_aarch64 && self.speed_level == 3, "select-optimize"),
                (is_aarch64, "complex-deinterleaving"),
                (self.has_target_machine, "codegenprepare"),
            ],
        };
        passes.iter().filter(|pass| pass.0).map(|pass| pass.1).collect::<Vec<_>>().join(",")
    }
}

impl AnalysisManager {
    pub fn pipeline(self) -> Pipeline {
        unsafe { *tessera_pipeline(self.0) }
    }

    /// Calls `inspect` with a temporary clone of `function`, whose blocks and instructions are in
    /// the same order. The context does not discard value names during the call.
    pub fn with_clone<T>(self, function: Function, inspect: impl FnOnce(Function) -> T) -> T {
        /// Erases the clone, also if `inspect` panics.
        struct Cleanup(AnalysisManager, Function, i32);
        impl Drop for Cleanup {
            fn drop(&mut self) {
                unsafe { LLVMContextSetDiscardValueNames(self.1.module().context(), self.2) };
                self.0.erase_function(self.1);
            }
        }
        let context = function.module().context();
        let discards_names = unsafe { LLVMContextShouldDiscardValueNames(context) };
        let clone = Function(unsafe { tessera_clone_function(function.0) });
        let _cleanup = Cleanup(self, clone, discards_names);
        unsafe { LLVMContextSetDiscardValueNames(context, 0) };
        inspect(clone)
    }

    /// Runs the passes of `stage` on `function`, without remarks or warnings.
    pub fn run_stage(self, function: Function, stage: Stage) {
        let (pipeline, triple) = (self.pipeline(), function.module().triple());
        let is_aarch64 = pipeline.has_target_machine
            && ["aarch64", "arm64"].iter().any(|name| triple.starts_with(name));
        self.run_passes(function, &pipeline.format_stage(stage, is_aarch64));
    }

    /// Returns an id for the integer or pointer `value` in `function`. Values with the same
    /// ScalarEvolution expression have the same id.
    pub fn identify_evolution(self, function: Function, value: Value) -> usize {
        unsafe { tessera_scalar_evolution(self.0, function.0, value.0, false) }
    }

    /// Whether ScalarEvolution derives `a` and `b` from different base pointers.
    pub fn has_distinct_bases(self, function: Function, a: Value, b: Value) -> bool {
        let [a, b] =
            [a, b].map(|v| unsafe { tessera_scalar_evolution(self.0, function.0, v.0, true) });
        a != b
    }
}
