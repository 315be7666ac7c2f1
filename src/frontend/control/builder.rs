//! Builds the [`ControlFlow`] of a region, block by block.
//!
//! Whether an edge is live depends on the index analysis of its branch, which in turn needs the
//! predicates of the earlier blocks. Each query therefore runs on the partial result.

use super::flow::{BlockPredicate, ControlFlow, FlowNode, LiveEdge, PathCondition};
use crate::frontend::cfg::BlockId;
use crate::frontend::index::{ConditionForm, IndexAnalysis, IndexState, SymbolicCondition};
use crate::frontend::region::RegionView;
use crate::llvm::{Opcode, Value};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use tessera_model::error::{RejectReason, Result};
use tessera_model::limits;
use tessera_model::scop::{IntPredicate, Type};

/// Computes the live blocks of `view` and their predicates. Adds to `state` the assumptions that
/// rule out the other edges and that make each loop countable.
pub fn build_control_flow<'a>(
    view: RegionView<'a>,
    state: &mut IndexState,
) -> Result<ControlFlow<'a>> {
    let (predicates, affine_branches) = Default::default();
    let mut flow = ControlFlow { view, predicates, affine_branches };
    compute_predicates(&mut flow, state)?;
    state.forget_failures();
    analyse_bounds_and_branches(&mut flow, state)?;
    Ok(flow)
}

fn compute_predicates(flow: &mut ControlFlow, state: &mut IndexState) -> Result<()> {
    let view = flow.view;
    let mut pending = BTreeMap::from([(FlowNode::Block(view.region.blocks[0]), Vec::new())]);
    while let Some((node, incoming)) = pending.pop_first() {
        let predicate = merge_edges(flow, node, incoming)?;
        flow.predicates.insert(node, predicate);
        let FlowNode::Block(block) = node else { return Ok(()) };
        let successors = find_live_successors(&mut state.analyse_under(flow), block)?;
        for (index, &to) in successors.iter().enumerate() {
            let leaves_loop = !flow.loops_at_entry(to).starts_with(view.enclosing_loops(block));
            let outcome = PathCondition::Branch { block, taken: index == 0 };
            let outcome = (successors.len() == 2 && !leaves_loop).then_some(outcome);
            let path = flow.block_path(block).iter().cloned().chain(outcome).collect();
            pending.entry(to).or_default().push(LiveEdge { source: block, path });
        }
        flow.predicates.entry(node).or_default().successors = successors;
    }
    Err(RejectReason::EarlyExit.into())
}

/// Returns the predicate of `node`, given all its `incoming` edges.
fn merge_edges(
    flow: &ControlFlow,
    node: FlowNode,
    incoming: Vec<LiveEdge>,
) -> Result<BlockPredicate> {
    let common_dominator = incoming.iter().map(|edge| edge.source).reduce(|mut a, b| {
        while !flow.is_dominator(a, b) {
            a = flow.predicate(a).dominator.unwrap_or(b);
        }
        a
    });
    let Some(dominator) = common_dominator else { return Ok(BlockPredicate::default()) };
    let mut path = flow.block_path(dominator).to_vec();
    if !is_post_dominator(flow, node, dominator) {
        let suffixes = incoming.iter().map(|edge| edge.path[path.len()..].to_vec());
        path.push(PathCondition::Any(suffixes.map(PathCondition::All).collect()));
    }
    limits::PATH_BRANCHES.check_count(path.iter().map(PathCondition::branch_count).sum())?;
    Ok(BlockPredicate { incoming, dominator: Some(dominator), path, successors: Vec::new() })
}

/// Whether every path of live edges from `block` reaches `node`.
fn is_post_dominator(flow: &ControlFlow, node: FlowNode, block: BlockId) -> bool {
    let mut frontier = BTreeSet::from([FlowNode::Block(block)]);
    while let Some(next) = frontier.pop_first() {
        if next >= node {
            return next == node && frontier.is_empty();
        }
        frontier.extend(&flow.predicate(next).successors);
    }
    false
}

