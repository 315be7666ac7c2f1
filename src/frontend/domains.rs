//! Program points and their iteration domains.

use super::cfg::{BlockId, Cfg, LoopId};
use super::control::{FlowNode, PathCondition};
use super::index::{DomainLoop, IndexAnalysis};
use crate::llvm::{Opcode, Value};
use isl_rs::{Context, Set};
use std::rc::Rc;
use tessera_model::error::Result;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::{isl, limits};

/// The steps of one instruction, in execution order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Read,
    /// The value that was read is saved in a temporary.
    Copy,
    Write,
}

/// A position relative to a block, in execution order. On an edge, the number orders the writes of
/// different phis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    BeforeIncomingEdges,
    IncomingEdge(usize),
    Phis(Step),
    /// The number counts the block's instructions other than phis.
    Instruction(usize, Step),
    BackEdge(usize),
    /// At the region's exit, the write of a value that is used after the region.
    LiveOut(usize),
}

impl Position {
    /// Returns the position of `step` of `instruction`, which is in `block` and is not a phi.
    pub fn from_instruction(cfg: &Cfg, block: BlockId, instruction: Value, step: Step) -> Position {
        let earlier = cfg.nodes[block].block.instructions().take_while(|&i| i != instruction);
        Position::Instruction(earlier.filter(|i| !i.has_opcode(Opcode::Phi)).count(), step)
    }
}

/// Orders program points within one iteration of their common loops.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProgramOrder {
    pub node: FlowNode,
    pub position: Position,
}

impl ProgramOrder {
    pub fn new(node: impl Into<FlowNode>, position: Position) -> ProgramOrder {
        ProgramOrder { node: node.into(), position }
    }

    /// Returns the copy step of the same instruction or phis.
    pub fn to_copy_step(self) -> Option<ProgramOrder> {
        let position = match self.position {
            Position::Phis(_) => Position::Phis(Step::Copy),
            Position::Instruction(index, _) => Position::Instruction(index, Step::Copy),
            _ => return None,
        };
        Some(ProgramOrder { position, ..self })
    }
}

/// A point in the program, with the iterations in which control reaches it.
#[derive(Clone)]
pub struct ProgramPoint {
    pub order: ProgramOrder,
    /// The last node that control has passed through. On an edge, this is its source.
    pub last_node: FlowNode,
    pub loops: Vec<DomainLoop>,
    /// `{ [iterators] }`
    pub domain: Rc<Set>,
    /// The data-dependent conditions that must also hold.
    pub predicate: Vec<PathCondition>,
}

impl ProgramPoint {
    /// Returns `loops` without the bulk loops.
    pub fn natural_loops(&self) -> Vec<LoopId> {
        let natural = self.loops.iter().filter_map(|each| match each {
            DomainLoop::Natural(id) => Some(*id),
            DomainLoop::Bulk(_) => None,
        });
        natural.collect()
    }
}

pub struct DomainBuilder<'a> {
    /// `{ : constraints }`, which hold once the run-time checks have passed.
    pub context: Set,
    isl: &'a Context,
}

impl<'a> DomainBuilder<'a> {
    pub fn new(context: Set, isl: &'a Context) -> Self {
        DomainBuilder { context, isl }
    }

    /// Returns the point at `order` inside `loops`, which control reaches from `last_node` when all
    /// of `path` holds. The affine part of `path` constrains the domain, and the rest is its
    /// predicate.
    pub fn build_point<L: Copy + Into<DomainLoop>>(
        &self,
        indices: &mut IndexAnalysis,
        order: ProgramOrder,
        last_node: FlowNode,
        loops: &[L],
        path: &[PathCondition],
    ) -> Result<ProgramPoint> {
        let (mut constraints, mut predicate) = (Vec::new(), Vec::new());
        for (depth, &id) in loops.iter().enumerate() {
            constraints.push(Cond::in_range(
                0,
                &IndexExpr::iterator(depth),
                indices.last_iteration(id)?,
            ));
        }
        for condition in path {
            match indices.flow.to_affine(condition) {
                Some(cond) => constraints.push(cond),
                None => predicate.push(condition.clone()),
            }
        }
        let universe =
            isl::universe_set(self.isl, loops.len())?.intersect_params(self.context.copy()?)?;
        let domain = isl::intersect_condition(&universe, &Cond::all(constraints))?;
        limits::DOMAIN_PIECES.check_count(domain.n_basic_set()? as usize)?;
        let loops = loops.iter().map(|&id| id.into()).collect();
        Ok(ProgramPoint { order, last_node, loops, domain: Rc::new(domain), predicate })
    }

    /// Returns the point at `position` in the live `block`.
    pub fn build_block_point(
        &self,
        indices: &mut IndexAnalysis,
        block: BlockId,
        position: Position,
    ) -> Result<ProgramPoint> {
        let (loops, path) = (indices.view.enclosing_loops(block), indices.flow.block_path(block));
        self.build_point(indices, ProgramOrder::new(block, position), block.into(), loops, path)
    }

    /// Returns the value of `phi` on each live forward edge into `node`, with the point of a write
    /// on that edge. `write_index` orders it among the other writes there.
    pub fn build_edge_points(
        &self,
        indices: &mut IndexAnalysis,
        phi: Value,
        node: FlowNode,
        write_index: usize,
    ) -> Result<Vec<(Value, ProgramPoint)>> {
        let flow = indices.flow;
        let order = ProgramOrder::new(node, Position::IncomingEdge(write_index));
        let loops = flow.loops_at_entry(node);
        let points = flow.live_incoming_values(phi, node).into_iter().map(|(value, edge)| {
            let point = self.build_point(indices, order, edge.source.into(), loops, &edge.path)?;
            Ok((flow.skip_trivial_phis(value), point))
        });
        points.collect()
    }
}
