//! Selects the regions of a function: sequences of adjacent nests, else single nests, else their
//! inner loops.
//!
//! The traversal runs from the end of the function to its start. The analysis of a region may look
//! through the instructions of an earlier one, which must therefore still be unmodified.

use super::pipeline::{self, Outcome};
use super::remarks::{self, NestReport};
use super::statistics::Phase;
use super::{FunctionContext, Mode};
use crate::codegen::FALLBACK;
use crate::frontend::{Cfg, LoopId, Region, check_region_supported};
use crate::llvm::{Block, Location, Value};
use itertools::Itertools;
use std::collections::HashMap;
use tessera_model::error::{Error, RejectReason, Result};
use tessera_model::limits::MAX_NESTS_PER_REGION;

/// A loop is identified by its header block here, because each replacement renumbers the CFG.
struct RegionSelector<'a> {
    run: &'a FunctionContext<'a>,
    cfg: Cfg,
    /// Computed before any replacement, since an unreachable original version is no longer a loop.
    locations: HashMap<Block, Option<Location>>,
    replaced_count: &'a mut usize,
    /// In reverse program order.
    reports: Vec<NestReport>,
}

/// Optimises the function of `run` and reports on each nest. `replaced_count` counts the regions of
/// the module that have been replaced.
pub fn optimise_function(run: &FunctionContext, replaced_count: &mut usize) {
    let cfg =
        run.statistics.time_silently(Phase::Detection, || Cfg::new(run.function, run.analyses));
    let locations = cfg.loops().map(|id| (cfg.header_block(id), locate_loop(run, &cfg, id)));
    let locations = locations.collect();
    let mut selector = RegionSelector { run, cfg, locations, replaced_count, reports: Vec::new() };
    if run.mode == Mode::Optimise && !run.target.is_supported {
        let nests = selector.list_child_nests(None);
        selector.record_error(&nests, RejectReason::UnsupportedTarget.into());
    } else {
        selector.visit_children(None);
    }
    selector.reports.reverse();
    remarks::report_nests(run, &selector.reports);
}

/// Returns the location in the metadata of loop `id`, or else that of an instruction in it.
fn locate_loop(run: &FunctionContext, cfg: &Cfg, id: LoopId) -> Option<Location> {
    let blocks = cfg.loop_blocks(id).rev().map(|block| cfg.nodes[block].block);
    let mut instructions = blocks.flat_map(Block::instructions);
    run.analyses
        .loop_location(cfg.header_block(id))
        .or_else(|| instructions.find_map(Value::location))
}

