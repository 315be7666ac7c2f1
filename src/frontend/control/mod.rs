//! The control-flow stage: which blocks execute, and under which branch outcomes.
//!
//! Without its back edges the region is acyclic, and the exiting block of a loop always continues
//! to the loop's exit.

mod builder;
mod flow;

pub use builder::build_control_flow;
pub use flow::{ControlFlow, FlowNode, PathCondition};
