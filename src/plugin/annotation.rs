//! `__attribute__((annotate("no-tessera")))` disables the pass for one function.

use crate::llvm::{Function, Module};

const DISABLE_ANNOTATION: &str = "no-tessera";

/// Converts the annotation to an attribute, which clones inherit, and prevents the function from
/// being inlined into a caller that is optimised. Returns whether any function of `module` has it.
pub fn mark_disabled_functions(module: Module) -> bool {
    let functions = module.find_annotated_functions(DISABLE_ANNOTATION);
    for function in &functions {
        function.add_string_attribute(DISABLE_ANNOTATION, "");
        if !function.has_attribute("alwaysinline") {
            function.add_attribute("noinline");
        }
    }
    !functions.is_empty()
}

pub fn is_disabled(function: Function) -> bool {
    function.string_attribute(DISABLE_ANNOTATION).is_some()
}
