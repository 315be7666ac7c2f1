//! Closed forms for phis: induction variables, and joins of affine branches.

use super::IndexAnalysis;
use super::symbolic_value::SymbolicValue;
use crate::frontend::cfg::{BlockId, LoopId};
use crate::frontend::control::PathCondition;
use crate::frontend::region::RegionView;
use crate::llvm::Value;
use itertools::Itertools;
use std::collections::HashSet;
use tessera_model::index::{Atom, Cond, IndexExpr};
use tessera_model::scop::IntPredicate;

fn has_atom(expr: &IndexExpr, atom: &Atom) -> bool {
    expr.any_atom(&mut |other| other == atom)
}

fn substitute_atom(expr: &IndexExpr, atom: &Atom, value: &IndexExpr) -> IndexExpr {
    expr.rewrite_atoms(&mut |other| (other == atom).then(|| value.clone()))
}

impl IndexAnalysis<'_> {
    pub(super) fn analyse_phi(&mut self, phi: Value, block: BlockId) -> Option<SymbolicValue> {
        let Some(id) = self.view.cfg.loop_with_header(block) else {
            return self.merge_incoming_values(phi, block);
        };
        self.analyse_swapped_pointer(phi, id).or_else(|| {
            let initial = self.merge_incoming_values(phi, block)?;
            self.solve_recurrence(phi, id, initial)
        })
    }

    /// Returns the value that `phi` takes from the forward edges into `block`.
    fn merge_incoming_values(&mut self, phi: Value, block: BlockId) -> Option<SymbolicValue> {
        if !self.flow.is_live(block) {
            return None;
        }
        let mut arms = Vec::new();
        for (value, edge) in self.flow.live_incoming_values(phi, block) {
            arms.push((self.analyse_at_scope(value, self.view.loops_at_entry(block))?, edge));
        }
        for (general, _) in &arms {
            let covers_all = arms.iter().all(|(arm, edge)| {
                arm == general || self.is_specialisation(general, arm, edge.source, block)
            });
            if covers_all {
                return Some(general.clone());
            }
        }
        let mut merged: Option<SymbolicValue> = None;
        for (arm, edge) in arms {
            merged = Some(match merged {
                Some(other) if other != arm => {
                    let path = PathCondition::All(self.flow.selecting_path(block, &edge).to_vec());
                    self.build_select(self.flow.to_affine(&path)?.into(), arm, other)?
                }
                _ => arm,
            });
        }
        merged
    }

    /// Whether `special` equals `general` on the edge from `from` to `to`, where an equality fixes
    /// an iterator. For example, LLVM folds `i * n` to `0` on an edge where `i == 0`.
    fn is_specialisation(
        &mut self,
        general: &SymbolicValue,
        special: &SymbolicValue,
        from: BlockId,
        to: BlockId,
    ) -> bool {
        let is_unconditional =
            |value: &SymbolicValue| value.is_exact && value.assumptions.is_empty();
        if general.base != special.base || !is_unconditional(special) {
            return false;
        }
        let scope = self.view.enclosing_loops(to);
        find_edge_equalities(self.view, from, to).into_iter().any(|compare| {
            let operands = [0, 1].map(|n| self.analyse_at_scope(compare.operand(n), scope));
            let [Some(a), Some(b)] = operands else { return false };
            let are_integers = [&a, &b].iter().all(|v| is_unconditional(v) && v.base.is_none());
            let difference = a.expr - b.expr;
            let solution = difference.terms().find_map(|(monomial, sign)| match &monomial[..] {
                [atom @ (Atom::Iterator(_) | Atom::Placeholder(_))] if sign.abs() == 1 => {
                    Some((atom, substitute_atom(&difference, atom, &0.into()) * -sign))
                }
                _ => None,
            });
            solution.is_some_and(|(atom, value)| {
                are_integers
                    && difference.is_linear()
                    && substitute_atom(&general.expr, atom, &value)
                        == substitute_atom(&special.expr, atom, &value)
            })
        })
    }

    /// Solves `phi(0) = initial` and `phi(n + 1) = next(n)` for a header phi of loop `id` that has
    /// a loop-invariant step, or that trails a known value by one iteration.
    fn solve_recurrence(
        &mut self,
        phi: Value,
        id: LoopId,
        initial: SymbolicValue,
    ) -> Option<SymbolicValue> {
        let depth = self.view.enclosing_loops(id.header()).len() - 1;
        let placeholder = Atom::Placeholder(self.cache.recursion_depth);
        let current =
            SymbolicValue { base: initial.base, ..SymbolicValue::from_exact(placeholder.clone()) };
        let next = self.analyse_backedge_value(phi, id, current, &placeholder);
        let next = next.filter(|next| next.base == initial.base)?;
        let is_loop_invariant =
            |expr: &IndexExpr| !expr.uses_iterator(depth) && !has_atom(expr, &placeholder);
        let step = next.expr.clone() - placeholder.clone();
        let previous = next.expr.substitute_iterator(depth, &(IndexExpr::iterator(depth) - 1));
        let expr = if is_loop_invariant(&step) {
            initial.expr + step * IndexExpr::iterator(depth)
        } else if !has_atom(&previous, &placeholder)
            && previous.substitute_iterator(depth, &0.into()) == initial.expr
        {
            previous
        } else {
            return None;
        };
        if !next.assumptions.iter().flat_map(Cond::index_exprs).all(is_loop_invariant) {
            return None;
        }
        let assumptions = [initial.assumptions, next.assumptions].concat();
        let is_exact = initial.is_exact && next.is_exact;
        Some(SymbolicValue { base: initial.base, expr, is_exact, assumptions })
    }

    /// Returns the value of `phi` on the back edge of loop `id`, given that `phi` is `current`.
    /// Afterwards evicts the cached results that use `placeholder`, and the new failures.
    fn analyse_backedge_value(
        &mut self,
        phi: Value,
        id: LoopId,
        current: SymbolicValue,
        placeholder: &Atom,
    ) -> Option<SymbolicValue> {
        let failures = self.cache.values.iter().filter(|entry| entry.1.is_none());
        let earlier_failures: HashSet<_> = failures.map(|entry| *entry.0).collect();
        self.cache.values.insert(phi, Some(current));
        let view = self.view;
        let next = view.find_latch(id).ok().and_then(|latch| {
            self.analyse_at_scope(view.incoming_value(phi, latch), view.enclosing_loops(latch))
        });
        let is_final = |expr: &IndexExpr| !has_atom(expr, placeholder);
        self.cache.values.retain(|value, result| match result {
            Some(result) => result.all_exprs().all(is_final),
            None => earlier_failures.contains(value),
        });
        let counts = &mut self.cache.backedge_counts;
        counts.retain(|_, count| count.as_ref().is_ok_and(|count| count.all_exprs().all(is_final)));
        next
    }
}

/// Returns the `icmp` instructions whose operands are equal on the edge from `from` to `to`.
fn find_edge_equalities(view: RegionView, from: BlockId, to: BlockId) -> Vec<Value> {
    let nodes = &view.cfg.nodes;
    let dominators = view.cfg.dominator_chain(from).take_while(|&b| view.region.contains_body(b));
    let dominating_edges = dominators.filter_map(|block| {
        let sources = nodes[block].predecessors.iter().filter(|&&source| source < block);
        Some((*sources.exactly_one().ok()?, block))
    });
    let edges = [(from, to)].into_iter().chain(dominating_edges);
    let equalities = edges.filter_map(|(source, target)| {
        let compare = view.branch_condition(source)?;
        let [if_equal, if_unequal] = match compare.int_predicate()? {
            IntPredicate::Eq => [0, 1],
            IntPredicate::Ne => [1, 0],
            _ => return None,
        };
        let successors = &nodes[source].successors;
        let is_same_iteration = view.enclosing_loops(source) == view.enclosing_loops(to);
        (is_same_iteration && successors[if_equal] == target && successors[if_unequal] != target)
            .then_some(compare)
    });
    equalities.collect()
}
