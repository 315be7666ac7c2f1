//! The system and library functions that generated code imports.

use super::ir::list_pooled_buffers;
use super::runtime::list_runtime_imports;
use crate::platform::Platform;
use tessera_model::schedule::ScheduledScop;
use tessera_model::scop::Stmt;

fn needs_scratch(scheduled: &ScheduledScop) -> bool {
    list_pooled_buffers(scheduled).next().is_some()
}

/// Whether `scheduled` needs scratch memory or threads.
pub fn needs_system(scheduled: &ScheduledScop) -> bool {
    scheduled.work_estimate.is_some() || needs_scratch(scheduled)
}

/// Whether `scheduled` calls a library function that the source does not, which may change `errno`.
pub fn may_clobber_errno(scheduled: &ScheduledScop, platform: Platform) -> bool {
    scheduled.work_estimate.is_some()
        || needs_scratch(scheduled) && !list_runtime_imports(platform).is_empty()
}

/// The functions of the system's libraries that the code for `scheduled` calls.
pub fn list_imports(
    scheduled: &ScheduledScop,
    platform: Platform,
) -> impl Iterator<Item = &'static str> {
    let uses_errno =
        may_clobber_errno(scheduled, platform) || scheduled.scop.stmts.iter().any(Stmt::sets_errno);
    let runtime = if needs_system(scheduled) { list_runtime_imports(platform) } else { &[] };
    runtime.iter().copied().chain(uses_errno.then(|| platform.errno_function()))
}
