//! Single-entry, single-exit regions of a function.

use super::cfg::{BlockId, Cfg, LoopId};
use crate::llvm::{AnalysisManager, Opcode, Value};
use itertools::Itertools;
use std::collections::BTreeSet;
use tessera_model::error::{RejectReason, Result};
use tessera_model::limits::MAX_ENTRY_CANDIDATES;

pub struct Region {
    /// The block before the region. If it is also the first of `blocks`, the region starts at its
    /// terminator; otherwise on its edge to the first of `blocks`, a loop header.
    pub before: BlockId,
    /// In ascending order.
    pub blocks: Vec<BlockId>,
    pub exit: BlockId,
    /// The number of loops around the region.
    pub outer_depth: usize,
}

impl Region {
    /// Returns the smallest region that contains the sibling loops from `first` to `last`.
    /// Edges to failure blocks do not count as exits.
    pub fn from_loops(cfg: &Cfg, first: LoopId, last: LoopId) -> Result<Region> {
        let header = first.header();
        for id in Cfg::block_range(header, cfg.last_block(last)) {
            let node = &cfg.nodes[id];
            let is_back_edge = |to: BlockId| node.loops.iter().any(|each| each.header() == to);
            if !node.successors.iter().all(|&to| to > id || is_back_edge(to)) {
                return Err(RejectReason::IrreducibleControlFlow.caused_by(node.block.terminator()));
            }
        }
        let outer_loops = &cfg.nodes[header].loops[..cfg.loop_depth(first) - 1];
        let entering = cfg.nodes[header].predecessors.iter().filter(|&&from| from < header);
        let on_edge = entering.exactly_one().ok().map(|&before| (before, header));
        let dominators = cfg.dominator_chain(header).skip(1);
        let at_branch = dominators
            .take_while(|&block| cfg.nodes[block].loops == outer_loops)
            .map(|before| (before, before));
        let entries = on_edge.into_iter().chain(at_branch.take(MAX_ENTRY_CANDIDATES));
        let has_splittable_edges = |block: BlockId| {
            let opcode = cfg.nodes[block].block.terminator().opcode();
            !matches!(opcode, Some(Opcode::IndirectBr | Opcode::CallBr))
        };
        entries
            .filter(|&(before, _)| has_splittable_edges(before))
            .find_map(|(before, start)| Self::from_entry(cfg, before, start, last))
            .ok_or(RejectReason::NoSingleExitRegion.into())
    }

    /// Adds blocks from `start` until the region contains the loop `last` and has one exit.
    fn from_entry(cfg: &Cfg, before: BlockId, start: BlockId, last: LoopId) -> Option<Region> {
        let (last_block, outer_depth) = (cfg.last_block(last), cfg.loop_depth(last) - 1);
        let outer_loops = &cfg.nodes[last.header()].loops[..outer_depth];
        let mut blocks = Vec::new();
        let mut frontier = BTreeSet::from([start]);
        while frontier.len() > 1 || blocks.last().is_none_or(|&block| block < last_block) {
            let id = frontier.pop_first()?;
            let node = &cfg.nodes[id];
            let is_ascending = blocks.last().is_none_or(|&previous| previous < id);
            let is_in_later_loop = id > last_block && node.loops.len() != outer_depth;
            if !is_ascending || is_in_later_loop || !node.loops.starts_with(outer_loops) {
                return None;
            }
            blocks.push(id);
            let is_back_edge =
                |to: BlockId| node.loops[outer_depth..].iter().any(|each| each.header() == to);
            let targets = node.successors.iter().filter(|&&to| !is_back_edge(to));
            frontier.extend(targets.filter(|&&to| !cfg.nodes[to].is_failure));
        }
        let region = Region { before, blocks, exit: frontier.pop_first()?, outer_depth };
        let mut sources = region.blocks[1..].iter().flat_map(|&id| &cfg.nodes[id].predecessors);
        let has_one_entry = sources.all(|&from| region.contains(from));
        let is_exit_outside = !region.blocks[1..].contains(&region.exit);
        (has_one_entry && is_exit_outside && region.contains(last.header())).then_some(region)
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Whether all instructions of `block`, not only its terminator, are in the region.
    pub fn contains_body(&self, block: BlockId) -> bool {
        self.contains(block) && block != self.before
    }

    pub fn loops(&self, cfg: &Cfg) -> impl Iterator<Item = LoopId> {
        let blocks = self.blocks.iter().filter(|&&block| block != self.before);
        blocks.filter_map(|&block| cfg.loop_with_header(block))
    }

    pub fn outermost_loops(&self, cfg: &Cfg) -> Vec<LoopId> {
        self.loops(cfg).filter(|&id| cfg.loop_depth(id) == self.outer_depth + 1).collect()
    }
}

/// A region with its CFG: the structural queries that every stage needs.
#[derive(Clone, Copy)]
pub struct RegionView<'a> {
    pub cfg: &'a Cfg,
    pub region: &'a Region,
    pub analyses: AnalysisManager,
}

impl<'a> RegionView<'a> {
    /// Returns the region's loops around `block`, outermost first.
    pub fn enclosing_loops(self, block: BlockId) -> &'a [LoopId] {
        if self.region.contains(block) {
            &self.cfg.nodes[block].loops[self.region.outer_depth..]
        } else {
            &[]
        }
    }

    /// Returns the region's loops around the forward edges into `block`.
    pub fn loops_at_entry(self, block: BlockId) -> &'a [LoopId] {
        match self.enclosing_loops(block) {
            [outer @ .., innermost] if innermost.header() == block => outer,
            loops => loops,
        }
    }

    /// Returns the block of `value`, if the region computes it.
    pub fn defining_block(self, value: Value) -> Option<BlockId> {
        self.cfg.block_id(value.block()?).filter(|&block| self.region.contains_body(block))
    }

    pub fn terminator(self, block: BlockId) -> Value {
        self.cfg.nodes[block].block.terminator()
    }

    pub fn branch_condition(self, block: BlockId) -> Option<Value> {
        self.cfg.nodes[block].block.condition()
    }

    /// Returns the source of the only back edge of loop `id`. It must not be in an inner loop.
    pub fn find_latch(self, id: LoopId) -> Result<BlockId> {
        let sources = self.cfg.nodes[id.header()].predecessors.iter().copied();
        let latches = sources.filter(|&from| self.enclosing_loops(from).contains(&id));
        let latch = latches.exactly_one().ok();
        let latch = latch.filter(|&latch| self.enclosing_loops(latch).last() == Some(&id));
        latch.ok_or_else(|| RejectReason::NoUniqueLatch.caused_by(self.terminator(id.header())))
    }

    /// Returns the block whose branch ends loop `id`: the latch, or the header of an unrotated
    /// loop.
    pub fn find_exiting_block(self, id: LoopId) -> Result<BlockId> {
        let latch = self.find_latch(id)?;
        Ok(if self.cfg.nodes[latch].successors.len() == 1 { id.header() } else { latch })
    }

    pub fn is_failure(self, block: BlockId) -> bool {
        self.cfg.nodes[block].is_failure && block != self.region.exit
    }

    /// Returns the value of `phi` on the edge from its predecessor `from`.
    pub fn incoming_value(self, phi: Value, from: BlockId) -> Value {
        let pair =
            phi.incoming_values().into_iter().find(|pair| pair.1 == self.cfg.nodes[from].block);
        pair.expect("a phi has a value for each predecessor").0
    }
}
