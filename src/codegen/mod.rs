//! Generates IR from the AST. The optimised version is an outlined function, which is called if the
//! run-time checks before the original loops pass.
//!
//! The stages are `guard` for those checks, `loops` and `worksharing` for the AST, and `kernel` for
//! each micro-kernel. All of them emit through `ir`.

mod attributes;
mod guard;
mod imports;
mod ir;
mod kernel;
mod loops;
mod runtime;
mod versioning;
mod worksharing;

pub use attributes::GENERATED;
pub use guard::OPENMP_IMPORTS;
pub use imports::{list_imports, needs_system};
pub use versioning::{FALLBACK, generate_code, version_region};

use crate::fp::FpSemantics;
use crate::frontend::Bindings;
use crate::platform::Platform;
use tessera_model::ast::Node;
use tessera_model::schedule::ScheduledScop;
use tessera_model::target::TargetInfo;

pub struct CodegenInput<'a> {
    pub scheduled: &'a ScheduledScop,
    pub bindings: &'a Bindings,
    pub target_info: &'a TargetInfo,
    pub platform: Platform,
    pub fp: &'a FpSemantics,
    pub ast: &'a Node,
    /// The optimised version calls `tessera_trace`.
    pub traces: bool,
    pub is_thread_sanitized: bool,
    /// The code must make no system call.
    pub is_realtime: bool,
    /// The program may be linked without an OpenMP runtime.
    pub imports_openmp_weakly: bool,
    /// The rounding of the original loops depends on how LLVM vectorises and unrolls them, so LLVM
    /// must not infer their trip counts from the run-time checks.
    pub hides_checks_from_fallback: bool,
}
