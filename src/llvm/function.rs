//! Modules, functions and basic blocks.

use super::shim::*;
use super::{Opcode, Ty, Value};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::values::{AnyValue, AsValueRef, FunctionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMPointerSize};
use std::ffi::{CString, c_void};
use std::iter::successors;
use std::mem::ManuallyDrop;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Module(pub(super) LLVMModuleRef);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(pub(super) LLVMValueRef);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Module {
    /// LLVM's pass manager owns the module, so inkwell must never drop it.
    fn inkwell<'a>(self) -> ManuallyDrop<inkwell::module::Module<'a>> {
        ManuallyDrop::new(unsafe { inkwell::module::Module::new(self.0) })
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn functions(self) -> Vec<Function> {
        self.inkwell().get_functions().map(|function| Function(function.as_value_ref())).collect()
    }

    pub fn find_function(self, name: &str) -> Option<Function> {
        self.inkwell().get_function(name).map(|function| Function(function.as_value_ref()))
    }

    /// Declares a function `name` of type `ty`. LLVM renames it if the symbol already exists.
    pub fn add_function(self, name: &str, ty: Ty) -> Function {
        let name = CString::new(name).unwrap_or_default();
        Function(unsafe { LLVMAddFunction(self.0, name.as_ptr(), ty.0) })
    }

    /// Adds a private, zero-initialised global variable `name` of type `ty`, and returns its
    /// address.
    pub fn add_variable(self, name: &str, ty: Ty) -> Value {
        let name = CString::new(name).unwrap_or_default();
        unsafe {
            let variable = LLVMAddGlobal(self.0, ty.0, name.as_ptr());
            LLVMSetInitializer(variable, ty.zero().0);
            LLVMSetLinkage(variable, llvm_sys::LLVMLinkage::LLVMPrivateLinkage);
            Value(variable)
        }
    }

    pub fn has_symbol(self, name: &str) -> bool {
        unsafe { tessera_has_symbol(self.0, name.into()) }
    }

    /// Whether a call to `name` resolves to an external definition, because the module has none.
    pub fn can_import(self, name: &str) -> bool {
        !self.has_symbol(name) || self.find_function(name).is_some_and(Function::is_imported)
    }

    /// Links the IR in `text` into the module, with its internal functions inlined.
    pub fn link_assembly(self, text: &str) {
        assert!(unsafe { tessera_link_assembly(self.0, text.into()) }, "the IR does not link");
    }

    /// Whether the front end's identification in `llvm.ident` contains `text`.
    pub fn is_produced_by(self, text: &str) -> bool {
        let nodes = self.inkwell().get_global_metadata("llvm.ident");
        nodes.iter().any(|node| node.print_to_string().to_string_lossy().contains(text))
    }

    pub fn has_flag(self, name: &str) -> bool {
        self.inkwell().get_flag(name).is_some()
    }

    pub fn source_file_name(self) -> String {
        self.inkwell().get_source_file_name().to_string_lossy().into_owned()
    }

    pub fn triple(self) -> String {
        self.inkwell().get_triple().as_str().to_string_lossy().into_owned()
    }

    /// Returns the target features that `cpu` and `list`, such as `+avx2,-fma`, enable or imply.
    pub fn expand_features(self, cpu: &str, list: &str) -> Vec<&'static str> {
        extern "C" fn push(sink: *mut c_void, name: Text) {
            unsafe { (*sink.cast::<Vec<&str>>()).push(name.name()) }
        }
        let mut names = Vec::new();
        unsafe { tessera_features(self.0, cpu.into(), list.into(), (&raw mut names).cast(), push) };
        names
    }

    pub fn pointer_bytes(self) -> u32 {
        unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.0)) }
    }

    /// Reports `message` as an error, which fails the compilation.
    pub fn emit_error(self, message: &str) {
        unsafe { tessera_error(self.0, message.into()) }
    }
}

impl Function {
    fn inkwell<'a>(self) -> FunctionValue<'a> {
        unsafe { FunctionValue::new(self.0) }.expect("a `Function` holds a function")
    }

    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn module(self) -> Module {
        Module(unsafe { LLVMGetGlobalParent(self.0) })
    }

    pub fn blocks(self) -> Vec<Block> {
        self.inkwell().get_basic_block_iter().map(|block| Block(block.as_mut_ptr())).collect()
    }

    pub fn params(self) -> Vec<Value> {
        (0..self.inkwell().count_params())
            .map(|n| Value(unsafe { LLVMGetParam(self.0, n) }))
            .collect()
    }

    pub fn add_block(self, name: &str) -> Block {
        let module = self.module().inkwell();
        Block(module.get_context().append_basic_block(self.inkwell(), name).as_mut_ptr())
    }

    /// Erases the function, which must have no uses.
    pub fn erase_from_module(self) {
        unsafe { LLVMDeleteFunction(self.0) }
    }

    /// Whether the linker will use a definition from outside this module.
    pub fn is_imported(self) -> bool {
        self.inkwell().as_global_value().is_declaration()
            || self.inkwell().get_linkage() == Linkage::AvailableExternally
    }

