//! Describes each function's target: its tuning parameters, its floating-point semantics, and the
//! restrictions on generated code.

use crate::fp::FpSemantics;
use crate::llvm::{AnalysisManager, Function, Module};
use crate::platform::{Architecture, Platform};
use std::collections::{HashMap, HashSet};
use tessera_model::scop::Type;
use tessera_model::target::{TargetInfo, VectorUnit};

/// A program that defines one of these functions replaces the allocator.
const ALLOCATOR_FUNCTIONS: &[&str] =
    &["malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "_Znwm", "_Znam"];

/// The functions that install a signal handler.
const SIGNAL_FUNCTIONS: &[&str] =
    &["signal", "sigaction", "__sysv_signal", "sysv_signal", "bsd_signal"];

pub struct Target {
    pub platform: Platform,
    /// If false, `platform` is a default, which serves the printers only.
    pub is_supported: bool,
    pub info: TargetInfo,
    pub fp: FpSemantics,
    /// The function runs under `[[clang::nonblocking]]`, and so must make no system call.
    pub is_realtime: bool,
    /// The function may call the OpenMP runtime, which blocks and allocates.
    pub allows_threads: bool,
}

/// The target information that the functions of one module share.
pub struct Targets {
    platform: Option<Platform>,
    /// Caches the expanded features of each CPU and feature list, because expansion is slow.
    features: HashMap<[String; 2], Vec<&'static str>>,
    realtime_functions: HashSet<Function>,
    /// The functions that may run inside the allocator or a signal handler.
    reentrant_functions: HashSet<Function>,
}

impl Targets {
    pub fn new(module: Module) -> Targets {
        let realtime =
            module.functions().into_iter().filter(|f| f.has_attribute("sanitize_realtime"));
        let allocators = ALLOCATOR_FUNCTIONS.iter().filter_map(|name| module.find_function(name));
        Targets {
            platform: Platform::from_module(module),
            features: HashMap::new(),
            realtime_functions: find_transitive_callees(realtime.collect()),
            reentrant_functions: find_transitive_callees(
                allocators.chain(list_signal_handlers(module)).collect(),
            ),
        }
    }

    pub fn describe_target(&mut self, function: Function, analyses: AnalysisManager) -> Target {
        let (module, setting) = (function.module(), |key| function.string_attribute(key));
        let platform = self.platform.unwrap_or(Platform::DEFAULT);
        let key = ["target-cpu", "target-features"].map(|key| setting(key).unwrap_or_default());
        let tuning = setting("tune-cpu").filter(|cpu| cpu != "generic").unwrap_or(key[0].clone());
        let features = self
            .features
            .entry(key)
            .or_insert_with_key(|[cpu, list]| module.expand_features(cpu, list));
        let is_soft_float = setting("use-soft-float").is_some_and(|value| value == "true")
            || matches!(platform.architecture, Architecture::RiscV | Architecture::LoongArch)
                && !features.contains(&"d");
        let is_realtime = self.realtime_functions.contains(&function);
        // The runtime would start a thread outside streaming mode, and without the ZA state.
        let uses_sme =
            function.list_string_attributes().iter().any(|key| key.starts_with("aarch64_"));
        Target {
            platform,
            is_supported: self.platform.is_some() && !is_soft_float,
            info: TargetInfo::new(&tuning, query_vector_unit(function, analyses, features)),
            fp: FpSemantics::new(function, platform.architecture, features, analyses.pipeline()),
            is_realtime,
            allows_threads: platform.supports_threads()
                && !(is_realtime || uses_sme || self.reentrant_functions.contains(&function)),
        }
    }
}

fn query_vector_unit(
    function: Function,
    analyses: AnalysisManager,
    features: &[&str],
) -> VectorUnit {
    let unit = analyses.query_vector_unit(function);
    if function.has_attribute("sanitize_thread") {
        // TSan instruments neither masked accesses nor those of more than 16 bytes.
        return VectorUnit { bytes: 1, has_masks: false, has_predicate_registers: false, ..unit };
    }
    // By default LLVM prefers 256 bits on Intel's AVX-512 cores, because sporadic wide instructions
    // lower the clock rate. A micro-kernel uses them continuously, so 512 bits are faster.
    let is_default_width = function.string_attribute("prefer-vector-width").is_none();
    if is_default_width && features.contains(&"avx512f") {
        VectorUnit { bytes: 64, ..unit }
    } else {
        unit
    }
}

/// The functions that `module` may install as signal handlers. The run-time check for a handler
/// misses those that run with their signal unblocked.
fn list_signal_handlers(module: Module) -> Vec<Function> {
    let installs_handler = |caller: Function| {
        let mut instructions = caller.blocks().into_iter().flat_map(|block| block.instructions());
        instructions
            .any(|i| i.callee().is_some_and(|f| SIGNAL_FUNCTIONS.contains(&&*f.value().name())))
    };
    // A handler is passed to `signal`, or is stored or initialised in a `struct sigaction`.
    let is_handler = |&function: &Function| {
        let takes_signal = function.params().first().is_some_and(|p| p.ty() == Some(Type::Int(32)));
        let mut users =
            function.value().users().into_iter().filter(|user| user.callee() != Some(function));
        takes_signal
            && users.any(|user| match user.block() {
                Some(block) => installs_handler(block.function()),
                None => function.params().len() == 1,
            })
    };
    let is_needed = SIGNAL_FUNCTIONS.iter().any(|name| module.has_symbol(name));
    module.functions().into_iter().filter(|function| is_needed && is_handler(function)).collect()
}

/// The functions in `worklist`, and the functions that they call directly or indirectly within the
/// module.
fn find_transitive_callees(mut worklist: Vec<Function>) -> HashSet<Function> {
    let mut reached: HashSet<_> = worklist.iter().copied().collect();
    while let Some(caller) = worklist.pop() {
        let instructions = caller.blocks().into_iter().flat_map(|block| block.instructions());
        let callees = instructions.filter_map(|instruction| instruction.callee());
        worklist.extend(callees.filter(|&callee| reached.insert(callee)));
    }
    reached
}
