//! The number of iterations of a loop, from its exit condition.

use super::{ConditionForm, IndexAnalysis, SymbolicCondition};
use crate::frontend::cfg::LoopId;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::{Cond, IndexExpr};

#[derive(Clone)]
pub struct BackedgeTakenCount {
    /// The last value of the loop's iterator, in terms of the outer iterators.
    pub count: IndexExpr,
    /// The conditions that must hold each time the loop is entered.
    pub entry_assumptions: Vec<Cond>,
    /// The conditions that must hold each time the exit condition is evaluated.
    pub exit_assumptions: Vec<Cond>,
}

impl BackedgeTakenCount {
    /// Returns `count` and the operands of the assumptions.
    pub(super) fn all_exprs(&self) -> impl Iterator<Item = &IndexExpr> {
        let assumptions = self.entry_assumptions.iter().chain(&self.exit_assumptions);
        assumptions.flat_map(Cond::index_exprs).chain([&self.count])
    }
}

impl IndexAnalysis<'_> {
    pub fn backedge_taken_count(&mut self, id: LoopId) -> Result<BackedgeTakenCount> {
        if let Some(known) = self.cache.backedge_counts.get(&id) {
            return known.clone();
        }
        let count = self.compute_backedge_taken_count(id);
        self.cache.backedge_counts.insert(id, count.clone());
        count
    }

    fn compute_backedge_taken_count(&mut self, id: LoopId) -> Result<BackedgeTakenCount> {
        let view = self.view;
        let exiting = view.find_exiting_block(id)?;
        let depth = view.enclosing_loops(id.header()).len() - 1;
        let reject = |reason: RejectReason| reason.caused_by(view.terminator(exiting));
        let condition = view.branch_condition(exiting).ok_or(reject(RejectReason::EarlyExit))?;
        let Some(SymbolicCondition { cond, assumptions: exit_assumptions }) =
            self.analyse_condition(condition, exiting, ConditionForm::Inequalities)
        else {
            return Err(reject(match self.has_variant_load(condition) {
                true => RejectReason::DataDependentBound,
                false => RejectReason::NonAffineBound,
            }));
        };
        let if_true = view.cfg.nodes[exiting].successors[0];
        let continues = if view.enclosing_loops(if_true).contains(&id) { cond } else { !cond };
        let (mut counts, mut entry_assumptions) = (Vec::new(), Vec::new());
        for conjunct in continues.into_conjuncts() {
            let (Cond::NonZero(distance) | Cond::NonNegative(distance)) = &conjunct else {
                return Err(reject(RejectReason::UncountableLoop));
            };
            self.symbols.make_affine(distance).ok_or(reject(RejectReason::NonAffineBound))?;
            let count = solve_first_failure(&conjunct, depth, &mut entry_assumptions);
            counts.push(count.ok_or(reject(RejectReason::UncountableLoop))?);
        }
        let count = counts.into_iter().reduce(IndexExpr::min);
        let count = count.ok_or(reject(RejectReason::UncountableLoop))?;
        Ok(BackedgeTakenCount { count, entry_assumptions, exit_assumptions })
    }
}

/// Returns the least value of the iterator at `depth` for which the comparison `cond` is false, and
/// appends to `assumptions` what that needs. Returns `None` if `cond` has no constant step towards
/// being false.
fn solve_first_failure(
    cond: &Cond,
    depth: usize,
    assumptions: &mut Vec<Cond>,
) -> Option<IndexExpr> {
    let (Cond::NonZero(expr) | Cond::NonNegative(expr)) = cond else { return None };
    let step = expr.coefficient(depth)?.as_constant().filter(|&step| step != 0)?;
    let start = expr.substitute_iterator(depth, &0.into());
    Some(match cond {
        Cond::NonZero(_) => {
            let distance = start * -step.signum();
            assumptions.push(Cond::Zero(distance.floor_mod(step.abs())));
            assumptions.push(Cond::le(0, distance.clone()));
            distance.floor_div(step.abs())
        }
        _ if step > 0 => return None,
        _ if start.is_invariant() && start.as_constant().is_none() => {
            assumptions.push(Cond::le(step, start.clone()));
            start.floor_div(-step) + 1
        }
        _ => (start.floor_div(-step) + 1).max(0.into()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_failure_agrees_with_running_the_loop() {
        let mut solved_count = 0;
        for (start, step) in itertools::iproduct!(-9..=9, -4..=4) {
            let expr = IndexExpr::iterator(0) * step + start;
            for cond in [Cond::NonZero(expr.clone()), Cond::NonNegative(expr)] {
                let is_false_at = |&iteration: &i128| {
                    cond.evaluate_with(&|expr| {
                        expr.substitute_iterator(0, &iteration.into()).as_constant()
                    }) == Some(false)
                };
                let mut assumptions = Vec::new();
                let Some(count) = solve_first_failure(&cond, 0, &mut assumptions) else { continue };
                let count = count.as_constant().filter(|_| assumptions.iter().all(Cond::is_true));
                assert_eq!(count, (0..100).find(is_false_at), "{cond}");
                solved_count += 1;
            }
        }
        // All conditions but those with step 0 and the inequalities with a positive step.
        assert_eq!(solved_count, 19 * (8 + 4));
    }
}
