//! The scalar-demotion stage. Demotes each non-induction phi to a memory location, which reverses
//! LICM's scalar promotion and GVN's load elimination.
//!
//! In order of preference, the location is an array element that already holds the phi's value, the
//! element that its last value is stored to, or a temporary. The phi then becomes an ordinary read.

mod available;
mod live_outs;
mod phis;

use super::Output;
use super::accesses::{AccessRecord, AccessTable, AccessedValue};
use super::diagnostics::require_type;
use super::domains::{DomainBuilder, Position, ProgramPoint, Step};
use super::index::IndexAnalysis;
use super::operations::match_operation;
use crate::frontend::control::ControlFlow;
use crate::llvm::Value;
use itertools::Itertools;
use phis::DataPhi;
use std::cmp::Reverse;
use tessera_model::error::Result;
use tessera_model::scop::{Access, Op};

/// The number of operations between a phi and a stored value that still counts as its result.
const MAX_EPILOGUE_DEPTH: usize = 4;

/// Adds to `table` the accesses of the data phis, the live-outs and the calls that set `errno`.
/// Returns the live-outs.
pub fn demote_scalars(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    table: &mut AccessTable,
) -> Result<Vec<(Value, Output)>> {
    let phis = phis::collect_data_phis(indices, domains)?;
    let mut phis = available::read_from_available_elements(indices, table, phis)?;
    let live_outs = live_outs::record_live_outs(indices, domains, table)?;
    record_errno_calls(indices, domains, table)?;
    // The phis that consume a value are demoted first, so that its producers can share the element.
    phis.sort_by_key(|phi| Reverse(phi.last_point().order));
    for phi in phis {
        let element = find_final_element(indices, table, &phi)?;
        let element =
            element.unwrap_or_else(|| table.add_temporary(phi.ty, phi.incoming[0].1.loops.len()));
        for (value, point) in phi.incoming.iter().chain(&phi.backedge) {
            table.add_write(*value, point.clone(), element.clone(), phi.value);
        }
        table.records.push(phi.build_read(element));
    }
    Ok(live_outs)
}

/// Returns an element that is overwritten with a function of the last value of `phi`, and that
/// nothing accesses from the phi's first incoming edge until then.
fn find_final_element(
    indices: &mut IndexAnalysis,
    table: &AccessTable,
    phi: &DataPhi,
) -> Result<Option<Access>> {
    let (flow, entry) = (indices.flow, &phi.incoming[0].1);
    let sources = phi.backedge.iter().map(|pair| pair.0).chain([phi.value]).collect_vec();
    let is_consumer = |record: &&AccessRecord| {
        let AccessedValue::Ssa(value) = record.value else { return false };
        let point = &record.point;
        record.is_write
            && record.element.ty == phi.ty
            && point.loops == entry.loops
            && point.order > phi.last_point().order
            && point.predicate.is_empty()
            && phi.point.predicate.is_empty()
            && is_computed_from(flow, value, &sources, MAX_EPILOGUE_DEPTH)
    };
    let mut start = ProgramPoint::clone(entry);
    start.order.position = Position::BeforeIncomingEdges;
    for write in table.records.iter().filter(is_consumer).sorted_by_key(|write| write.point.order) {
        let mut is_always_written = true;
        for (_, point) in &phi.incoming {
            is_always_written &= point.domain.is_subset(&write.point.domain)?;
        }
        if is_always_written
            && table.is_unaccessed(indices, &write.element, &start, &write.point)?
        {
            return Ok(Some(write.element.clone()));
        }
    }
    Ok(None)
}

/// Whether at most `max_depth` operations lead from one of `sources` to `value`.
fn is_computed_from(flow: &ControlFlow, value: Value, sources: &[Value], max_depth: usize) -> bool {
    let value = flow.skip_trivial_phis(value);
    let is_derived = |operand| is_computed_from(flow, operand, sources, max_depth - 1);
    sources.contains(&value)
        || max_depth > 0
            && flow.view.defining_block(value).is_some()
            && match_operation(value, flow.view.analyses).is_some()
            && value.operands().into_iter().any(is_derived)
}

/// Stores the result of each call that may set `errno`, unless its block already does. The call
/// then has a statement, and executes in exactly its original iterations.
fn record_errno_calls(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    table: &mut AccessTable,
) -> Result<()> {
    let flow = indices.flow;
    for (block, call) in flow.live_instructions() {
        let is_store = |r: &AccessRecord| r.has_value(call) && r.point.order.node == block.into();
        if matches!(
            match_operation(call, flow.view.analyses),
            Some(Op::Call { sets_errno: true, .. })
        ) && !table.records.iter().any(is_store)
        {
            let position = Position::from_instruction(flow.view.cfg, block, call, Step::Write);
            let point = domains.build_block_point(indices, block, position)?;
            let element = table.add_temporary(require_type(call)?, point.loops.len());
            table.add_write(call, point, element, call);
        }
    }
    Ok(())
}
