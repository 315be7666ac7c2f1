//! Declarations of the functions in `shim.cpp`.

use llvm_sys::prelude::{
    LLVMBasicBlockRef as Block, LLVMBuilderRef as Builder, LLVMMetadataRef as Metadata,
    LLVMModuleRef as Module, LLVMTypeRef as Type, LLVMValueRef as Value,
};
use std::ffi::{c_char, c_void};

/// A pointer to the shim's `PassContext`.
pub type PassContext = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Text { data: text.as_ptr(), size: text.len() }
    }
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        String::from_utf8_lossy(unsafe { text.bytes() }).into_owned()
    }
}

impl Text {
    /// # Safety
    /// The bytes must stay alive for `'a`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        if self.size == 0 {
            &[]
        } else {
            unsafe { std::slice::from_raw_parts(self.data, self.size) }
        }
    }

    /// # Safety
    /// The text must be one of LLVM's static ASCII names.
    pub unsafe fn name(self) -> &'static str {
        unsafe { std::str::from_utf8_unchecked(self.bytes()) }
    }
}

unsafe extern "C" {
    pub fn tessera_create_option();
    pub fn tessera_register(builder: *mut c_void);
    pub fn tessera_error(module: Module, message: Text);
    pub fn tessera_print(text: Text);
    pub fn tessera_features(
        module: Module,
        cpu: Text,
        list: Text,
        sink: *mut c_void,
        feature: extern "C" fn(*mut c_void, Text),
    );
    pub fn tessera_remark(
        pass: PassContext,
        kind: i32,
        name: Text,
        f: Value,
        at: Metadata,
        message: Text,
    );
    pub fn tessera_loop_location(pass: PassContext, header: Block) -> Metadata;
    pub fn tessera_invalidate(pass: PassContext, function: Value);
    pub fn tessera_run_passes(pass: PassContext, function: Value, pipeline: Text);
    pub fn tessera_pipeline(pass: PassContext) -> *const super::Pipeline;
    pub fn tessera_clone_function(function: Value) -> Value;
    pub fn tessera_erase_function(pass: PassContext, function: Value);
    pub fn tessera_erase_values(values: *const Value, count: usize);
    pub fn tessera_link_assembly(module: Module, text: Text) -> bool;
    pub fn tessera_add_destructor(function: Value);
    pub fn tessera_has_symbol(module: Module, name: Text) -> bool;
    pub fn tessera_funclet_pad(block: Block) -> Value;
    pub fn tessera_scalar_evolution(
        pass: PassContext,
        f: Value,
        pointer: Value,
        is_base: bool,
    ) -> usize;
    pub fn tessera_vector_facts(
        pass: PassContext,
        f: Value,
        facts: *mut super::analysis_manager::VectorFacts,
    );
    pub fn tessera_has_vector_variant(pass: PassContext, f: Value, name: Text) -> bool;
    pub fn tessera_clear_fast_math_flags(instruction: Value);
    pub fn tessera_splat_element(value: Value) -> Value;
    pub fn tessera_dominator(pass: PassContext, block: Block) -> Block;
    pub fn tessera_loop_header(pass: PassContext, block: Block, levels: u32) -> Block;
    pub fn tessera_loop_property(
        pass: PassContext,
        header: Block,
        key: Text,
        value: *mut i64,
    ) -> bool;
    pub fn tessera_loop_set(pass: PassContext, header: Block, key: *const c_char, value: u32);
    pub fn tessera_may_alias(
        pass: PassContext,
        f: Value,
        a: Value,
        ta: Value,
        b: Value,
        tb: Value,
    ) -> bool;
    pub fn tessera_always_loadable(load: Value) -> bool;
    pub fn tessera_is_library_call(pass: PassContext, call: Value) -> bool;
    pub fn tessera_touches_memory(instruction: Value) -> bool;
    pub fn tessera_gep_terms(
        gep: Value,
        module: Module,
        sink: *mut c_void,
        term: extern "C" fn(*mut c_void, Value, i64),
    ) -> bool;
    pub fn tessera_intrinsic(call: Value) -> Text;
    pub fn tessera_float_bits(constant: Value) -> u64;
    pub fn tessera_call_intrinsic(
        b: Builder,
        name: Text,
        ty: Type,
        args: *const Value,
        n: usize,
    ) -> Value;
    pub fn tessera_masked_load(b: Builder, ty: Type, at: Value, align: u32, mask: Value) -> Value;
    pub fn tessera_masked_store(b: Builder, x: Value, at: Value, align: u32, mask: Value) -> Value;
    pub fn tessera_split_before(at: Value) -> Block;
    pub fn tessera_split_edge(from: Block, to: Block) -> Block;
    pub fn tessera_add_definition(original: Value, block: Block, other: Value);
    pub fn tessera_inherit_subprogram(function: Value, parent: Value);
    pub fn tessera_locate(b: Builder, source: Value);
    pub fn tessera_describe_loop(
        latch: Value,
        names: *const Text,
        values: *const i64,
        count: usize,
        accesses: *const Value,
        access_count: usize,
    );
    pub fn tessera_set_alias_scopes(access: Value, domain: Text, names: *const Text, count: usize);
    pub fn tessera_remove_call_attribute(call: Value, name: Text);
}
