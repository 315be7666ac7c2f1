//! Execution orders as timestamps `{ Stmt[i] -> [level 0, level 1, ...] }`, compared level by
//! level.

use super::violation::{Subject, Violation};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::schedule::{BandMember, CarriedDependences, LoopKind, ScheduleTree};
use crate::scop::{InstanceRelation, Scop, StmtId};
use std::collections::BTreeMap;

/// One dimension of a timestamp: a position in a sequence, or the iteration of a loop.
#[derive(Clone)]
pub struct Level<'a> {
    pub value: IndexExpr,
    /// `None` for a position, and in the source order.
    pub band_member: Option<&'a BandMember>,
}

/// What a schedule must guarantee for a pair of instances.
#[derive(Clone, Copy)]
pub enum Requirement {
    /// The first finishes before the second starts.
    Ordered,
    /// One finishes before the other starts.
    NotConcurrent,
    None,
}

pub struct FlatSchedule<'a>(BTreeMap<StmtId, Vec<Level<'a>>>);

impl Level<'_> {
    fn from_position(position: usize) -> Self {
        Level { value: (position as i128).into(), band_member: None }
    }

    pub fn is_threaded(&self) -> bool {
        self.band_member.is_some_and(|each| each.is_threaded)
    }

    /// Whether different values may run at the same time.
    fn is_concurrent(&self) -> bool {
        self.band_member
            .is_some_and(|each| each.is_threaded || matches!(each.kind, LoopKind::Vector(_)))
    }

    /// The condition under which a conflict at `distance` contradicts the `carried` attribute.
    fn contradicts_carried(&self, distance: &IndexExpr) -> Cond {
        let is_carried = Cond::NonZero(distance.clone());
        match self.band_member.map(|each| each.carried) {
            Some(CarriedDependences::Nothing) => is_carried,
            Some(CarriedDependences::Distance(minimum @ 2..)) => {
                Cond::all([Cond::in_range(1 - minimum, distance, minimum - 1), is_carried])
            }
            Some(CarriedDependences::Distance(_) | CarriedDependences::Unknown) | None => {
                Cond::FALSE
            }
        }
    }
}

impl<'a> FlatSchedule<'a> {
    pub fn from_source(scop: &Scop) -> Self {
        let timestamps = scop.stmts.iter_enumerated().map(|(id, stmt)| {
            let loops = (0..stmt.depth).flat_map(|d| {
                let first_in_loop =
                    scop.stmts.iter().position(|other| other.loops.starts_with(&stmt.loops[..=d]));
                let iteration = Level { value: IndexExpr::iterator(d), band_member: None };
                [Level::from_position(first_in_loop.unwrap_or(0)), iteration]
            });
            (id, loops.chain([Level::from_position(id.into())]).collect())
        });
        FlatSchedule(timestamps.collect())
    }

    pub fn from_tree(scop: &Scop, tree: &'a ScheduleTree) -> Result<Self> {
        let mut timestamps = BTreeMap::new();
        match tree {
            ScheduleTree::Extension(extension, _) => {
                return Subject::from_id(scop, extension.stmt)
                    .reject(Violation::UnhoistedExtension);
            }
            ScheduleTree::Stmt(stmt) => _ = timestamps.insert(*stmt, Vec::new()),
            _ => {}
        }
        for (position, child) in tree.children().iter().enumerate() {
            for (stmt, inner) in FlatSchedule::from_tree(scop, child)?.0 {
                let subject = Subject::from_id(scop, stmt);
                let mut levels = vec![Level::from_position(position)];
                for each in tree.band_members() {
                    subject
                        .require(each.schedule.contains_key(&stmt), Violation::IncompleteLoop)?;
                    levels.push(Level {
                        value: each.schedule[&stmt].clone(),
                        band_member: Some(each),
                    });
                }
                levels.extend(inner);
                let is_first = timestamps.insert(stmt, levels).is_none();
                subject.require(is_first, Violation::DuplicateStatement)?;
            }
        }
        Ok(FlatSchedule(timestamps))
    }

    pub fn stmts(&self) -> impl Iterator<Item = StmtId> {
        self.0.keys().copied()
    }

    /// The loops around `stmt`, outermost first.
    pub fn loops(&self, stmt: StmtId) -> impl Iterator<Item = &'a BandMember> {
        self.0[&stmt].iter().filter_map(|level| level.band_member)
    }

    /// The second timestamp minus the first, at each level that both statements of `pairs` have.
    pub fn compute_distances(
        &self,
        pairs: &InstanceRelation,
    ) -> impl Iterator<Item = (IndexExpr, &Level<'a>)> {
        let levels = self.0[&pairs.first].iter().zip(&self.0[&pairs.second]);
        levels.map(|(a, b)| (pairs.distance(&a.value, &b.value), a))
    }

    /// The `pairs` whose first instance runs before their second.
    pub fn filter_ordered(&self, pairs: &InstanceRelation) -> Result<InstanceRelation> {
        let distances: Vec<_> = self.compute_distances(pairs).map(|each| each.0).collect();
        let by_level = (0..distances.len()).map(|level| {
            let outer = distances[..level].iter().cloned().map(Cond::Zero);
            Cond::all(outer.chain([Cond::lt(0, distances[level].clone())]))
        });
        pairs.intersect_condition(&Cond::any(
            by_level.filter(|cond| cond.as_constant() != Some(false)),
        ))
    }

    /// Fails with `violation` unless all `pairs` meet `requirement`. With `is_conflict` they access
    /// one element, so they must also agree with the `carried` attribute of each loop.
    pub fn check_pairs(
        &self,
        subject: &Subject,
        pairs: &InstanceRelation,
        requirement: Requirement,
        is_conflict: bool,
        violation: Violation,
    ) -> Result<()> {
        // The pairs whose timestamps are equal at all levels so far.
        let mut tied = pairs.intersect_condition(&Cond::TRUE)?;
        for (distance, level) in
            self.compute_distances(pairs).filter(|each| !each.0.equals_constant(0))
        {
            let is_carried = Cond::NonZero(distance.clone());
            let is_illegal = match requirement {
                Requirement::None => Cond::FALSE,
                _ if level.is_concurrent() => is_carried.clone(),
                Requirement::Ordered => Cond::lt(distance.clone(), 0),
                Requirement::NotConcurrent => Cond::FALSE,
            };
            let is_undeclared =
                if is_conflict { level.contradicts_carried(&distance) } else { Cond::FALSE };
            // If no pair is carried then none is illegal, so one query covers both.
            let is_coincident = is_illegal == is_carried || is_undeclared == is_carried;
            if !is_coincident || tied.any_satisfies(&is_carried)? {
                subject.require_no_pair(&tied, &is_illegal, violation)?;
                subject.require_no_pair(&tied, &is_undeclared, Violation::UndeclaredDependence)?;
            }
            if distance.as_constant().is_some() {
                return Ok(());
            }
            tied = tied.intersect_condition(&Cond::Zero(distance))?;
            if tied.is_empty()? {
                return Ok(());
            }
        }
        match requirement {
            Requirement::None => Ok(()),
            _ => subject.require_no_pair(&tied, &Cond::TRUE, violation),
        }
    }
}
