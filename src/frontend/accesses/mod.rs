//! The memory-access stage: from loads, stores and bulk operations to accesses to arrays.

mod delinearise;
mod descriptors;
mod memory_accesses;
mod subscript_ranges;
mod table;
mod vectorisable;

pub use delinearise::split_factors;
pub use memory_accesses::{collect_memory_accesses, find_stack_objects};
pub use subscript_ranges::{ArrayReference, build_injectivity_check, compute_subscript_ranges};
pub use table::{AccessRecord, AccessTable, AccessedValue};
pub use vectorisable::is_trivially_vectorisable;

use super::domains::{DomainBuilder, ProgramOrder, ProgramPoint};
use super::index::{DomainLoop, IndexAnalysis};
use delinearise::{LinearReference, delinearise_accesses};
use itertools::Itertools;
use memory_accesses::MemoryAccess;
use tessera_model::error::{RejectReason, Result};
use tessera_model::scop::{Access, Array, Storage};

/// Creates an array for each base pointer of `accesses`, and a record for each access.
pub fn build_access_table(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    accesses: Vec<MemoryAccess>,
) -> Result<AccessTable> {
    let points = build_access_points(indices, domains, &accesses)?;
    let mut table = AccessTable::default();
    for base in accesses.iter().map(|access| access.base).unique() {
        let group = accesses.iter().zip(&points).filter(|pair| pair.0.base == base).collect_vec();
        let references = group.iter().map(|(access, point)| LinearReference {
            domain: &point.domain,
            offset: &access.offset,
            bytes: access.ty.bytes(),
        });
        let is_written = group.iter().any(|(access, _)| access.is_write);
        let shape = delinearise_accesses(indices.symbols, &references.collect_vec(), is_written)?;
        let Some(shape) = shape else {
            let array = indices.symbols.describe_base(base, indices.view.cfg.function);
            return Err(RejectReason::NotDelinearisable { array }.caused_by(group[0].0.instruction));
        };
        let alignments = group.iter().map(|(access, _)| access.instruction.alignment());
        let align = 1 << alignments.fold(shape.element_size as u32, u32::min).trailing_zeros();
        let storage = Storage::Memory { base, strides: shape.strides, align, rows: None };
        let name = format!("A{}", table.arrays.len());
        let array = table.arrays.push_and_get_key(Array {
            name,
            element_size: shape.element_size,
            storage,
        });
        for ((access, point), index) in group.into_iter().zip(shape.subscripts) {
            table.records.push(AccessRecord {
                point: point.clone(),
                element: Access { array, subscripts: index, ty: access.ty },
                is_write: access.is_write,
                value: access.value,
                origin: access.instruction,
            });
        }
    }
    Ok(table)
}

/// Returns the program point of each of `accesses`. Consecutive ones in a block share a domain.
fn build_access_points(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    accesses: &[MemoryAccess],
) -> Result<Vec<ProgramPoint>> {
    let flow = indices.flow;
    let mut points: Vec<ProgramPoint> = Vec::new();
    for MemoryAccess { block, position, bulk_loops, .. } in accesses {
        let natural_loops =
            flow.view.enclosing_loops(*block).iter().map(|&id| DomainLoop::from(id));
        let loops = natural_loops.chain(bulk_loops.iter().map(|&id| id.into())).collect_vec();
        let order = ProgramOrder::new(*block, *position);
        points.push(match points.last() {
            Some(previous) if previous.last_node == order.node && previous.loops == loops => {
                ProgramPoint { order, ..previous.clone() }
            }
            _ => {
                domains.build_point(indices, order, order.node, &loops, flow.block_path(*block))?
            }
        });
    }
    Ok(points)
}
