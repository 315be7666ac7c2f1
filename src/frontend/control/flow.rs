//! The result of the control-flow stage, and the queries on it.

use crate::frontend::cfg::{BlockId, LoopId};
use crate::frontend::region::RegionView;
use crate::llvm::{Opcode, Value};
use derive_more::From;
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};
use tessera_model::index::Cond;

/// A block, or the region's exit. The exit sorts last whatever its block's id, which may even be
/// that of the region's entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, From)]
pub enum FlowNode {
    Block(BlockId),
    Exit,
}

/// A formula over the outcomes of branches, with short-circuit evaluation.
#[derive(Debug, Clone, PartialEq)]
pub enum PathCondition {
    Branch { block: BlockId, taken: bool },
    All(Vec<PathCondition>),
    Any(Vec<PathCondition>),
}

impl PathCondition {
    pub fn branch_count(&self) -> usize {
        match self {
            Self::Branch { .. } => 1,
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::branch_count).sum(),
        }
    }
}

/// A forward edge that can be taken under the assumptions.
#[derive(Clone)]
pub struct LiveEdge {
    pub source: BlockId,
    /// The edge is taken exactly when all of these hold.
    pub path: Vec<PathCondition>,
}

#[derive(Default)]
pub struct BlockPredicate {
    pub incoming: Vec<LiveEdge>,
    pub successors: Vec<FlowNode>,
    /// The immediate dominator over live edges.
    pub dominator: Option<BlockId>,
    /// The block executes exactly when all of these hold.
    pub path: Vec<PathCondition>,
}

pub struct ControlFlow<'a> {
    pub view: RegionView<'a>,
    /// The nodes that are reachable under the assumptions.
    pub(super) predicates: BTreeMap<FlowNode, BlockPredicate>,
    /// The condition of each two-way branch that is affine.
    pub(super) affine_branches: HashMap<BlockId, Cond>,
}

impl<'a> ControlFlow<'a> {
    pub fn is_live(&self, node: impl Into<FlowNode>) -> bool {
        self.predicates.contains_key(&node.into())
    }

    /// Returns the live blocks in program order.
    pub fn live_blocks(&self) -> impl Iterator<Item = BlockId> {
        self.predicates.keys().filter_map(|node| match node {
            FlowNode::Block(block) => Some(*block),
            FlowNode::Exit => None,
        })
    }

    /// Returns the instructions of the live blocks in program order, each with its block.
    pub fn live_instructions(&self) -> impl Iterator<Item = (BlockId, Value)> {
        let blocks = self.live_blocks().filter(|&block| self.view.region.contains_body(block));
        blocks.flat_map(|id| self.view.cfg.nodes[id].block.instructions().map(move |i| (id, i)))
    }

    /// `node` must be live.
    pub(super) fn predicate(&self, node: impl Into<FlowNode>) -> &BlockPredicate {
        &self.predicates[&node.into()]
    }

    /// Returns the conditions under which the live `block` executes.
    pub fn block_path(&self, block: BlockId) -> &[PathCondition] {
        &self.predicate(block).path
    }

    /// Returns the part of the path of `edge`, which leads to `block`, below the block's dominator.
    pub fn selecting_path<'e>(&self, block: BlockId, edge: &'e LiveEdge) -> &'e [PathCondition] {
        let dominator = self.predicate(block).dominator;
        &edge.path[dominator.map_or(0, |dominator| self.block_path(dominator).len())..]
    }

    /// Whether `block` executes whenever the region is entered and the assumptions hold.
    pub fn is_unconditional(&self, block: BlockId) -> bool {
        self.is_live(block) && self.block_path(block).is_empty()
    }

    /// Whether every path of live edges to the live `node` passes through `dominator`.
    pub fn is_dominator(&self, dominator: impl Into<FlowNode>, node: impl Into<FlowNode>) -> bool {
        let parent = |node: &FlowNode| self.predicate(*node).dominator.map(FlowNode::Block);
        std::iter::successors(Some(node.into()), parent).contains(&dominator.into())
    }

    /// Returns the region's loops around the forward edges into `node`.
    pub fn loops_at_entry(&self, node: FlowNode) -> &'a [LoopId] {
        match node {
            FlowNode::Block(block) => self.view.loops_at_entry(block),
            FlowNode::Exit => &[],
        }
    }

    /// Returns `condition` in terms of the iterators, if all its branches are affine.
    pub fn to_affine(&self, condition: &PathCondition) -> Option<Cond> {
        let convert_all = |parts: &[PathCondition]| {
            parts.iter().map(|part| self.to_affine(part)).collect::<Option<Vec<_>>>()
        };
        match condition {
            PathCondition::Branch { block, taken } => {
                let cond = self.affine_branches.get(block)?.clone();
                Some(if *taken { cond } else { !cond })
            }
            PathCondition::All(parts) => convert_all(parts).map(Cond::all),
            PathCondition::Any(parts) => convert_all(parts).map(Cond::any),
        }
    }

    /// Whether a branch that is not affine selects among the edges into `block`.
    pub fn is_data_dependent_join(&self, block: BlockId) -> bool {
        let edges = self.predicate(block).incoming.iter();
        let mut conditions = edges.flat_map(|edge| self.selecting_path(block, edge));
        !self.view.cfg.is_header(block) && conditions.any(|each| self.to_affine(each).is_none())
    }

    /// Returns the value of `phi`, a phi of `node`, on each live forward edge.
    pub fn live_incoming_values(
        &self,
        phi: Value,
        node: impl Into<FlowNode>,
    ) -> Vec<(Value, LiveEdge)> {
        let (node, region) = (node.into(), self.view.region);
        let edges = if node == region.blocks[0].into() {
            vec![LiveEdge { source: region.before, path: Vec::new() }]
        } else {
            self.predicates.get(&node).map_or(Vec::new(), |predicate| predicate.incoming.clone())
        };
        edges.into_iter().map(|edge| (self.view.incoming_value(phi, edge.source), edge)).collect()
    }

    /// Looks through the phis that have one value on all live edges.
    pub fn skip_trivial_phis(&self, mut value: Value) -> Value {
        while value.has_opcode(Opcode::Phi)
            && let Some(block) = self.view.defining_block(value)
            && !self.view.cfg.is_header(block)
            && let Ok(unique) =
                self.live_incoming_values(value, block).iter().map(|pair| pair.0).all_equal_value()
        {
            value = unique;
        }
        value
    }
}