impl RegionSelector<'_> {
    fn find_loop(&self, header: Block) -> LoopId {
        let block = self.cfg.block_id(header);
        block.and_then(|id| self.cfg.loop_with_header(id)).expect("an unvisited loop still exists")
    }

    /// Returns the loops directly inside `parent` that are not the original version of a region.
    fn list_child_nests(&self, parent: Option<Block>) -> Vec<Block> {
        let children = self.cfg.child_loops(parent.map(|header| self.find_loop(header)));
        let headers = children.into_iter().map(|id| self.cfg.header_block(id));
        let marker = FALLBACK.to_string_lossy();
        headers
            .filter(|&header| self.run.analyses.loop_property(header, &marker).is_none())
            .collect()
    }

    fn visit_children(&mut self, parent: Option<Block>) {
        let mut unvisited = self.list_child_nests(parent);
        while !unvisited.is_empty() {
            let nests =
                unvisited.split_off(unvisited.len() - self.count_adjacent_nests(&unvisited));
            if nests.len() > 1 && self.try_region(&nests) {
                continue;
            }
            for &nest in nests.iter().rev() {
                let report_count = self.reports.len();
                if !self.try_region(&[nest]) {
                    let rejection = self.reports.split_off(report_count);
                    self.visit_children(Some(nest));
                    self.reports.extend(rejection);
                }
            }
        }
    }

    /// Returns the supported region whose outermost loops are exactly `nests`.
    fn detect_region(&self, nests: &[Block]) -> Result<Region> {
        self.run.statistics.time_silently(Phase::Detection, || {
            let (cfg, ids) =
                (&self.cfg, nests.iter().map(|&nest| self.find_loop(nest)).collect_vec());
            let region = Region::from_loops(cfg, ids[0], ids[ids.len() - 1])?;
            check_region_supported(cfg, &region, self.run.analyses)?;
            let mut pairs = ids.iter().map(|id| id.header()).tuple_windows();
            if pairs.all(|(a, b)| cfg.has_forward_path(a, b)) && region.outermost_loops(cfg) == ids
            {
                Ok(region)
            } else {
                Err(RejectReason::NonAdjacentNests.into())
            }
        })
    }

    /// Returns the length of the longest suffix of `nests` that forms one region, at least 1.
    fn count_adjacent_nests(&self, nests: &[Block]) -> usize {
        let lengths = 2..=nests.len().min(MAX_NESTS_PER_REGION);
        let is_region = |length: &usize| self.detect_region(&nests[nests.len() - length..]).is_ok();
        lengths.take_while(is_region).last().unwrap_or(1)
    }

    /// Tries to optimise `nests` as one region. Returns false if smaller regions should be tried.
    fn try_region(&mut self, nests: &[Block]) -> bool {
        let run = self.run;
        if run.options.max_nests.is_some_and(|limit| *self.replaced_count >= limit) {
            return true;
        }
        let heights = nests.iter().map(|&nest| self.cfg.nest_height(self.find_loop(nest)));
        if !pipeline::may_gain(run, heights.max().unwrap_or(0)) {
            // An inner loop needs no remark: the nest around it already has one.
            if self.cfg.loop_depth(self.find_loop(nests[0])) == 1 {
                self.record_error(nests, RejectReason::SingleLoop.into());
            }
            return true;
        }
        match self.process_region(nests) {
            Ok(outcomes) => {
                for (&nest, outcome) in nests.iter().zip(outcomes).rev() {
                    self.record_outcome(nest, Ok(outcome));
                }
                if run.mode == Mode::Optimise {
                    *self.replaced_count += 1;
                    let rebuild_cfg = || Cfg::new(run.function, run.analyses);
                    self.cfg = run.statistics.time_silently(Phase::Detection, rebuild_cfg);
                }
                true
            }
            Err(Error::Rejected(reason, _)) if nests.len() > 1 && !reason.is_unprofitable() => {
                false
            }
            Err(error) => {
                let is_final = error.is_unprofitable();
                self.record_error(nests, error);
                is_final
            }
        }
    }

    /// Runs the pipeline on the region of `nests`, and writes the attempt to the debug log.
    fn process_region(&self, nests: &[Block]) -> Result<Vec<Outcome>> {
        let (run, initial_budget) = (self.run, self.run.budget.get());
        run.statistics.log_debug(|| {
            let lines = nests.iter().map(|nest| self.locations[nest].map(Location::line));
            let lines =
                lines.map(|line| line.map_or("?".into(), |line| line.to_string())).join(", ");
            format!(
                "function {}: region with the nests at lines {lines}",
                run.function.value().name()
            )
        });
        let result =
            self.detect_region(nests).and_then(|r| pipeline::process_region(run, &self.cfg, &r));
        run.statistics.log_debug(|| {
            let spent = initial_budget - run.budget.get();
            match &result {
                Ok(_) => format!("  accepted, for {spent} of the budget"),
                Err(error) => {
                    format!(
                        "  rejected, for {spent} of the budget: {}",
                        remarks::format_error(error)
                    )
                }
            }
        });
        result
    }

    fn record_outcome(&mut self, nest: Block, outcome: Result<Outcome>) {
        self.reports.push(NestReport { location: self.locations[&nest], outcome });
    }

    fn record_error(&mut self, nests: &[Block], error: Error) {
        for &nest in nests.iter().rev() {
            self.record_outcome(nest, Err(error.clone()));
        }
    }
}