    /// Whether a sanitizer will instrument the function's memory accesses.
    pub fn is_sanitized(self) -> bool {
        let names =
            ["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread"];
        names.iter().any(|name| self.has_attribute(name))
    }

    pub fn make_weak(self) {
        self.inkwell().set_linkage(Linkage::ExternalWeak);
    }

    /// Adds the function to `llvm.global_dtors`, which run at exit or when the library is unloaded.
    pub fn register_destructor(self) {
        unsafe { tessera_add_destructor(self.0) }
    }

    pub fn make_internal(self) {
        self.inkwell().set_linkage(Linkage::Internal);
    }

    pub fn has_attribute(self, name: &str) -> bool {
        let kind = Attribute::get_named_enum_kind_id(name);
        self.inkwell().get_enum_attribute(AttributeLoc::Function, kind).is_some()
    }

    pub fn add_attribute(self, name: &str) {
        let module = self.module().inkwell();
        let attribute =
            module.get_context().create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
        self.inkwell().add_attribute(AttributeLoc::Function, attribute);
    }

    pub fn remove_attribute(self, name: &str) {
        let kind = Attribute::get_named_enum_kind_id(name);
        self.inkwell().remove_enum_attribute(AttributeLoc::Function, kind);
    }

    /// Returns the value of the string attribute `key`.
    pub fn string_attribute(self, key: &str) -> Option<String> {
        let attribute = self.inkwell().get_string_attribute(AttributeLoc::Function, key)?;
        Some(attribute.get_string_value().to_string_lossy().into_owned())
    }

    pub fn add_string_attribute(self, key: &str, value: &str) {
        let module = self.module().inkwell();
        let attribute = module.get_context().create_string_attribute(key, value);
        self.inkwell().add_attribute(AttributeLoc::Function, attribute);
    }

    /// The keys of the string attributes.
    pub fn list_string_attributes(self) -> Vec<String> {
        let attributes = self.inkwell().attributes(AttributeLoc::Function).into_iter();
        let keys = attributes.filter(|attribute| attribute.is_string());
        keys.map(|key| key.get_string_kind_id().to_string_lossy().into_owned()).collect()
    }

    pub fn remove_string_attributes(self, is_removed: impl Fn(&str) -> bool) {
        for key in self.list_string_attributes().iter().filter(|key| is_removed(key)) {
            self.inkwell().remove_string_attribute(AttributeLoc::Function, key);
        }
    }

    /// Copies the section of `parent`, and its function attributes other than those in `excluded`.
    pub fn copy_attributes(self, parent: Function, excluded: &[&str]) {
        for attribute in parent.inkwell().attributes(AttributeLoc::Function) {
            self.inkwell().add_attribute(AttributeLoc::Function, attribute);
        }
        self.remove_string_attributes(|key| excluded.contains(&key));
        let is_enum = |name: &&&str| Attribute::get_named_enum_kind_id(name) != 0;
        excluded.iter().filter(is_enum).for_each(|name| self.remove_attribute(name));
        unsafe {
            let section = LLVMGetSection(parent.0);
            if !section.is_null() {
                LLVMSetSection(self.0, section);
            }
        }
    }

    /// Gives the function debug information of its own, at the source position of `parent`.
    pub fn inherit_subprogram(self, parent: Function) {
        unsafe { tessera_inherit_subprogram(self.0, parent.0) }
    }
}

impl Block {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Option<Block> {
        (!raw.is_null()).then_some(Block(raw))
    }

    pub fn function(self) -> Function {
        Function(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    pub fn name(self) -> String {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) }).name()
    }

    /// The pad of the Windows exception funclet that the block is in.
    pub fn find_funclet_pad(self) -> Option<Value> {
        Value::new(unsafe { tessera_funclet_pad(self.0) })
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = Value::new(unsafe { LLVMGetFirstInstruction(self.0) });
        successors(first, |at| Value::new(unsafe { LLVMGetNextInstruction(at.0) }))
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|instruction| instruction.has_opcode(Opcode::Phi))
    }

    pub fn terminator(self) -> Value {
        Value::new(unsafe { LLVMGetBasicBlockTerminator(self.0) }).expect("the block is complete")
    }

    /// For a conditional branch, the successor for a true condition comes first.
    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..unsafe { LLVMGetNumSuccessors(end) })
            .map(|n| Block(unsafe { LLVMGetSuccessor(end, n) }))
            .collect()
    }

    /// Returns the condition of the block's terminator, if that is a conditional branch.
    pub fn condition(self) -> Option<Value> {
        let end = self.terminator();
        (end.is_branch() && unsafe { LLVMIsConditional(end.0) } != 0)
            .then(|| Value(unsafe { LLVMGetCondition(end.0) }))
    }

    /// Moves the terminator to a new block, branches to that block, and returns it.
    pub fn split_terminator(self) -> Block {
        Block(unsafe { tessera_split_before(self.terminator().0) })
    }

    /// Inserts a block on the edge to `successor`, and returns it.
    pub fn split_edge(self, successor: Block) -> Block {
        Block(unsafe { tessera_split_edge(self.0, successor.0) })
    }
}
