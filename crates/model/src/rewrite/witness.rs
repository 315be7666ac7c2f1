//! The result of a rewrite: new statements, and the witness that relates them to the old ones.

use crate::error::Result;
use crate::index::IndexExpr;
use crate::scop::{Access, ArrayId, Scop, Stmt, StmtId, Storage};
use itertools::Itertools;
use std::ops::Range;
use strum::Display;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum RewriteKind {
    IfConversion,
    ScalarCopyElimination,
    Reroll,
    LoopShift,
    Unshear,
    Unskew,
    CopyIn,
    IndexSetSplitting,
    ReductionPrivatisation,
    AccumulatorPrivatisation,
    ArrayExpansion,
    Coalescing,
}

/// Replaces consecutive statements by others with the same effect in each iteration of the loops
/// around them.
pub struct Rewrite {
    pub kind: RewriteKind,
    /// The indices of the old statements. One that no origin refers to must be a copy.
    pub replaced: Range<usize>,
    /// The number of outer loops that all old and new statements share, and that stay unchanged. No
    /// deeper loop around one of them contains a statement outside `replaced`.
    pub depth: usize,
    pub stmts: Vec<(Stmt, Origin)>,
    /// A new view of one array, all of whose accesses are in the replaced statements.
    pub array_map: Option<ArrayMap>,
}

/// What the instances of a new statement correspond to.
#[derive(Debug, Clone)]
pub enum Origin {
    /// Each instance computes the same value as its image under each of the maps.
    Instances(Vec<InstanceMap>),
    /// `a = b`, which only moves a value to other storage.
    Copy,
    /// `partial = identity`, before a privatised reduction.
    ReductionInit,
    /// `total = op(total, partial)`, after a privatised reduction.
    ReductionCombine,
    /// The loops from `Rewrite::depth` have the constant `trip_counts`. Unrolled, their first
    /// `iteration_counts[0]` iterations are the first old statement, and so on.
    Rerolled { trip_counts: Vec<usize>, iteration_counts: Vec<usize> },
    /// The last iterator enumerates the box `(dim, lower bound, upper bound)` of the one old
    /// statement in lexicographic order, from 0 to `trip_count - 1`. The other iterators are the
    /// remaining old ones, in order.
    Coalesced { ranges: Vec<(usize, IndexExpr, IndexExpr)>, trip_count: IndexExpr },
}

/// `{ New[i] -> Old[iterators(i)] }`
#[derive(Debug, Clone)]
pub struct InstanceMap {
    pub old: StmtId,
    pub iterators: Vec<IndexExpr>,
}

/// `{ Array[s] -> Array[subscripts(s)] }`, which keeps each element's address under the new
/// `strides`.
#[derive(Debug, Clone)]
pub struct ArrayMap {
    pub array: ArrayId,
    pub subscripts: Vec<IndexExpr>,
    pub strides: Vec<IndexExpr>,
}

impl Rewrite {
    pub fn new(
        kind: RewriteKind,
        replaced: Range<usize>,
        depth: usize,
        stmts: Vec<(Stmt, Origin)>,
    ) -> Self {
        Rewrite { kind, replaced, depth, stmts, array_map: None }
    }

    /// Replaces statement `id` by `stmt`, which has the same instances.
    pub fn from_stmt(kind: RewriteKind, id: StmtId, stmt: Stmt) -> Self {
        let (index, depth) = (usize::from(id), stmt.depth);
        Rewrite::new(kind, index..index + 1, depth, vec![(stmt, Origin::from_same(id, depth))])
    }

    pub fn apply_to(&self, scop: &mut Scop) -> Result<()> {
        let stmts: Vec<_> = self.stmts.iter().map(|(stmt, _)| stmt.try_clone()).try_collect()?;
        scop.stmts.raw.splice(self.replaced.clone(), stmts);
        if let Some(map) = &self.array_map
            && let Storage::Memory { strides, .. } = &mut scop.arrays[map.array].storage
        {
            strides.clone_from(&map.strides);
        }
        Ok(())
    }

    /// The id, after the rewrite, of the first statement with instances of statement `old`.
    pub fn find_new_id(&self, old: StmtId) -> Option<StmtId> {
        let Range { start, end } = self.replaced;
        let is_successor = |(_, origin): &(Stmt, Origin)| match origin {
            Origin::Instances(maps) => maps.iter().any(|map| map.old == old),
            _ => false,
        };
        Some(StmtId::from(match usize::from(old) {
            index if index < start => index,
            index if index >= end => index - end + start + self.stmts.len(),
            _ => start + self.stmts.iter().position(is_successor)?,
        }))
    }
}

impl Origin {
    /// `{ New[i] -> Old[i] }`, for statements with `depth` iterators.
    pub fn from_same(old: StmtId, depth: usize) -> Origin {
        Origin::from_substitution(old, depth, 0, &[])
    }

    /// The same, except that the old iterators from dimension `first` on are `values`.
    pub fn from_substitution(
        old: StmtId,
        depth: usize,
        first: usize,
        values: &[IndexExpr],
    ) -> Origin {
        let mut map = InstanceMap::from_same(old, depth);
        map.iterators[first..first + values.len()].clone_from_slice(values);
        Origin::Instances(vec![map])
    }
}

impl InstanceMap {
    pub fn from_same(old: StmtId, depth: usize) -> InstanceMap {
        InstanceMap { old, iterators: (0..depth).map(IndexExpr::iterator).collect() }
    }
}

impl ArrayMap {
    /// `access` in the new view, or `None` if it is to another array.
    pub fn map_access(&self, access: &Access) -> Option<Access> {
        let index = || {
            self.subscripts.iter().map(|value| value.substitute_all(&access.subscripts)).collect()
        };
        (access.array == self.array).then(|| Access { subscripts: index(), ..*access })
    }
}
