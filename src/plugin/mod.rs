//! The module pass: its names, its options and its iteration over the functions.

mod annotation;
#[allow(unsafe_code, reason = "it exports unmangled symbols")]
mod entry;
mod options;
mod panics;
mod pipeline;
mod printers;
mod regions;
mod remarks;
mod statistics;
mod target;

use crate::codegen::{GENERATED, OPENMP_IMPORTS};
use crate::llvm::{AnalysisManager, Function, Module};
use crate::platform::Platform;
use options::Options;
use statistics::Statistics;
use std::cell::Cell;
use target::{Target, Targets};
use tessera_model::schedule::Policy;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mode {
    Optimise,
    PrintScop,
    PrintDeps,
    PrintSchedule,
    PrintAst,
}

/// The state of the pass for one function.
struct FunctionContext<'a> {
    mode: Mode,
    options: &'a Options,
    statistics: &'a Statistics,
    analyses: AnalysisManager,
    function: Function,
    target: Target,
    /// Threads were inferred from a module flag that does not imply an OpenMP runtime.
    imports_openmp_weakly: bool,
    policy: Policy,
    /// The remaining budget, in isl operations.
    budget: Cell<u64>,
}

/// Splits a pass name such as `print<tessera-ast;parallel>` into its mode and its options.
fn parse_name(pass: &str) -> Option<(Mode, &str)> {
    if pass == "tessera" {
        return Some((Mode::Optimise, ""));
    }
    let (name, inside) = pass.strip_suffix('>')?.split_once('<')?;
    let (printer, options) = inside.split_once(';').unwrap_or((inside, ""));
    Some(match (name, printer) {
        ("tessera", _) => (Mode::Optimise, inside),
        ("print", "tessera-scop") => (Mode::PrintScop, options),
        ("print", "tessera-deps") => (Mode::PrintDeps, options),
        ("print", "tessera-schedule") => (Mode::PrintSchedule, options),
        ("print", "tessera-ast") => (Mode::PrintAst, options),
        _ => return None,
    })
}

pub fn accepts_pass_name(pass: &str) -> bool {
    parse_name(pass).is_some()
}

/// Whether the default pipeline with speed level `speed` and size level `size` includes the pass.
pub fn is_active(speed: u32, size: u32) -> bool {
    speed >= 2 && size == 0
}

fn is_candidate(function: Function, options: &Options) -> bool {
    let is_excluded = ["optnone", "optsize", "minsize", "naked", "presplitcoroutine"]
        .iter()
        .any(|name| function.has_attribute(name));
    let is_chosen = options.only.is_empty() || options.only.contains(&function.value().name());
    is_chosen
        && !is_excluded
        && !annotation::is_disabled(function)
        && function.string_attribute(GENERATED).is_none()
        && function.blocks().len() > 1
}

/// Runs the pass named `pass` on `module`, and returns whether it changed the IR.
pub fn run(pass: &str, driver_options: &str, module: Module, analyses: AnalysisManager) -> bool {
    let is_marked = annotation::mark_disabled_functions(module);
    // The shim also runs the pass before inlining, as `tessera-annotations`, which only marks the
    // disabled functions.
    let Some((mode, own_options)) = parse_name(pass) else { return is_marked };
    let options = match Options::parse(&format!("{driver_options};{own_options}")) {
        Ok(options) => options,
        Err(message) => {
            module.emit_error(&message);
            return is_marked;
        }
    };
    let statistics = Statistics::new(&options);
    let has_threads = options.parallel.unwrap_or(module.has_flag("openmp"))
        && OPENMP_IMPORTS.iter().all(|name| module.can_import(name));
    // flang sets the flag for -fopenmp-simd too.
    let imports_openmp_weakly = options.parallel.is_none()
        && Platform::from_module(module).is_some_and(|platform| platform.is_flang);
    let (mut changed, mut targets) = (0, Targets::new(module));
    for function in module.functions().into_iter().filter(|&each| is_candidate(each, &options)) {
        let mut target = targets.describe_target(function, analyses);
        target.info = options.override_target(target.info);
        let policy = Policy {
            threads: has_threads && target.allows_threads,
            identity: options.identity,
            ignore_profitability: options.ignore_profitability,
        };
        let budget = Cell::new(options.budget());
        let run = FunctionContext {
            mode,
            options: &options,
            statistics: &statistics,
            analyses,
            function,
            target,
            imports_openmp_weakly,
            policy,
            budget,
        };
        regions::optimise_function(&run, &mut changed);
    }
    if let Err(message) = statistics.write_module_record(module) {
        module.emit_error(&message);
    }
    is_marked || changed > 0
}
