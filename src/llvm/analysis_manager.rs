//! Access to LLVM's function analyses, remark emitter and pass builder.

use super::shim::{self, *};
use super::{Block, Function, Location, Value};
use std::ffi::CStr;
use std::ptr::null_mut;
use tessera_model::scop::{HINTS, Hints};
use tessera_model::target::VectorUnit;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct AnalysisManager(pub(super) shim::PassContext);

#[derive(Clone, Copy)]
pub enum Remark {
    Passed,
    Missed,
    Analysis,
}

/// The properties of fixed-width vectors, from TargetTransformInfo.
#[repr(C)]
#[derive(Default)]
pub(super) struct VectorFacts {
    bits: u32,
    register_count: u32,
    masks_words: bool,
    masks_bytes: bool,
}

impl AnalysisManager {
    pub fn query_vector_unit(self, function: Function) -> VectorUnit {
        let mut facts = VectorFacts::default();
        unsafe { tessera_vector_facts(self.0, function.0, &mut facts) };
        VectorUnit {
            bytes: (facts.bits / 8).max(1).into(),
            register_count: facts.register_count.into(),
            has_masks: facts.masks_words,
            // Only predicate registers can mask single bytes.
            has_predicate_registers: facts.masks_bytes,
        }
    }

    /// Whether the vector library that `function` is compiled with has a variant of `callee`.
    pub fn has_vector_variant(self, function: Function, callee: Function) -> bool {
        unsafe {
            tessera_has_vector_variant(self.0, function.0, callee.value().name().as_str().into())
        }
    }

    /// Erases `function`, which nothing may use, and its analyses.
    pub fn erase_function(self, function: Function) {
        unsafe { tessera_erase_function(self.0, function.0) }
    }

    pub fn print_text(self, text: &str) {
        unsafe { tessera_print(text.into()) }
    }

    pub fn loop_location(self, header: Block) -> Option<Location> {
        Location::new(unsafe { tessera_loop_location(self.0, header.0) })
    }

    pub fn emit_remark(
        self,
        kind: Remark,
        name: &str,
        f: Function,
        at: Option<Location>,
        message: &str,
    ) {
        let at = at.map_or(null_mut(), |at| at.0);
        unsafe { tessera_remark(self.0, kind as i32, name.into(), f.0, at, message.into()) }
    }

    /// Invalidates every cached analysis of `function`.
    pub fn invalidate_analyses(self, function: Function) {
        unsafe { tessera_invalidate(self.0, function.0) }
    }

    /// Runs the function passes in `pipeline`, without remarks or warnings.
    pub fn run_passes(self, function: Function, pipeline: &str) {
        unsafe { tessera_run_passes(self.0, function.0, pipeline.into()) }
    }

    pub fn immediate_dominator(self, block: Block) -> Option<Block> {
        Block::new(unsafe { tessera_dominator(self.0, block.0) })
    }

    /// Returns the headers of the loops that contain `block`, innermost first.
    pub fn loop_headers(self, block: Block) -> impl Iterator<Item = Block> {
        (0..).map_while(move |n| Block::new(unsafe { tessera_loop_header(self.0, block.0, n) }))
    }

    /// Returns the operand of the `llvm.loop` property `name` of the loop at `header`: 1 if the
    /// property has no operand, and `None` if it is absent.
    pub fn loop_property(self, header: Block, name: &str) -> Option<i64> {
        let mut value = 1;
        unsafe { tessera_loop_property(self.0, header.0, name.into(), &mut value) }.then_some(value)
    }

    pub fn read_loop_hints(self, header: Block) -> Hints {
        let hints =
            HINTS.iter().filter_map(|&name| Some((name, self.loop_property(header, name)?)));
        Hints(hints.collect())
    }

    pub fn set_loop_property(self, header: Block, key: &CStr, value: u32) {
        unsafe { tessera_loop_set(self.0, header.0, key.as_ptr(), value) }
    }

    /// Returns whether memory at any offset from `a` may alias memory at any offset from `b`. Each
    /// is a pointer and, optionally, an access whose TBAA tag applies to it.
    pub fn may_alias(
        self,
        f: Function,
        a: (Value, Option<Value>),
        b: (Value, Option<Value>),
    ) -> bool {
        let raw = |access: Option<Value>| access.map_or(null_mut(), |value| value.0);
        unsafe { tessera_may_alias(self.0, f.0, a.0.0, raw(a.1), b.0.0, raw(b.1)) }
    }

    pub fn is_library_call(self, call: Value) -> bool {
        unsafe { tessera_is_library_call(self.0, call.0) }
    }
}