/// Returns the targets of the forward edges from `block` that the assumptions do not rule out.
fn find_live_successors(indices: &mut IndexAnalysis, block: BlockId) -> Result<Vec<FlowNode>> {
    let view = indices.view;
    let mut loops = view.enclosing_loops(block);
    let mut targets = view.cfg.nodes[block].successors.iter().copied().dedup().collect_vec();
    // The successor inside the loop, if `block` is the header of an unrotated loop.
    let mut body_entry = None;
    if let [outer_loops @ .., innermost] = loops
        && let (latch, exiting) =
            (view.find_latch(*innermost)?, view.find_exiting_block(*innermost)?)
        && [latch, exiting].contains(&block)
    {
        if block != exiting {
            return Ok(Vec::new());
        }
        targets.retain(|&to| to != innermost.header());
        let inside = targets.iter().filter(|&&to| view.enclosing_loops(to).contains(innermost));
        body_entry = inside.exactly_one().ok().copied().filter(|_| block != latch);
        loops = outer_loops;
    } else if let (Some(condition), &[then, otherwise]) =
        (view.branch_condition(block), &targets[..])
        && let Some(taken) = assume_branch_direction(indices, block, condition, then, otherwise)?
    {
        targets = vec![if taken { then } else { otherwise }];
    }
    let is_structured = |&to: &BlockId| {
        if to == view.region.exit {
            return loops.is_empty();
        }
        to > block && view.region.contains(to) && view.loops_at_entry(to) == loops
    };
    let mut others = targets.iter().filter(|&&to| Some(to) != body_entry).peekable();
    if others.peek().is_none() || !others.all(is_structured) {
        return Err(RejectReason::EarlyExit.caused_by(view.terminator(block)));
    }
    let to_node = |to| if to == view.region.exit { FlowNode::Exit } else { FlowNode::Block(to) };
    Ok(targets.into_iter().map(to_node).collect())
}

/// Assumes that the branch of `block` avoids a failure block, or enters the loops that it guards.
/// Returns the assumed value of `condition`, or `None` if both edges stay live.
fn assume_branch_direction(
    indices: &mut IndexAnalysis,
    block: BlockId,
    condition: Value,
    then: BlockId,
    otherwise: BlockId,
) -> Result<Option<bool>> {
    let view = indices.view;
    let avoiding_failure =
        (view.is_failure(then) != view.is_failure(otherwise)).then(|| view.is_failure(otherwise));
    let mut symbolic = indices.analyse_condition(condition, block, ConditionForm::Affine);
    if symbolic.is_none() && avoiding_failure.is_some() {
        symbolic = indices.analyse_condition(condition, block, ConditionForm::Inequalities);
        if symbolic.is_none() {
            return Err(RejectReason::NonAffineFailureCheck.caused_by(view.terminator(block)));
        }
    }
    let Some(SymbolicCondition { cond, assumptions }) = symbolic else { return Ok(None) };
    let depths = [otherwise, then].map(|to| guarded_loop_depth(view, block, to));
    let entering_loops = cond
        .evaluate_with(&|expr| indices.symbols.asymptotic_sign(expr))
        .or(outcome_if_not_empty(condition).filter(|_| cond.is_invariant()))
        .filter(|&taken| depths[usize::from(taken)] > depths[usize::from(!taken)]);
    let direction = avoiding_failure.or(entering_loops).or(cond.as_constant());
    if let Some(taken) = direction {
        let cond = if taken { cond } else { !cond };
        indices.assume_in_block(block, assumptions.into_iter().chain([cond]));
    }
    Ok(direction)
}

/// If `compare` compares the loaded begin and end pointers of a container, returns its value for a
/// container that is not empty.
fn outcome_if_not_empty(compare: Value) -> Option<bool> {
    let is_loaded_pointer =
        |value: &Value| value.ty() == Some(Type::Pointer) && value.has_opcode(Opcode::Load);
    match compare.int_predicate().filter(|_| compare.operands().iter().all(is_loaded_pointer))? {
        IntPredicate::Eq => Some(false),
        IntPredicate::Ne => Some(true),
        _ => None,
    }
}

/// Returns the depth of the deepest loop that is reached only over the edge from `from` to `to`.
fn guarded_loop_depth(view: RegionView, from: BlockId, to: BlockId) -> usize {
    let cfg = view.cfg;
    if to <= from || cfg.nodes[to].predecessors.iter().any(|&other| other != from && other < to) {
        return 0;
    }
    let headers = view.region.blocks.iter().filter(|&&block| cfg.is_header(block));
    let guarded = headers.filter(|&&header| cfg.is_dominator(to, header));
    guarded.map(|&header| view.enclosing_loops(header).len()).max().unwrap_or(0)
}

/// Assumes what the backedge-taken count of each loop needs, and records the affine branches.
fn analyse_bounds_and_branches(flow: &mut ControlFlow, state: &mut IndexState) -> Result<()> {
    let view = flow.view;
    for block in flow.live_blocks().collect_vec() {
        let mut indices = state.analyse_under(flow);
        if view.region.contains_body(block)
            && let Some(id) = view.cfg.loop_with_header(block)
        {
            let depth = view.enclosing_loops(block).len();
            let count = indices.backedge_taken_count(id)?;
            indices.assumptions.add_all(block, depth - 1, count.entry_assumptions);
            indices.assumptions.add_all(
                view.find_exiting_block(id)?,
                depth,
                count.exit_assumptions,
            );
        }
        if flow.predicate(block).successors.len() == 2
            && let Some(condition) = view.branch_condition(block)
            && let Some(SymbolicCondition { cond, assumptions }) =
                indices.analyse_condition(condition, block, ConditionForm::Affine)
        {
            indices.assume_in_block(block, assumptions);
            flow.affine_branches.insert(block, cond);
        }
    }
    Ok(())
}
