//! The attributes that generated functions inherit, and those that are removed from their callers.

use crate::llvm::{AnalysisManager, Function};

/// Marks a generated function, which the pass visits again under link-time optimisation.
pub const GENERATED: &str = "tessera-generated";

/// The inferred attributes that no longer hold once a function uses scratch memory or threads.
const STALE: &[&str] = &["memory", "nofree", "nosync", "speculatable", "nocallback"];

/// Attributes that describe the body, the result or the calls of the parent, and not the way in
/// which its code is compiled. A generated function inherits every other attribute.
const NOT_INHERITED: &[&str] = &[
    "allockind",
    "allocsize",
    "alwaysinline",
    "builtin",
    "inlinehint",
    "norecurse",
    "noreturn",
    "returns_twice",
    "sanitize_realtime",
    "sanitize_realtime_blocking",
    "willreturn",
    "aarch64_new_za",
    "aarch64_new_zt0",
    "aarch64_pstate_sm_body",
    "alloc-family",
    "alloc-variant-zeroed",
    "dontcall-error",
    "dontcall-warn",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
    "interrupt",
    "modular-format",
    "warn-stack-size",
];

/// An SME attribute of a parent, and the one that keeps its callee in the same state.
const SME_STATES: &[(&str, &str)] = &[
    ("aarch64_pstate_sm_body", "aarch64_pstate_sm_enabled"),
    ("aarch64_new_za", "aarch64_preserves_za"),
    ("aarch64_new_zt0", "aarch64_preserves_zt0"),
];

/// Makes `function` an internal function that is compiled like `parent`, in the same section.
pub fn inherit_attributes(function: Function, parent: Function) {
    function.make_internal();
    function.copy_attributes(parent, &[STALE, NOT_INHERITED].concat());
    for (own, inherited) in SME_STATES {
        if parent.string_attribute(own).is_some() {
            function.add_string_attribute(inherited, "");
        }
    }
    function.add_attribute("noinline");
    function.add_attribute("nounwind");
    function.add_string_attribute(GENERATED, "");
}

/// Drops the stale attributes of `function`, of the calls to it, and of its transitive callers.
pub fn drop_stale_attributes(function: Function, analyses: AnalysisManager) {
    let mut worklist = vec![function];
    while let Some(callee) = worklist.pop() {
        if !STALE.iter().any(|name| callee.has_attribute(name)) {
            continue;
        }
        STALE.iter().for_each(|name| callee.remove_attribute(name));
        for call in callee.value().users().into_iter().filter(|user| user.callee() == Some(callee))
        {
            STALE.iter().for_each(|name| call.remove_call_attribute(name));
            let caller = call.block().map(|block| block.function());
            worklist.extend(caller.inspect(|&caller| analyses.invalidate_analyses(caller)));
        }
    }
}
