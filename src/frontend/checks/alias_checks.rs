//! The pairs of address ranges that must be disjoint.

use super::address_ranges::Footprint;
use crate::frontend::index::IndexAnalysis;
use crate::frontend::symbols::SymbolTable;
use itertools::Itertools;
use tessera_model::error::{RejectReason, Result};
use tessera_model::limits;
use tessera_model::scop::{AddressRange, Invariant, InvariantId, Type};

/// Rejects a region that has `errno` among its `footprints`.
pub fn check_errno_unaccessed(symbols: &SymbolTable, footprints: &[Footprint]) -> Result<()> {
    let bases = footprints.iter().filter_map(|each| symbols.outside_value(each.range.base));
    let mut callees = bases.filter_map(|base| base.callee());
    if callees.any(|callee| callee.value().name() == "__errno_location") {
        return Err(RejectReason::ErrnoAccess.into());
    }
    Ok(())
}

/// Pairs each written range of `footprints` with the other footprints, its own rows and the hoisted
/// loads, except where LLVM's alias analysis proves them disjoint.
pub fn build_alias_checks(
    indices: &IndexAnalysis,
    footprints: &[Footprint],
) -> Result<Vec<(AddressRange, AddressRange)>> {
    check_row_tables(indices, footprints)?;
    let written = footprints.iter().filter(|each| each.is_written).map(|each| &each.range);
    let array_pairs = footprints
        .iter()
        .array_combinations()
        .filter(|[a, b]| a.is_written || b.is_written)
        .map(|[a, b]| (&a.range, &b.range));
    let row_pairs =
        written.clone().filter(|range| range.rows.is_some()).map(|range| (range, range));
    let load_pairs = written.cartesian_product(&indices.invariants.hoisted_load_ranges);
    let pairs = array_pairs.chain(row_pairs).chain(load_pairs);
    let pairs = pairs.filter(|(a, b)| may_alias(indices, a.base, b.base));
    let pairs = pairs.map(|(a, b)| (a.clone(), b.clone())).collect_vec();
    limits::ALIAS_CHECKS.check_count(pairs.len())?;
    Ok(pairs)
}

/// Rejects `footprints` that write a table of row pointers, or reach a swapped buffer in two ways.
fn check_row_tables(indices: &IndexAnalysis, footprints: &[Footprint]) -> Result<()> {
    let symbols = &*indices.symbols;
    let describe_array = |base| symbols.describe_base(base, indices.view.cfg.function);
    let is_table =
        |&base: &InvariantId| symbols.inputs.contains(&(Type::Pointer, Invariant::Rows(base)));
    let mut written = footprints.iter().filter(|each| each.is_written).map(|each| each.range.base);
    if let Some(table) = written.find(is_table) {
        return Err(RejectReason::WrittenRowTable { array: describe_array(table) }.into());
    }
    let bases = footprints.iter().map(|each| each.range.base);
    let buffers = bases.clone().filter_map(|base| symbols.swapped_buffers(base)).flatten().copied();
    match buffers.chain(bases).duplicates().next() {
        Some(base) => Err(RejectReason::AliasedSwapBuffer { array: describe_array(base) }.into()),
        None => Ok(()),
    }
}

fn may_alias(indices: &IndexAnalysis, a: InvariantId, b: InvariantId) -> bool {
    let [Some(a), Some(b)] = [a, b].map(|base| indices.symbols.outside_value(base)) else {
        return true;
    };
    indices.view.analyses.may_alias(indices.view.cfg.function, (a, None), (b, None))
}
