//! Builds the SCoP of a region. No stage of the front end modifies the IR.
//!
//! In every index expression of this directory, iterator `d` counts from 0 the iterations of the
//! region's loop at depth `d` around the program point in question.

mod accesses;
mod assumptions;
mod cfg;
mod checks;
mod contraction;
mod control;
mod detection;
mod diagnostics;
mod domains;
mod index;
mod operations;
mod region;
mod scalars;
mod statements;
mod symbols;

pub use cfg::{BlockId, Cfg, LoopId};
pub use contraction::FpModel;
pub use detection::check_region_supported;
pub use region::Region;

use crate::llvm::{AnalysisManager, Value};
use domains::DomainBuilder;
use index::IndexState;
use isl_rs::Context;
use operations::OperationBuilder;
use region::RegionView;
use std::collections::BTreeMap;
use symbols::SymbolTable;
use tessera_model::error::{RejectReason, Result};
use tessera_model::scop::{self, ArrayId, InvariantId, Scop, SourceLoop, ValueId};
use typed_index_collections::TiVec;

/// The IR values that a SCoP refers to.
pub struct Bindings {
    /// The values that `Invariant::External` and `Stmt::origin` refer to.
    pub values: TiVec<ValueId, Value>,
    /// The live-outs: the phis of the exit block, and the instructions that are used after it.
    pub outputs: Vec<(Value, Output)>,
    /// Stack objects whose lifetime starts or ends inside the region.
    pub stack_objects: Vec<Value>,
}

/// The source of a live-out value in the optimised version.
#[derive(Clone, Copy)]
pub enum Output {
    Invariant(InvariantId),
    Result(ArrayId),
}

/// Builds the SCoP of `region`, which must have passed [`check_region_supported`]. Unless
/// `accepts_vectorisable`, a nest that only threads could speed up is rejected before any isl work.
pub fn build_scop(
    cfg: &Cfg,
    region: &Region,
    analyses: AnalysisManager,
    fp: FpModel,
    accepts_vectorisable: bool,
    isl: &Context,
) -> Result<(Scop, Bindings)> {
    let view = RegionView { cfg, region, analyses };
    let mut state = IndexState::new(OperationBuilder { semantics: fp.semantics });
    let flow = control::build_control_flow(view, &mut state)?;
    let indices = &mut state.analyse_under(&flow);

    let accesses = accesses::collect_memory_accesses(indices)?;
    if !accepts_vectorisable && accesses::is_trivially_vectorisable(indices, &accesses) {
        return Err(RejectReason::TriviallyVectorisable.into());
    }
    let domains = DomainBuilder::new(checks::build_context(indices, isl)?, isl);
    let mut table = accesses::build_access_table(indices, &domains, accesses)?;
    let outputs = scalars::demote_scalars(indices, &domains, &mut table)?;
    let stmts = statements::build_statements(indices, &mut table, fp.partial_fusions)?;
    let guard = checks::build_run_time_checks(indices, &domains, &mut table, &stmts)?;

    let stack_objects = accesses::find_stack_objects(&flow);
    let SymbolTable { inputs, params, values } = state.symbols;
    let (arrays, context) = (table.arrays, domains.context);
    let (loops, totals) = (describe_source_loops(view), BTreeMap::new());
    let mut scop = Scop {
        invariants: inputs,
        params,
        arrays,
        stmts,
        loops,
        reduction_targets: totals,
        runtime_checks: guard,
        context,
    };
    scop.split_affine_branches()?;
    Ok((scop, Bindings { values, outputs, stack_objects }))
}

/// Returns the line and the hints of each loop of the region, by its id in the SCoP.
fn describe_source_loops(view: RegionView) -> BTreeMap<scop::LoopId, SourceLoop> {
    let RegionView { cfg, region, analyses } = view;
    let describe_loop = |id: LoopId| {
        let header = cfg.header_block(id);
        let hints = analyses.read_loop_hints(header);
        let line = analyses.loop_location(header).map(|location| location.line());
        (id.scop_id(), SourceLoop { line, hints, is_interior: false })
    };
    region.loops(cfg).map(describe_loop).collect()
}
