//! The values that are used after the region.

use crate::frontend::Output;
use crate::frontend::accesses::AccessTable;
use crate::frontend::cfg::{BlockId, LoopId};
use crate::frontend::control::FlowNode;
use crate::frontend::diagnostics::require_type;
use crate::frontend::domains::{DomainBuilder, Position, ProgramOrder};
use crate::frontend::index::IndexAnalysis;
use crate::frontend::region::RegionView;
use crate::llvm::{Opcode, Value};
use itertools::Itertools;
use tessera_model::error::Result;

/// Returns the phis of the exit block and the instructions that are used after it. Each is an
/// invariant input, or gets an element in `table` that is written at the exit.
pub fn record_live_outs(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    table: &mut AccessTable,
) -> Result<Vec<(Value, Output)>> {
    let (flow, view) = (indices.flow, indices.view);
    let mut live_outs = Vec::new();
    for phi in view.cfg.nodes[view.region.exit].block.phis() {
        let definitions =
            domains.build_edge_points(indices, phi, FlowNode::Exit, live_outs.len())?;
        live_outs.push((phi, definitions));
    }
    for (block, value) in flow.live_instructions() {
        if is_used_after_region(view, value, block) {
            let order = ProgramOrder::new(FlowNode::Exit, Position::LiveOut(live_outs.len()));
            let point = domains.build_point::<LoopId>(indices, order, FlowNode::Exit, &[], &[])?;
            live_outs.push((value, vec![(flow.skip_trivial_phis(value), point)]));
        }
    }
    let outputs = live_outs.into_iter().map(|(live_out, definitions)| {
        if let Ok(value) = definitions.iter().map(|pair| pair.0).all_equal_value()
            && (indices.analyse_value(value).is_some() || view.defining_block(value).is_none())
            && let Some(input) = indices.find_invariant(value)
        {
            return Ok((live_out, Output::Invariant(input)));
        }
        let element = table.add_live_out(require_type(live_out)?);
        for (value, point) in definitions {
            table.add_write(value, point, element.clone(), live_out);
        }
        Ok((live_out, Output::Result(element.array)))
    });
    outputs.collect()
}

/// Whether `value`, defined in `block`, has a use that the optimised version also reaches, other
/// than a phi of the exit block.
fn is_used_after_region(view: RegionView, value: Value, block: BlockId) -> bool {
    let RegionView { cfg, region, .. } = view;
    let is_outside = |block: BlockId| !region.contains(block);
    let is_later_use = |user: &Value| {
        let Some(user_block) = user.block().and_then(|block| cfg.block_id(block)) else {
            return false;
        };
        if user.has_opcode(Opcode::Phi) {
            let mut edges = user.incoming_values().into_iter().filter(|edge| edge.0 == value);
            return edges.any(|edge| cfg.block_id(edge.1).is_some_and(is_outside));
        }
        let is_failure_block = user_block != region.exit
            && !cfg.nodes[user_block].predecessors.iter().copied().any(is_outside);
        is_outside(user_block) && !is_failure_block
    };
    cfg.is_dominator(block, region.exit) && value.users().iter().any(is_later_use)
}
