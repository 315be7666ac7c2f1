//! The range of addresses that the region may access in each array.

use crate::frontend::accesses::{
    AccessRecord, AccessTable, ArrayReference, build_injectivity_check, compute_subscript_ranges,
};
use crate::frontend::control::FlowNode;
use crate::frontend::index::IndexAnalysis;
use itertools::Itertools;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::{
    AddressRange, Array, ArrayId, InvariantId, RowTableRange, Storage, byte_offset,
    split_row_offset,
};

pub struct Footprint {
    pub range: AddressRange,
    pub is_written: bool,
}

/// Returns the footprint of array `id`, or `None` for a temporary, and appends to `conditions` the
/// checks on its strides. An access counts even if no statement remains of it, because scalar
/// demotion has assumed that it aliases no other array.
pub fn compute_footprint(
    indices: &IndexAnalysis,
    table: &mut AccessTable,
    id: ArrayId,
    conditions: &mut Vec<Cond>,
) -> Result<Option<Footprint>> {
    let Array { element_size, storage: Storage::Memory { base, mut strides, .. }, .. } =
        table.arrays[id].clone()
    else {
        return Ok(None);
    };
    let records = table.records.iter().filter(|record| record.element.array == id).collect_vec();
    let references = records.iter().map(|AccessRecord { point, element, .. }| ArrayReference {
        domain: &point.domain,
        subscripts: &element.subscripts,
        bytes: element.ty.bytes(),
    });
    let references = references.collect_vec();
    let mut ranges = compute_subscript_ranges(&references, element_size)?;
    let is_written = records.iter().any(|record| record.is_write);
    let mut rows = None;
    if indices.symbols.is_row_base(base) {
        let (dim, step) = find_row_dimension(indices, base, &strides, &records)?;
        let ((first, last), _) = (ranges.remove(dim), strides.remove(dim));
        rows = Some(RowTableRange { first: first * step, last: last * step, step });
    }
    conditions.extend(strides.iter().map(|stride| Cond::le(0, stride.clone())));
    if is_written {
        conditions.push(build_injectivity_check(&ranges, &strides, element_size));
    }
    if let Storage::Memory { rows: used_rows, .. } = &mut table.arrays[id].storage {
        used_rows.clone_from(&rows);
    }
    let (low, high): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
    let (mut start, mut end) =
        (byte_offset(&low, &strides), byte_offset(&high, &strides) + element_size);
    let is_linear = references.iter().flat_map(|each| each.subscripts).all(IndexExpr::is_linear);
    if rows.is_none() && strides.len() > 1 && is_linear {
        let (leading, trailing) =
            measure_unaccessed_corners(&references, element_size, &strides, (&low, &high))?;
        (start, end) = (start + leading, end - trailing);
    }
    Ok(Some(Footprint { range: AddressRange { base, start, end, rows }, is_written }))
}

/// Returns the one dimension of `strides` that indexes the table of row pointers of `base`, and
/// its stride in the table. The run-time checks read the table, so one of `records` must execute
/// unconditionally.
fn find_row_dimension(
    indices: &IndexAnalysis,
    base: InvariantId,
    strides: &[IndexExpr],
    records: &[&AccessRecord],
) -> Result<(usize, i128)> {
    let is_unconditional = |AccessRecord { point, .. }: &&AccessRecord| {
        let FlowNode::Block(block) = point.last_node else { return false };
        point.loops.len() == indices.view.enclosing_loops(block).len()
            && indices.flow.is_unconditional(block)
    };
    let describe_array = || indices.symbols.describe_base(base, indices.view.cfg.function);
    let origin = records[0].origin;
    if indices.invariants.has_clobberable_load || !records.iter().any(is_unconditional) {
        return Err(RejectReason::ConditionalRowTable { array: describe_array() }.caused_by(origin));
    }
    let steps = strides.iter().map(|stride| split_row_offset(stride, &indices.symbols.params).0);
    let row_dimension =
        steps.enumerate().filter(|(_, step)| !step.equals_constant(0)).exactly_one().ok();
    row_dimension.and_then(|(dim, step)| Some((dim, step.as_constant()?))).ok_or_else(|| {
        RejectReason::IrregularRowTable { array: describe_array() }.caused_by(origin)
    })
}

/// Returns how many bytes at the start and at the end of the box from `low` to `high` are never
/// accessed, because the last two subscripts span a triangle. Another array may occupy them.
fn measure_unaccessed_corners(
    references: &[ArrayReference],
    element_size: i128,
    strides: &[IndexExpr],
    (low, high): (&[IndexExpr], &[IndexExpr]),
) -> Result<(IndexExpr, IndexExpr)> {
    let (row, column) = (strides.len() - 2, strides.len() - 1);
    let add_last_two =
        |subscripts: &[IndexExpr]| subscripts[row].clone() + subscripts[column].clone();
    let sums = references.iter().map(|each| [add_last_two(each.subscripts)]).collect_vec();
    let diagonals =
        references.iter().zip(&sums).map(|(each, sum)| ArrayReference { subscripts: sum, ..*each });
    let (first, last) = compute_subscript_ranges(&diagonals.collect_vec(), element_size)?.remove(0);
    let stride = strides[row].clone().min(strides[column].clone());
    Ok(((first - add_last_two(low)) * stride.clone(), (add_last_two(high) - last) * stride))
}
