//! Removes what code generation has added to a module, if it fails before anything uses it.

use super::shim::tessera_erase_values;
use super::{Block, Function, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use std::iter::successors;

/// The ends of the lists that code generation extends. It appends blocks, functions and variables,
/// and prepends stack slots to the entry block.
pub struct Checkpoint {
    function: Function,
    first_instruction: Value,
    block_count: usize,
    last_function: LLVMValueRef,
    last_variable: LLVMValueRef,
}

impl Checkpoint {
    pub fn new(function: Function) -> Checkpoint {
        let (module, blocks) = (function.module().0, function.blocks());
        Checkpoint {
            function,
            first_instruction: blocks[0].instructions().next().expect("a block has a terminator"),
            block_count: blocks.len(),
            last_function: unsafe { LLVMGetLastFunction(module) },
            last_variable: unsafe { LLVMGetLastGlobal(module) },
        }
    }

    /// The instructions that have been added to the function, or in new functions.
    pub fn list_new_instructions(&self) -> impl Iterator<Item = Value> {
        let blocks = self.function.blocks().split_off(self.block_count).into_iter();
        let functions = self.list_new_functions().flat_map(|f| Function(f).blocks());
        blocks.chain(functions).flat_map(Block::instructions)
    }

    fn list_new_functions(&self) -> impl Iterator<Item = LLVMValueRef> {
        let last = unsafe { LLVMGetLastFunction(self.function.module().0) };
        successors(Some(last), |&f| Some(unsafe { LLVMGetPreviousFunction(f) }))
            .take_while(|&f| f != self.last_function)
    }

    /// No value from before the checkpoint may use a newer one.
    pub fn roll_back(self) {
        let blocks = self.function.blocks();
        let slots = blocks[0].instructions().take_while(|&slot| slot != self.first_instruction);
        let new_blocks = blocks[self.block_count..].iter();
        let last = unsafe { LLVMGetLastGlobal(self.function.module().0) };
        let variables = successors(Some(last), |&v| {
            (v != self.last_variable).then(|| unsafe { LLVMGetPreviousGlobal(v) })
        });
        let values: Vec<_> = slots
            .map(|slot| slot.0)
            .chain(new_blocks.map(|block| unsafe { LLVMBasicBlockAsValue(block.0) }))
            .chain(self.list_new_functions())
            .chain(variables.take_while(|&v| v != self.last_variable))
            .collect();
        unsafe { tessera_erase_values(values.as_ptr(), values.len()) }
    }
}
