//! A scheduling subproblem: a set of statements and their dependences, within one iteration of the
//! loops chosen so far.

use super::axis::{Axes, Axis, axes_to_schedule};
use super::tree::PartialSchedule;
use super::{LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::limits::MAX_ALIGNMENT_ATTEMPTS;
use crate::scop::{InstanceRelation, Scop, StmtId};
use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The trip count that estimates assume for an untiled loop.
const ASSUMED_TRIP_COUNT: i128 = 1000;
/// The minimum number of instances, in one iteration of a sequential loop, that amortises a
/// barrier.
const MIN_THREADED_INSTANCES: i128 = 50_000;

#[derive(Clone)]
pub struct StmtState {
    pub stmt: StmtId,
    /// The schedule of the enclosing loops, outermost first, as functions of the statement's
    /// iterators.
    pub prefix_schedule: Vec<IndexExpr>,
    /// The iterators that have no loop yet, in source order.
    pub unscheduled_dims: Vec<usize>,
    /// The axes that the enclosing loops restrict to one aligned tile, with the tile size.
    pub tiled_dims: Vec<(Axis, i128)>,
}

/// Pairs of instances that access one element, at least one as a write. The first precedes the
/// second in the source.
#[derive(Clone)]
pub struct Dependence {
    pub relation: Rc<InstanceRelation>,
    /// The first instance writes the element and the second reads it.
    pub is_flow: bool,
    /// Both instances belong to one source statement, and the element is the one that it writes.
    pub is_update: bool,
    /// The instances may run in either order, but not concurrently.
    pub is_reorderable: bool,
}

#[derive(Clone)]
pub struct Subproblem {
    /// In source order.
    pub states: Vec<StmtState>,
    pub deps: Vec<Dependence>,
}

impl StmtState {
    pub fn find_tile(&self, iterator: usize) -> Option<&(Axis, i128)> {
        self.tiled_dims.iter().rfind(|(axis, _)| axis.iterator == iterator)
    }

    /// Estimates the number of instances in one iteration of the enclosing loops.
    pub fn estimate_instance_count(&self) -> i128 {
        let extent =
            |&iterator: &usize| self.find_tile(iterator).map_or(ASSUMED_TRIP_COUNT, |tile| tile.1);
        self.unscheduled_dims.iter().map(extent).fold(1, i128::saturating_mul)
    }

    pub fn is_threading_profitable(&self) -> bool {
        self.estimate_instance_count() >= MIN_THREADED_INSTANCES
    }
}

impl Dependence {
    /// Returns the dependence distance under the schedule `values`, or `None` unless it covers both
    /// statements.
    pub fn schedule_distance(&self, values: &PartialSchedule) -> Option<IndexExpr> {
        Some(
            self.relation
                .distance(values.get(&self.relation.first)?, values.get(&self.relation.second)?),
        )
    }

    /// Returns whether the distance under `values` is never negative, or the dependence may be
    /// reordered.
    pub fn is_legal(&self, values: &PartialSchedule) -> Result<bool> {
        let distance = self.schedule_distance(values).filter(|_| !self.is_reorderable);
        distance.map_or(Ok(true), |distance| {
            Ok(!self.relation.any_satisfies(&Cond::lt(distance, 0))?)
        })
    }

    /// Returns whether the distance under `values` is always zero.
    pub fn is_coincident(&self, values: &PartialSchedule) -> Result<bool> {
        self.schedule_distance(values).map_or(Ok(true), |distance| {
            Ok(!self.relation.any_satisfies(&Cond::NonZero(distance))?)
        })
    }

    fn with_relation(&self, relation: InstanceRelation) -> Result<Option<Dependence>> {
        Ok((!relation.is_empty()?).then(|| Dependence { relation: Rc::new(relation), ..*self }))
    }
}

impl Subproblem {
    /// Returns all statements of `scop`, with no dependences.
    pub fn without_dependences(scop: &Scop) -> Subproblem {
        let states = scop.stmts.iter_enumerated().map(|(id, stmt)| StmtState {
            stmt: id,
            prefix_schedule: Vec::new(),
            unscheduled_dims: (0..stmt.depth).collect(),
            tiled_dims: Vec::new(),
        });
        Subproblem { states: states.collect(), deps: Vec::new() }
    }

    /// Returns all statements of `scop`, with their memory-based dependences.
    pub fn from_scop(scop: &Scop) -> Result<Subproblem> {
        let mut subproblem = Subproblem::without_dependences(scop);
        let stmts = || scop.stmts.iter_enumerated();
        for ((first, a), (second, b)) in stmts().cartesian_product(stmts().collect_vec()) {
            if first > second && a.loops.first() != b.loops.first() {
                continue;
            }
            for (early, late) in InstanceRelation::conflicting_accesses(a, b) {
                let relation =
                    InstanceRelation::from_conflict(scop, (first, early), (second, late))?;
                let relation =
                    relation.intersect_condition(&relation.source_order_condition(scop, 0))?;
                let is_update = first == second && early == late;
                if !relation.is_empty()? {
                    subproblem.deps.push(Dependence {
                        relation: Rc::new(relation),
                        is_flow: *early == a.write && b.reads().contains(late),
                        is_update,
                        is_reorderable: is_update && a.reduction_op().is_some(),
                    });
                }
            }
        }
        Ok(subproblem)
    }

    pub fn stmt_ids(&self) -> Vec<StmtId> {
        self.states.iter().map(|state| state.stmt).collect()
    }

    /// Returns the states with the most unscheduled dimensions.
    pub fn deepest_states(&self) -> Vec<&StmtState> {
        self.states.iter().max_set_by_key(|state| state.unscheduled_dims.len())
    }

    pub fn map_states<T>(&self, value: impl Fn(&StmtState) -> T) -> BTreeMap<StmtId, T> {
        self.states.iter().map(|state| (state.stmt, value(state))).collect()
    }

    pub fn restrict_to_stmts(&self, stmts: &[StmtId]) -> Subproblem {
        let has = |stmt| stmts.contains(&stmt);
        let deps =
            self.deps.iter().filter(|dep| has(dep.relation.first) && has(dep.relation.second));
        let states = self.states.iter().filter(|state| has(state.stmt));
        Subproblem { states: states.cloned().collect(), deps: deps.cloned().collect() }
    }

    pub fn is_legal(&self, values: &PartialSchedule) -> Result<bool> {
        self.deps.iter().map(|dep| dep.is_legal(values)).process_results(|mut ok| ok.all(|x| x))
    }

    pub fn is_coincident(&self, values: &PartialSchedule) -> Result<bool> {
        self.deps
            .iter()
            .map(|dep| dep.is_coincident(values))
            .process_results(|mut ok| ok.all(|x| x))
    }

    /// Returns the subproblem in one iteration of a loop with the schedule `values`.
    pub fn enter_loop(&self, values: &PartialSchedule) -> Result<Subproblem> {
        let mut subproblem = Subproblem { states: self.states.clone(), deps: Vec::new() };
        for state in &mut subproblem.states {
            let value = &values[&state.stmt];
            state
                .unscheduled_dims
                .retain(|&iterator| Axis::match_expr(value).is_none_or(|a| a.iterator != iterator));
            state.prefix_schedule.push(value.clone());
        }
        for dep in &self.deps {
            let is_same_iteration = dep.schedule_distance(values).map_or(Cond::TRUE, Cond::Zero);
            subproblem
                .deps
                .extend(dep.with_relation(dep.relation.intersect_condition(&is_same_iteration)?)?);
        }
        Ok(subproblem)
    }

    /// Strip-mines `axes` by `size`. Returns the subproblem in one tile, and the schedule of the
    /// tile loop.
    pub fn strip_mine(&self, axes: &Axes, size: i128) -> Result<(Subproblem, PartialSchedule)> {
        let tiles = self.map_states(|state| axes[&state.stmt].tile_index(size));
        let mut inner = self.enter_loop(&tiles)?;
        for state in &mut inner.states {
            state.tiled_dims.push((axes[&state.stmt].clone(), size));
        }
        Ok((inner, tiles))
    }

    /// Returns the schedule of each statement's outermost unscheduled iterator, if that is a legal
    /// next loop.
    pub fn find_outer_loop(&self) -> Result<Option<PartialSchedule>> {
        if self.states.iter().any(|state| state.unscheduled_dims.is_empty()) {
            return Ok(None);
        }
        let values = self.map_states(|state| IndexExpr::iterator(state.unscheduled_dims[0]));
        Ok(self.is_legal(&values)?.then_some(values))
    }

    /// Splits the domain of each statement. `parts` holds, for each, disjoint conditions that cover
    /// its domain, and the state of each subset.
    pub fn split_domains(
        &self,
        scop: &mut Scop,
        parts: Vec<Vec<(Cond, StmtState)>>,
    ) -> Result<Subproblem> {
        let mut states = Vec::new();
        for (cond, state) in parts.into_iter().flatten() {
            let part = scop.split_domain(state.stmt, &cond)?;
            states.extend(part.map(|stmt| StmtState { stmt, ..state }));
        }
        let parts_of = |parent| {
            let stmts = states.iter().map(|state| state.stmt);
            stmts.filter(|&part| scop.stmts[part].parent == Some(parent)).collect_vec()
        };
        let mut deps = Vec::new();
        for dep in &self.deps {
            let seconds = parts_of(dep.relation.second);
            for (a, b) in parts_of(dep.relation.first).into_iter().cartesian_product(seconds) {
                deps.extend(dep.with_relation(dep.relation.restrict_to_stmts(scop, a, b)?)?);
            }
        }
        Ok(Subproblem { states, deps })
    }

    /// Returns the strongly connected components in topological order. Among the ready ones, an
    /// untiled multi-loop component in the same source loop as the previous one comes first, then
    /// one with at most one loop. This makes the multi-loop components adjacent, for fusion.
    pub fn sorted_components(&self, scop: &Scop) -> Vec<Subproblem> {
        let edges = self.deps.iter().filter(|dep| !dep.is_reorderable);
        let mut graph: DiGraphMap<_, ()> =
            edges.map(|d| (d.relation.first, d.relation.second)).collect();
        self.states.iter().for_each(|state| _ = graph.add_node(state.stmt));
        let mut pending =
            tarjan_scc(&graph).iter().map(|stmts| self.restrict_to_stmts(stmts)).collect_vec();
        let source_position = |subproblem: &Subproblem| {
            self.states.iter().position(|m| m.stmt == subproblem.states[0].stmt)
        };
        pending.sort_by_key(|subproblem| {
            (subproblem.deepest_states()[0].unscheduled_dims.len() > 1, source_position(subproblem))
        });
        let has_edge = |a: &Subproblem, b: &Subproblem| {
            a.stmt_ids()
                .into_iter()
                .cartesian_product(b.stmt_ids())
                .any(|(x, y)| graph.contains_edge(x, y))
        };
        let deep_loop = |subproblem: &Subproblem| {
            let dominant = subproblem.deepest_states()[0];
            (dominant.unscheduled_dims.len() > 1 && dominant.tiled_dims.is_empty())
                .then(|| scop.stmts[dominant.stmt].loops[dominant.unscheduled_dims[0]])
        };
        let mut ordered: Vec<Subproblem> = Vec::new();
        loop {
            let last = ordered.last().and_then(deep_loop);
            let ready = (0..pending.len()).filter(|&n| {
                (0..pending.len()).all(|m| m == n || !has_edge(&pending[m], &pending[n]))
            });
            match ready.min_by_key(|&n| last.is_none() || deep_loop(&pending[n]) != last) {
                Some(next) => ordered.push(pending.remove(next)),
                None => return ordered,
            }
        }
    }

    /// Returns the sorted components, merging adjacent ones for which
    /// `can_merge(first, second, union)` holds.
    pub fn merge_adjacent_components(
        &self,
        scop: &Scop,
        can_merge: impl Fn(&Subproblem, &Subproblem, &Subproblem) -> Result<bool>,
    ) -> Result<Vec<Subproblem>> {
        let mut merged: Vec<Subproblem> = Vec::new();
        for part in self.sorted_components(scop) {
            if let Some(last) = merged.last_mut()
                && let both = self.restrict_to_stmts(&[last.stmt_ids(), part.stmt_ids()].concat())
                && can_merge(last, &part, &both)?
            {
                *last = both;
            } else {
                merged.push(part);
            }
        }
        Ok(merged)
    }

    /// Extends `seed`, the axis of one statement, to an axis for each statement such that
    /// `predicate` holds for every dependence. It is a depth-first search.
    pub fn align_axes(
        &self,
        scop: &Scop,
        seed: (StmtId, Axis),
        predicate: fn(&Dependence, &PartialSchedule) -> Result<bool>,
    ) -> Result<Option<Axes>> {
        let states = self.states.iter().sorted_by_key(|m| m.stmt != seed.0).collect_vec();
        let mut stack = vec![(Axes::new(), seed.1)];
        for _ in 0..MAX_ALIGNMENT_ATTEMPTS {
            let Some((mut axes, axis)) = stack.pop() else { break };
            let stmt = states[axes.len()].stmt;
            axes.insert(stmt, axis);
            let values = axes_to_schedule(&axes);
            let deps =
                self.deps.iter().filter(|d| [d.relation.first, d.relation.second].contains(&stmt));
            if !deps.map(|dep| predicate(dep, &values)).process_results(|mut ok| ok.all(|x| x))? {
                continue;
            }
            let Some(next) = states.get(axes.len()) else { return Ok(Some(axes)) };
            stack.extend(
                next.unscheduled_dims
                    .iter()
                    .map(|&c| (axes.clone(), Axis::from_iterator(scop, next, c))),
            );
        }
        Ok(None)
    }

    /// Returns whether the statements are one loop body: they have the same source loops, domain,
    /// prefix schedule and unscheduled dimensions.
    pub fn is_single_body(&self, scop: &Scop) -> Result<bool> {
        let first = &self.states[0];
        for state in &self.states[1..] {
            let (a, b) = (&scop.stmts[first.stmt], &scop.stmts[state.stmt]);
            if a.loops != b.loops
                || first.prefix_schedule != state.prefix_schedule
                || !a.has_domain_of(b)?
            {
                return Ok(false);
            }
        }
        Ok(self.states.iter().map(|state| &state.unscheduled_dims).all_equal())
    }

    pub fn build_source_schedule(&self, scop: &Scop) -> ScheduleTree {
        build_source_subtree(scop, &self.states, 0)
    }
}

/// Returns the source schedule of `states`, which share their outer `depth` source loops.
fn build_source_subtree(scop: &Scop, states: &[StmtState], depth: usize) -> ScheduleTree {
    let loop_of = |state: &StmtState| scop.stmts[state.stmt].loops.get(depth);
    let groups = states.chunk_by(|a, b| loop_of(a).is_some() && loop_of(a) == loop_of(b));
    ScheduleTree::from_children(groups.map(|group| {
        if loop_of(&group[0]).is_none() {
            return ScheduleTree::Stmt(group[0].stmt);
        }
        let inner = build_source_subtree(scop, group, depth + 1);
        let iterator = IndexExpr::iterator(depth);
        let is_fixed = |n| group.iter().all(|state| state.prefix_schedule[n] == iterator);
        if (0..group[0].prefix_schedule.len()).any(is_fixed) {
            return inner;
        }
        let values = group.iter().map(|state| (state.stmt, iterator.clone())).collect();
        inner.insert_band(scop, LoopKind::Sequential, &values)
    }))
}
