//! The IR generation that all stages share: index expressions, addresses, expressions and
//! structured control flow.

mod control_flow;
mod errno;
mod expressions;
mod float_environment;
mod indices;
mod invariants;
mod memory;
mod operations;
mod statements;

pub use control_flow::{ControlFlow, NO_TRANSFORMS};
pub use expressions::Mask;
pub use invariants::{CapturedContext, CapturedValue, EmitScope};
pub use memory::{CACHE_LINE_BYTES, compute_padded_bytes, list_pooled_buffers};

use super::CodegenInput;
use crate::llvm::{Block, Builder, Ty, Value};
use std::collections::HashMap;
use tessera_model::index::Interval;
use tessera_model::scop::{Access, Type};

/// Emits into one function: the user's, for the run-time checks, or the outlined one.
pub struct IrGenerator<'a> {
    pub builder: Builder,
    pub input: &'a CodegenInput<'a>,
    pub scope: EmitScope,
    /// The invariant values that have been computed or loaded so far.
    pub invariants: HashMap<CapturedValue, Value>,
    /// The value and the bounds of each iterator in scope.
    pub iterators: HashMap<usize, (Value, Interval)>,
    pub enclosing_loop: LoopContext,
    /// The writes that the current micro-kernel keeps in registers.
    pub accumulators: Vec<Access>,
}

/// The properties of the innermost loop around a statement that is outside any micro-kernel.
#[derive(Default)]
pub struct LoopContext {
    /// The iterator of the loop, and its step.
    pub innermost: Option<(usize, i128)>,
    /// The loads and stores that have been emitted so far, if the loop is marked as parallel.
    pub parallel_accesses: Option<Vec<Value>>,
    /// LLVM's loop vectoriser may transform the loop.
    pub may_be_vectorised: bool,
    /// The hints of the loop allow its reductions to be reordered.
    pub may_reorder: bool,
}

impl<'a> IrGenerator<'a> {
    pub fn new(start: Block, scope: EmitScope, input: &'a CodegenInput<'a>) -> Self {
        IrGenerator {
            builder: Builder::at_end(start),
            input,
            scope,
            invariants: HashMap::new(),
            iterators: HashMap::new(),
            enclosing_loop: LoopContext::default(),
            accumulators: Vec::new(),
        }
    }

    pub fn call_openmp(&self, name: &str, result: Ty, args: &[Value]) -> Value {
        let callee =
            self.builder.declare_function(name, result, args, self.input.imports_openmp_weakly);
        self.builder.build_call(callee, result, args)
    }

    /// Calls the OpenMP function `int name(void)`, and returns its result as an `i64`.
    pub fn query_openmp(&self, name: &str) -> Value {
        self.builder.build_int_resize(
            self.call_openmp(name, self.builder.convert_type(Type::Int(32)), &[]),
            64,
        )
    }
}
