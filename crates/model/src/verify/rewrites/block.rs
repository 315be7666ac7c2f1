//! The old and new statements of one rewrite, with the witness reduced to affine instance maps.

use super::{reduction, reindexing};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::isl;
use crate::rewrite::{ArrayMap, Origin, Rewrite};
use crate::scop::{ArrayId, Expr, Scop, Stmt, Storage, byte_offset, common_depth};
use crate::verify::violation::{Subject, Violation};
use itertools::Itertools;
use std::ops::Range;

/// `{ Block::new[new][i] -> Block::old[old][iterators(i)] }`
pub struct Correspondence {
    pub new: usize,
    pub old: usize,
    pub iterators: Vec<IndexExpr>,
}

/// In each iteration of the outer `depth` loops, `old` or `new` runs without interruption by other
/// statements. A statement without a correspondence is a copy.
pub struct Block<'a> {
    /// The SCoP before the rewrite, with the temporaries and parameters of all rewrites.
    pub scop: &'a Scop,
    replaced: Range<usize>,
    pub depth: usize,
    pub old: Vec<Stmt>,
    pub new: Vec<Stmt>,
    pub correspondences: Vec<Correspondence>,
}

impl Correspondence {
    pub fn is_identity(&self, block: &Block) -> bool {
        self.iterators.iter().cloned().eq((0..block.new[self.new].depth).map(IndexExpr::iterator))
    }
}

impl<'a> Block<'a> {
    pub fn new(scop: &'a Scop, rewrite: &Rewrite) -> Result<Self> {
        let replaced = rewrite.replaced.clone();
        let old = scop.stmts.raw[replaced.clone()].iter().map(Stmt::try_clone).try_collect()?;
        let (new, correspondences) = (Vec::new(), Vec::new());
        let mut block = Block { scop, replaced, depth: rewrite.depth, old, new, correspondences };
        block.check_loop_structure(&block.old.iter().collect_vec())?;
        block.check_loop_structure(&rewrite.stmts.iter().map(|each| &each.0).collect_vec())?;
        if let Some(map) = &rewrite.array_map {
            block.apply_array_map(map)?;
        }
        for (stmt, origin) in &rewrite.stmts {
            block.add_stmt(stmt, origin)?;
        }
        reduction::lower_to_copies(&mut block, rewrite)?;
        for (index, stmt) in block.new.iter().enumerate() {
            let is_valid = block.correspondences.iter().any(|c| c.new == index) || is_copy(stmt);
            Subject::from_stmt(scop, stmt).require(is_valid, Violation::ExtraStatement)?;
        }
        Ok(block)
    }

    /// Whether a statement outside the block accesses `array`.
    pub fn is_accessed_outside(&self, array: ArrayId) -> bool {
        self.outside_stmts().flat_map(Stmt::accesses).any(|access| access.array == array)
    }

    /// Appends a new statement that corresponds to `self.old[old]` for each `(old, iterators)`.
    pub fn push_stmt(&mut self, stmt: Stmt, maps: Vec<(usize, Vec<IndexExpr>)>) -> Result<()> {
        for (old, iterators) in maps {
            let is_valid = self.old.get(old).is_some_and(|old| old.depth == iterators.len())
                && (0..self.depth).all(|d| iterators[d] == IndexExpr::iterator(d));
            Subject::from_stmt(self.scop, &stmt).require(is_valid, Violation::MalformedWitness)?;
            self.correspondences.push(Correspondence { new: self.new.len(), old, iterators });
        }
        self.new.push(stmt);
        Ok(())
    }

    fn add_stmt(&mut self, stmt: &Stmt, origin: &Origin) -> Result<()> {
        match origin {
            Origin::Instances(maps) => {
                let maps = maps.iter().map(|map| {
                    (usize::from(map.old).wrapping_sub(self.replaced.start), map.iterators.clone())
                });
                self.push_stmt(stmt.try_clone()?, maps.collect())
            }
            Origin::Copy | Origin::ReductionInit | Origin::ReductionCombine => {
                self.push_stmt(stmt.try_clone()?, Vec::new())
            }
            Origin::Rerolled { trip_counts, iteration_counts } => {
                reindexing::unroll_stmt(self, stmt, trip_counts, iteration_counts)
            }
            Origin::Coalesced { ranges, trip_count } => {
                reindexing::uncoalesce_stmt(self, stmt, ranges, trip_count)
            }
        }
    }

    fn outside_stmts(&self) -> impl Iterator<Item = &Stmt> {
        let stmts = &self.scop.stmts.raw;
        stmts[..self.replaced.start].iter().chain(&stmts[self.replaced.end..])
    }

    /// Checks that `stmts` are inside the outer loops, and that each deeper loop contains only
    /// consecutive ones of them.
    fn check_loop_structure(&self, stmts: &[&Stmt]) -> Result<()> {
        for (index, stmt) in stmts.iter().enumerate() {
            let shared_depth = |other: &Stmt| common_depth(&stmt.loops, &other.loops);
            let is_valid = stmt.loops.len() == stmt.depth
                && shared_depth(&self.old[0]) >= self.depth
                && self.outside_stmts().all(|other| shared_depth(other) <= self.depth)
                && stmts[index..].iter().map(|next| shared_depth(next)).is_sorted_by(|a, b| a >= b);
            Subject::from_stmt(self.scop, stmt).require(is_valid, Violation::ChangedOuterLoop)?;
        }
        Ok(())
    }

    /// Checks that `map` is a bijection that keeps addresses, and applies it to the old statements.
    fn apply_array_map(&mut self, map: &ArrayMap) -> Result<()> {
        let subject = Subject::new(self.scop, &[&self.old[0]], map.array);
        let Storage::Memory { strides, .. } = &self.scop.arrays[map.array].storage else {
            return subject.reject(Violation::ChangedAddress);
        };
        let subscripts = (0..strides.len()).map(IndexExpr::iterator).collect_vec();
        let elements = isl::universe_set(&self.scop.context.get_ctx(), strides.len())?;
        let is_valid = byte_offset(&map.subscripts, &map.strides)
            == byte_offset(&subscripts, strides)
            && map.strides.last() == strides.last()
            && !self.is_accessed_outside(map.array)
            && isl::map_from_exprs(&elements, &map.subscripts)?.is_bijective()?;
        subject.require(is_valid, Violation::ChangedAddress)?;
        self.old
            .iter_mut()
            .for_each(|stmt| stmt.replace_accesses(&|access| map.map_access(access)));
        Ok(())
    }
}

/// Whether `stmt` is an unconditional `a = b`.
pub fn is_copy(stmt: &Stmt) -> bool {
    matches!(&stmt.value, Expr::Load(read) if read.ty == stmt.write.ty) && stmt.predicate.is_none()
}
