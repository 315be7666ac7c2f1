//! Fortran's assumed-shape arrays, whose strides are all loaded from a descriptor. The first stride
//! is nearly always the element size, so the model assumes that.

use super::memory_accesses::MemoryAccess;
use crate::frontend::index::IndexAnalysis;
use crate::llvm::{Module, Opcode, Value};
use tessera_model::index::{Atom, Cond, IndexExpr};
use tessera_model::scop::{InvariantId, Param};

/// The byte offsets, in the standard's `CFI_cdesc_t`, of the base address and the first stride.
const ADDRESS_FIELD: i128 = 0;
const STRIDE_FIELD: i128 = 40;

/// If the offset of `access` uses the first stride of its array's descriptor, assumes that it is
/// the element size and substitutes that.
pub fn assume_unit_stride(indices: &mut IndexAnalysis, access: &mut MemoryAccess) {
    let is_factor = |param: &Atom| {
        access.offset.terms().any(|(monomial, scale)| monomial.contains(param) && scale.abs() == 1)
    };
    let Some(stride) = find_first_stride(indices, access.base).filter(is_factor) else { return };
    let size = access.ty.bytes();
    indices.assumptions.add_all(
        access.block,
        0,
        [Cond::Zero(IndexExpr::from(stride.clone()) - size)],
    );
    access.offset = access.offset.rewrite_atoms(&mut |atom| (*atom == stride).then(|| size.into()));
}

/// Returns the parameter for the first stride of the descriptor that `base` was loaded from.
fn find_first_stride(indices: &IndexAnalysis, base: InvariantId) -> Option<Atom> {
    let (module, invariants) = (indices.view.cfg.function.module(), &*indices.invariants);
    let is_descriptor = |object| {
        let is_address = |load| match_field_load(load, module) == Some((object, ADDRESS_FIELD));
        invariants.values(base).any(is_address)
    };
    // If flang has versioned the loop on the stride, this is the version for other strides.
    let is_stride = |load: Value| {
        matches!(match_field_load(load, module), Some((object, STRIDE_FIELD)) if is_descriptor(object))
            && !load.users().iter().any(|user| user.has_opcode(Opcode::ICmp))
    };
    let index = indices.symbols.params.position(
        |param| matches!(param, Param::Invariant(input) if invariants.values(*input).any(is_stride)),
    );
    index.map(Atom::Param)
}

/// Returns the object that `load` reads, and the constant byte offset into it.
fn match_field_load(load: Value, module: Module) -> Option<(Value, i128)> {
    let address = load.has_opcode(Opcode::Load).then(|| load.operand(0))?;
    match address.offset_terms(module).as_deref() {
        None => Some((address, 0)),
        Some(&[(None, offset)]) => Some((address.operand(0), offset)),
        Some(_) => None,
    }
}
