//! Names the callee, type or array of a rejection.

use crate::llvm::{Function, Opcode, Value};
use tessera_model::error::{RejectReason, Result};
use tessera_model::scop::Type;

/// The number of definitions through which a pointer is traced. Phis can form a cycle.
const MAX_TRACED_DEFINITIONS: usize = 32;

pub fn explain_unsupported_instruction(instruction: Value) -> RejectReason {
    match instruction.opcode() {
        _ if instruction.is_inline_assembly() => RejectReason::InlineAssembly,
        _ if let Some(name) = instruction.intrinsic_name() => {
            RejectReason::UnsupportedIntrinsic { name: format!("llvm.{name}") }
        }
        _ if let Some(callee) = instruction.callee() => {
            RejectReason::UnknownCall { callee: callee.value().name() }
        }
        Some(Opcode::Call | Opcode::Invoke) => RejectReason::IndirectCall,
        opcode => {
            let name = opcode.map_or(instruction.name(), |opcode| format!("{opcode:?}"));
            RejectReason::UnsupportedInstruction { opcode: name.to_lowercase() }
        }
    }
}

pub fn explain_unsupported_type(value: Value) -> RejectReason {
    RejectReason::UnsupportedType { name: value.type_name() }
}

/// Returns the type of `value`, or a rejection if the model has no such type.
pub fn require_type(value: Value) -> Result<Type> {
    value.ty().ok_or_else(|| explain_unsupported_type(value).caused_by(value))
}

/// Returns a noun phrase for the array that `pointer`, a value of `function`, points into.
pub fn describe_array(mut pointer: Value, function: Function) -> String {
    let mut is_loaded = false;
    for _ in 0..MAX_TRACED_DEFINITIONS {
        match pointer.opcode() {
            Some(Opcode::Load) => is_loaded = true,
            Some(Opcode::GetElementPtr | Opcode::Phi | Opcode::Freeze) => {}
            _ => break,
        }
        pointer = pointer.operand(0);
    }
    let object = match function.params().iter().position(|&param| param == pointer) {
        _ if !pointer.name().is_empty() => format!("`{}`", pointer.name()),
        Some(index) => format!("argument {}", index + 1),
        None => return "an unnamed array".into(),
    };
    if is_loaded { format!("an array reached through {object}") } else { object }
}
