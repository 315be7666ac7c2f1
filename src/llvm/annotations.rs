//! Reads `llvm.global.annotations`, where clang records `__attribute__((annotate(…)))`.

use super::{Function, Module, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

fn get_initializer(global: LLVMValueRef) -> Option<Value> {
    let variable = Value::new(unsafe { LLVMIsAGlobalVariable(global) })?;
    Value::new(unsafe { LLVMGetInitializer(variable.0) })
}

fn get_aggregate_element(aggregate: Value, index: u32) -> Option<Value> {
    Value::new(unsafe { LLVMGetAggregateElement(aggregate.0, index) })
}

fn holds_text(global: Value, text: &str) -> bool {
    get_initializer(global.0).is_some_and(|array| {
        let characters = (0..).map_while(|n| get_aggregate_element(array, n)?.as_bits());
        characters.eq(text.bytes().chain([0]).map(u64::from))
    })
}

impl Module {
    /// Returns the functions that are annotated with `text`.
    pub fn find_annotated_functions(self, text: &str) -> Vec<Function> {
        let table = unsafe { LLVMGetNamedGlobal(self.0, c"llvm.global.annotations".as_ptr()) };
        let Some(table) = get_initializer(table) else { return Vec::new() };
        (0..)
            .map_while(|n| get_aggregate_element(table, n))
            .filter(|&entry| {
                get_aggregate_element(entry, 1).is_some_and(|global| holds_text(global, text))
            })
            .filter_map(|entry| {
                Value::new(unsafe { LLVMIsAFunction(get_aggregate_element(entry, 0)?.0) })
            })
            .map(|function| Function(function.0))
            .collect()
    }
}
