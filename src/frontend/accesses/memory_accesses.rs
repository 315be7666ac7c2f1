//! Collects the region's memory accesses, each as a base pointer and a byte offset.

use super::delinearise::iterator_strides;
use super::descriptors::assume_unit_stride;
use super::table::AccessedValue;
use crate::frontend::cfg::BlockId;
use crate::frontend::control::ControlFlow;
use crate::frontend::diagnostics::{describe_array, require_type};
use crate::frontend::domains::{Position, Step};
use crate::frontend::index::{BulkLoopId, IndexAnalysis, bit_width};
use crate::frontend::operations::is_bulk_operation;
use crate::llvm::{Opcode, Value};
use itertools::Itertools;
use std::cmp::Reverse;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::limits;
use tessera_model::scop::{InvariantId, Type};

/// A constant stride of at most this many elements is not a row of a bulk operation.
const MAX_INTERLEAVED_ELEMENTS: i128 = 4;

/// A load, a store, or one side of a bulk operation, before delinearisation.
pub struct MemoryAccess {
    pub(super) instruction: Value,
    pub(super) block: BlockId,
    pub(super) position: Position,
    pub(super) base: InvariantId,
    /// In bytes.
    pub(super) offset: IndexExpr,
    pub(super) ty: Type,
    pub(super) is_write: bool,
    pub(super) value: AccessedValue,
    /// The loops that a bulk operation expands to, outermost first.
    pub(super) bulk_loops: Vec<BulkLoopId>,
}

/// Returns the accesses of the live blocks, other than the hoisted loads.
pub fn collect_memory_accesses(indices: &mut IndexAnalysis) -> Result<Vec<MemoryAccess>> {
    let flow = indices.flow;
    let (mut accesses, mut bulk_operations) = (Vec::new(), Vec::new());
    for (block, instruction) in flow.live_instructions() {
        let (pointer_index, step, value) = match instruction.opcode() {
            Some(Opcode::Load) => (0, Step::Read, instruction),
            Some(Opcode::Store) => (1, Step::Write, flow.skip_trivial_phis(instruction.operand(0))),
            Some(Opcode::Phi) => {
                // The loads that an induction variable needs must be hoisted before the remaining
                // loads are known.
                indices.analyse_value(instruction);
                continue;
            }
            _ => {
                bulk_operations
                    .extend(is_bulk_operation(instruction).then_some((block, instruction)));
                continue;
            }
        };
        let (ty, value) = (require_type(value)?, AccessedValue::Ssa(value));
        accesses.push(analyse_access(indices, instruction, block, pointer_index, step, ty, value)?);
    }
    for (block, call) in bulk_operations {
        let sides = expand_bulk_operation(indices, call, block, &accesses)?;
        accesses.extend(sides);
    }
    accesses.retain(|access| indices.invariants.input(access.instruction).is_none());
    for access in &mut accesses {
        assume_unit_stride(indices, access);
    }
    limits::MEMORY_ACCESSES.check_count(accesses.len())?;
    Ok(accesses)
}

/// Returns the objects that have a lifetime marker in a live block of `flow`.
pub fn find_stack_objects(flow: &ControlFlow) -> Vec<Value> {
    let is_marker =
        |call: &Value| matches!(call.intrinsic_name(), Some("lifetime.start" | "lifetime.end"));
    let markers = flow.live_instructions().map(|pair| pair.1).filter(is_marker);
    markers.map(|marker| marker.operand(0)).unique().collect()
}

/// Returns the access of `instruction` through its operand `pointer_index`, and assumes what the
/// address needs.
fn analyse_access(
    indices: &mut IndexAnalysis,
    instruction: Value,
    block: BlockId,
    pointer_index: usize,
    step: Step,
    ty: Type,
    value: AccessedValue,
) -> Result<MemoryAccess> {
    let (view, pointer) = (indices.view, instruction.operand(pointer_index));
    let address = indices.analyse_at_scope(pointer, view.enclosing_loops(block));
    let Some((base, address)) = address.and_then(|address| Some((address.base?, address))) else {
        let array = describe_array(pointer, view.cfg.function);
        let reason = match indices.has_variant_load(pointer) {
            true => RejectReason::IndirectSubscript { array },
            false => RejectReason::NonAffineSubscript { array },
        };
        return Err(reason.caused_by(instruction));
    };
    indices.assume_in_block(block, address.assumptions);
    Ok(MemoryAccess {
        instruction,
        block,
        position: Position::from_instruction(view.cfg, block, instruction, step),
        base,
        offset: address.expr,
        ty,
        is_write: step == Step::Write,
        value,
        bulk_loops: Vec::new(),
    })
}

