//! Recognises the commonest nest with nothing to gain: one pass along the rows of its arrays.

use super::memory_accesses::MemoryAccess;
use crate::frontend::index::IndexAnalysis;
use itertools::Itertools;

/// Whether the region is a nest of two loops whose inner loop moves each of `accesses` by at most
/// two elements, and carries no dependence other than an integer reduction.
pub fn is_trivially_vectorisable(indices: &mut IndexAnalysis, accesses: &[MemoryAccess]) -> bool {
    let view = indices.view;
    let Some([_, inner]) = view.region.loops(view.cfg).collect_array() else { return false };
    let has_short_stride = |access: &MemoryAccess| {
        let stride = access.offset.coefficient(1).and_then(|stride| stride.as_constant());
        stride.is_some_and(|stride| stride.abs() <= 2 * access.ty.bytes())
    };
    let is_independent = |write: &MemoryAccess| {
        let mut same_array = accesses.iter().filter(|other| other.base == write.base);
        write.offset.uses_iterator(0)
            && write.offset.uses_iterator(1)
            && same_array.all(|other| other.offset == write.offset)
    };
    let writes = accesses.iter().filter(|access| access.is_write).collect_vec();
    view.enclosing_loops(inner.header()).len() == 2
        && accesses.iter().all(|access| access.bulk_loops.is_empty() && has_short_stride(access))
        && writes.iter().copied().all(is_independent)
        && view.cfg.header_block(inner).phis().all(|phi| {
            writes.is_empty() && phi.ty().is_some_and(|ty| !ty.is_float())
                || indices.analyse_value(phi).is_some()
        })
}
