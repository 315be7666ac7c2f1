//! Safe wrappers over LLVM's C API, and over the shim for what only the C++ API provides.
//!
//! A handle is a copyable pointer into the module that one run of the pass borrows. Handles are
//! constructed only here, from pointers that LLVM returned, and none outlives that run. That is the
//! safety argument for every `unsafe` block in this directory.

mod analysis_manager;
mod annotations;
mod builder;
mod checkpoint;
mod floats;
mod function;
mod opcodes;
mod pipeline;
mod shim;
mod value;
mod version;

pub use analysis_manager::{AnalysisManager, Remark};
pub use builder::{Builder, Ty};
pub use checkpoint::Checkpoint;
pub use function::{Block, Function, Module};
pub use inkwell::values::InstructionOpcode as Opcode;
pub use pipeline::{Pipeline, Stage};
pub use shim::Text;
pub use value::{Flag, Location, Value};
pub use version::PluginInfo;