/// Expands `call`, a `memset` or `memcpy`, to loops over the rows and elements that the `others`
/// accesses to its arrays suggest. Returns its write, and then its read if it has one.
fn expand_bulk_operation(
    indices: &mut IndexAnalysis,
    call: Value,
    block: BlockId,
    others: &[MemoryAccess],
) -> Result<Vec<MemoryAccess>> {
    let scope = indices.view.enclosing_loops(block);
    let callee = call.intrinsic_name().unwrap_or_default();
    let reject_length = || RejectReason::NonAffineLength { callee: callee.into() }.caused_by(call);
    let length = indices.analyse_at_scope(call.operand(2), scope).ok_or_else(reject_length)?;
    let mut length = length.into_unsigned(bit_width(call.operand(2)));
    let is_copy = callee == "memcpy";
    let steps = if is_copy { &[Step::Write, Step::Read][..] } else { &[Step::Write] };
    let mut sides = Vec::new();
    for (pointer_index, &step) in steps.iter().enumerate() {
        let value = AccessedValue::Copied(call);
        sides.push(analyse_access(indices, call, block, pointer_index, step, Type::Int(8), value)?);
    }
    let related = others.iter().filter(|other| sides.iter().any(|side| side.base == other.base));
    let related = related.collect_vec();
    let ty = choose_element_type(&related, &length.expr);
    let has_row_table = sides.iter().any(|side| indices.symbols.is_row_base(side.base));
    let row_strides = if has_row_table { Vec::new() } else { find_row_strides(&related, ty) };
    if !is_copy {
        let byte = call.operand(1).as_bits().ok_or(RejectReason::VariableMemset.caused_by(call))?;
        sides[0].value = AccessedValue::Bits((byte * (u64::MAX / 255)) >> (64 - 8 * ty.bytes()));
    }
    for stride in row_strides.into_iter().chain([ty.bytes().into()]) {
        let count = length.expr.exact_div(&stride).filter(|count| !count.equals_constant(1));
        let Some(count) = count.and_then(|count| indices.symbols.make_affine(&count)) else {
            continue;
        };
        let id = indices.add_bulk_loop(count);
        length.assumptions.push(Cond::le(0, stride.clone()));
        for side in &mut sides {
            let iterator = IndexExpr::iterator(scope.len() + side.bulk_loops.len());
            side.offset = side.offset.clone() + stride.clone() * iterator;
            side.bulk_loops.push(id);
        }
        length.expr = stride;
    }
    if !length.expr.equals_constant(ty.bytes()) {
        return Err(reject_length());
    }
    indices.assume_in_block(block, length.assumptions);
    Ok(sides.into_iter().map(|side| MemoryAccess { ty, ..side }).collect())
}

/// Returns the first type of the `related` accesses whose size divides `length`, or else the widest
/// integer that does.
fn choose_element_type(related: &[&MemoryAccess], length: &IndexExpr) -> Type {
    let types = related.iter().map(|access| access.ty).chain([64, 32, 16].map(Type::Int));
    let mut types = types.filter(|ty| ty.is_vectorisable_element());
    types.find(|ty| length.exact_div(&ty.bytes().into()).is_some()).unwrap_or(Type::Int(8))
}

/// Returns the strides of the `related` accesses that can be rows of elements of `ty`, largest
/// first.
fn find_row_strides(related: &[&MemoryAccess], ty: Type) -> Vec<IndexExpr> {
    let strides = related.iter().flat_map(|access| iterator_strides(&access.offset));
    let rows = strides.filter(|(params, scale)| {
        let is_long = !params.is_empty() || *scale > MAX_INTERLEAVED_ELEMENTS * ty.bytes();
        is_long && scale % ty.bytes() == 0
    });
    let rows = rows.sorted_by_key(|(params, scale)| Reverse((params.len(), *scale)));
    rows.map(|(params, scale)| IndexExpr::from_term(params, scale)).collect()
}
