//! A numbered snapshot of a function's control-flow graph, dominators and loops.

use crate::llvm::{AnalysisManager, Block, Function, Opcode};
use derive_more::{From, Into};
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};
use std::collections::HashMap;
use tessera_model::scop;
use typed_index_collections::TiVec;

/// The blocks of each loop have consecutive ids that start at its header. In reducible control
/// flow, every edge other than a back edge leads to a greater id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, From, Into)]
pub struct BlockId(usize);

/// A natural loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId(BlockId);

impl LoopId {
    pub fn header(self) -> BlockId {
        self.0
    }

    /// The id of the loop in a SCoP. It is less than the function's block count.
    pub fn scop_id(self) -> scop::LoopId {
        usize::from(self.0).into()
    }
}

pub struct Cfg {
    pub function: Function,
    pub nodes: TiVec<BlockId, Node>,
    block_ids: HashMap<Block, BlockId>,
}

pub struct Node {
    pub block: Block,
    pub successors: Vec<BlockId>,
    pub predecessors: Vec<BlockId>,
    pub dominator: Option<BlockId>,
    /// The enclosing loops, outermost first.
    pub loops: Vec<LoopId>,
    /// Every path from the block ends in a call that does not return, as after a failed bounds
    /// check.
    pub is_failure: bool,
}

impl Cfg {
    pub fn new(function: Function, analyses: AnalysisManager) -> Cfg {
        let blocks = function.blocks();
        let positions: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut graph = DiGraphMap::<usize, ()>::new();
        for (from, block) in blocks.iter().enumerate() {
            graph.add_node(from);
            graph.extend(block.successors().iter().map(|to| (from, positions[to])));
        }
        let postorder = DfsPostOrder::new(&graph, 0).iter(&graph).collect_vec();
        let ranks: HashMap<_, _> =
            postorder.iter().rev().map(|&n| blocks[n]).zip(0usize..).collect();
        let headers = |block| analyses.loop_headers(block).collect_vec().into_iter().rev();
        let order = ranks.keys().copied().sorted_by_cached_key(|&block| {
            headers(block).chain([block]).map(|b| ranks[&b]).collect_vec()
        });
        let order = order.collect_vec();
        let block_ids: HashMap<_, _> = order.iter().copied().zip((0..).map(BlockId)).collect();
        let build_node = |&block: &Block| Node {
            block,
            successors: block.successors().iter().map(|to| block_ids[to]).collect(),
            predecessors: Vec::new(),
            dominator: analyses.immediate_dominator(block).map(|dominator| block_ids[&dominator]),
            loops: headers(block).map(|header| LoopId(block_ids[&header])).collect(),
            is_failure: false,
        };
        let mut cfg = Cfg { function, nodes: order.iter().map(build_node).collect(), block_ids };
        for from in cfg.nodes.keys().collect_vec() {
            for to in cfg.nodes[from].successors.clone() {
                cfg.nodes[to].predecessors.push(from);
            }
        }
        cfg.mark_failures();
        cfg
    }

    /// Sets `is_failure`. A loop's only exit is not a failure, even if it leads to a call of
    /// `exit`.
    fn mark_failures(&mut self) {
        for id in self.nodes.keys().rev().collect_vec() {
            let Node { block, successors, loops, .. } = &self.nodes[id];
            let is_failure = |&to: &BlockId| to > id && self.nodes[to].is_failure;
            let terminator = block.terminator();
            self.nodes[id].is_failure = loops.is_empty()
                && match terminator.opcode() {
                    Some(Opcode::Unreachable) => true,
                    Some(Opcode::Invoke) => is_failure(&successors[0]),
                    _ => terminator.is_branch() && successors.iter().all(is_failure),
                };
        }
        for id in self.loops().collect_vec() {
            let targets = self.loop_blocks(id).flat_map(|block| &self.nodes[block].successors);
            let exits = targets.map(|&to| &self.nodes[to]).filter(|to| !to.loops.contains(&id));
            if exits.into_iter().all(|exit| exit.is_failure) {
                for to in self.nodes[self.last_block(id)].successors.clone() {
                    self.nodes[to].is_failure = false;
                }
            }
        }
    }

    /// Returns the id of `block`, or `None` if it is unreachable.
    pub fn block_id(&self, block: Block) -> Option<BlockId> {
        self.block_ids.get(&block).copied()
    }

    pub fn loop_with_header(&self, block: BlockId) -> Option<LoopId> {
        self.nodes[block].loops.last().copied().filter(|id| id.header() == block)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.loop_with_header(block).is_some()
    }

    pub fn header_block(&self, id: LoopId) -> Block {
        self.nodes[id.header()].block
    }

    pub fn loops(&self) -> impl Iterator<Item = LoopId> {
        self.nodes.keys().filter_map(|block| self.loop_with_header(block))
    }

    pub fn last_block(&self, id: LoopId) -> BlockId {
        let nodes = self.nodes[id.header()..].iter();
        BlockId(id.header().0 + nodes.take_while(|node| node.loops.contains(&id)).count() - 1)
    }

    /// Returns the blocks from `first` to `last`, inclusive.
    pub fn block_range(first: BlockId, last: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        (first.0..=last.0).map(BlockId)
    }

    pub fn loop_blocks(&self, id: LoopId) -> impl DoubleEndedIterator<Item = BlockId> {
        Self::block_range(id.header(), self.last_block(id))
    }

    /// Returns 1 for an outermost loop.
    pub fn loop_depth(&self, id: LoopId) -> usize {
        self.nodes[id.header()].loops.len()
    }

    /// Returns the depth of the nest whose outermost loop is `id`: 1 for an innermost loop.
    pub fn nest_height(&self, id: LoopId) -> usize {
        let deepest = self.loop_blocks(id).map(|block| self.nodes[block].loops.len()).max();
        deepest.unwrap_or(0) + 1 - self.loop_depth(id)
    }

    /// Returns the loops directly inside `parent`, or the outermost loops if it is `None`.
    pub fn child_loops(&self, parent: Option<LoopId>) -> Vec<LoopId> {
        let parent_of = |id: LoopId| self.nodes[id.header()].loops.iter().rev().nth(1).copied();
        self.loops().filter(|&id| parent_of(id) == parent).collect()
    }

    /// Returns `block` and its dominators, nearest first.
    pub fn dominator_chain(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| self.nodes[block].dominator)
    }

    pub fn is_dominator(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominator_chain(block).take_while(|&id| id >= dominator).contains(&dominator)
    }

    /// Whether a path of forward edges leads from `from` to `to`.
    pub fn has_forward_path(&self, from: BlockId, to: BlockId) -> bool {
        let mut reached = vec![from];
        for block in Self::block_range(from, to).skip(1) {
            if self.nodes[block].predecessors.iter().any(|p| reached.binary_search(p).is_ok()) {
                reached.push(block);
            }
        }
        reached.last() == Some(&to)
    }
}
