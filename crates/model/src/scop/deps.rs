//! Dependences between statement instances.

use super::{Access, Scop, Stmt, StmtId, common_depth};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use isl_rs::{DimType, Map, Schedule, Set, UnionAccessInfo, UnionMap};
use itertools::Itertools;

/// Exact, value-based dependences. Each map is `{ Source[i] -> Sink[j] }`.
pub struct Dependences {
    pub flow: UnionMap,
    pub anti: UnionMap,
    pub output: UnionMap,
}

impl Dependences {
    pub fn from_schedule(
        scop: &Scop,
        stmts: &[StmtId],
        schedule: &Schedule,
    ) -> Result<Dependences> {
        let none = UnionMap::empty_ctx(&scop.context.get_ctx())?;
        let (mut reads, mut writes, mut must_writes) = (none.copy()?, none.copy()?, none);
        for stmt in stmts.iter().map(|&id| &scop.stmts[id]) {
            for read in stmt.reads().unique() {
                reads = reads.add_map(scop.access_relation(stmt, read)?)?;
            }
            let written = scop.access_relation(stmt, &stmt.write)?;
            if stmt.predicate.is_none() {
                must_writes = must_writes.add_map(written.copy()?)?;
            }
            writes = writes.add_map(written)?;
        }
        let compute_last_sources = |sinks: &UnionMap, sources: &UnionMap| -> Result<UnionMap> {
            let flow = UnionAccessInfo::from_sink(sinks.copy()?)?
                .set_may_source(sources.copy()?)?
                .set_kill(must_writes.copy()?)?
                .set_schedule(schedule.copy()?)?
                .compute_flow()?;
            Ok(flow.get_may_dependence()?.coalesce()?)
        };
        Ok(Dependences {
            flow: compute_last_sources(&reads, &writes)?,
            anti: compute_last_sources(&writes, &reads)?,
            output: compute_last_sources(&writes, &writes)?,
        })
    }

    pub fn to_text(&self, scop: &Scop) -> Result<String> {
        let mut lines = Vec::new();
        for (kind, all) in [("flow", &self.flow), ("anti", &self.anti), ("output", &self.output)] {
            let maps = all.copy()?.gist_params(scop.context.copy()?)?.get_map_list()?;
            let texts =
                (0..maps.size()?).map(|n| Ok(format!("{kind}: {}", maps.get_at(n)?.to_str()?)));
            lines.extend(texts.collect::<Result<Vec<_>>>()?.into_iter().sorted());
        }
        Ok(if lines.is_empty() { "no dependences".into() } else { lines.join("\n") })
    }
}

/// A relation between the instances of two statements, stored as the set
/// `{ [iterators of first, iterators of second] }`.
pub struct InstanceRelation {
    pub first: StmtId,
    pub second: StmtId,
    /// The number of iterators of `first`.
    first_depth: usize,
    set: Set,
}

impl InstanceRelation {
    /// `relation` is `{ First[i] -> Second[j] }`.
    pub fn new(first: StmtId, second: StmtId, relation: Map) -> Result<InstanceRelation> {
        let first_depth = relation.dim(DimType::In)? as usize;
        Ok(InstanceRelation { first, second, first_depth, set: relation.wrap()?.flatten()? })
    }

    /// Returns the pairs in which accesses `a` and `b` may touch the same element.
    pub fn from_conflict(
        scop: &Scop,
        a: (StmtId, &Access),
        b: (StmtId, &Access),
    ) -> Result<InstanceRelation> {
        let [from, to] =
            [a, b].map(|(stmt, access)| scop.access_relation(&scop.stmts[stmt], access));
        InstanceRelation::new(a.0, b.0, from?.apply_range(to?.reverse()?)?)
    }

    /// Returns the pairs of an access of `a` and one of `b` that may alias, of which at least one
    /// is a write.
    pub fn conflicting_accesses<'a>(a: &'a Stmt, b: &'a Stmt) -> Vec<(&'a Access, &'a Access)> {
        let writes_first = b.accesses().map(|access| (&a.write, access));
        let pairs = writes_first.chain(a.reads().map(|access| (access, &b.write)));
        pairs.filter(|(x, y)| x.may_alias(y)).unique().collect()
    }

    /// Restricts the pairs to `first` and `second`, whose domains are subsets of those of
    /// `self.first` and `self.second`.
    pub fn restrict_to_stmts(
        &self,
        scop: &Scop,
        first: StmtId,
        second: StmtId,
    ) -> Result<InstanceRelation> {
        let mut set = self.set.copy()?;
        if (first, second) != (self.first, self.second) {
            let [a, b] = [first, second].map(|stmt| scop.stmts[stmt].domain.copy());
            set = set.intersect(a?.flat_product(b?)?)?;
        }
        Ok(InstanceRelation { first, second, set, ..*self })
    }

    /// Returns `late(second) - early(first)`. Each argument uses its own statement's iterators.
    pub fn distance(&self, early: &IndexExpr, late: &IndexExpr) -> IndexExpr {
        late.substitute_with(&|d| Some(IndexExpr::iterator(self.first_depth + d))) - early.clone()
    }

    /// Returns the condition that the first instance precedes the second in source order, given
    /// that their outer `depth` iterators are equal.
    pub fn source_order_condition(&self, scop: &Scop, depth: usize) -> Cond {
        let (a, b) = (&scop.stmts[self.first].loops, &scop.stmts[self.second].loops);
        let distances = (depth..common_depth(a, b))
            .map(|d| self.distance(&IndexExpr::iterator(d), &IndexExpr::iterator(d)));
        Cond::lexicographically_positive(
            distances,
            scop.source_stmt(self.first) < scop.source_stmt(self.second),
        )
    }

    pub fn intersect_condition(&self, cond: &Cond) -> Result<InstanceRelation> {
        Ok(InstanceRelation { set: isl::intersect_condition(&self.set, cond)?, ..*self })
    }

    /// Returns the pairs whose iterators are equal in each of `dims`.
    pub fn equate_iterators(&self, dims: impl Iterator<Item = usize>) -> Result<InstanceRelation> {
        let is_equal =
            |d| Cond::Zero(self.distance(&IndexExpr::iterator(d), &IndexExpr::iterator(d)));
        self.intersect_condition(&Cond::all(dims.map(is_equal)))
    }

    pub fn any_satisfies(&self, cond: &Cond) -> Result<bool> {
        Ok(cond.as_constant() != Some(false) && !self.intersect_condition(cond)?.is_empty()?)
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.set.is_empty()?)
    }

    /// Returns the minimum of `value` over all pairs and parameter values, if it is bounded.
    pub fn min_value(&self, value: &IndexExpr) -> Result<Option<i128>> {
        let values = isl::map_from_exprs(&self.set, std::slice::from_ref(value))?.range()?;
        let least = values.project_out_all_params()?.dim_min_val(0)?;
        least.is_int()?.then(|| isl::val_to_i128(&least)).transpose()
    }

    /// Returns `{ [iterators of first] -> [iterators of second] }`.
    pub fn to_map(&self) -> Result<Map> {
        let all = Map::from_range(self.set.copy()?)?;
        Ok(all.move_dims(DimType::In, 0, DimType::Out, 0, self.first_depth as u32)?)
    }
}
