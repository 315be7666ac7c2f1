//! The statements inside a source loop.

use super::Origin;
use crate::error::Result;
use crate::index::IndexExpr;
use crate::scop::{Access, ArrayId, LoopId, Scop, Stmt, StmtId};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct LoopBody {
    /// The dimension of the loop's iterator.
    pub depth: usize,
    pub loop_id: LoopId,
    /// Consecutive ids.
    pub stmts: Vec<StmtId>,
}

/// The depth and id of each loop of `scop`, outermost first.
pub fn collect_loops(scop: &Scop) -> Vec<(usize, LoopId)> {
    let loops = scop.stmts.iter().flat_map(|stmt| stmt.loops.iter().copied().enumerate());
    loops.unique().sorted().collect()
}

impl LoopBody {
    pub fn new(scop: &Scop, depth: usize, loop_id: LoopId) -> LoopBody {
        let is_inside = |id: &StmtId| scop.stmts[*id].loops.get(depth) == Some(&loop_id);
        LoopBody { depth, loop_id, stmts: scop.stmts.keys().filter(is_inside).collect() }
    }

    /// The body of the loop at `depth` around statement `id`.
    pub fn from_stmt(scop: &Scop, id: StmtId, depth: usize) -> LoopBody {
        LoopBody::new(scop, depth, scop.stmts[id].loops[depth])
    }

    pub fn index_range(&self) -> Range<usize> {
        let first = self.stmts.first().map_or(0, |&id| id.into());
        first..first + self.stmts.len()
    }

    /// The temporaries that only this loop accesses, with one element for each iteration.
    pub fn find_private_temporaries(&self, scop: &Scop) -> Vec<ArrayId> {
        let iterator = IndexExpr::iterator(self.depth);
        let is_private = |&array: &ArrayId| {
            scop.stmts.iter_enumerated().all(|(id, stmt)| {
                let mut uses = stmt.accesses().filter(|access| access.array == array);
                uses.all(|a| {
                    self.stmts.contains(&id) && a.subscripts.get(self.depth) == Some(&iterator)
                })
            })
        };
        let accesses = self.stmts.iter().flat_map(|&id| scop.stmts[id].accesses());
        let arrays = accesses.map(|access| access.array).unique();
        arrays.filter(|&array| !scop.arrays[array].is_memory()).filter(is_private).collect()
    }

    /// The unchanged statements, each with the identity map as its origin.
    pub fn clone_stmts(&self, scop: &Scop) -> Result<Vec<(Stmt, Origin)>> {
        let stmts = self.stmts.iter().map(|&id| (id, &scop.stmts[id]));
        stmts.map(|(id, stmt)| Ok((stmt.try_clone()?, Origin::from_same(id, stmt.depth)))).collect()
    }

    /// The statements with new names, loop ids and private temporaries.
    pub fn duplicate_loop(&self, scop: &mut Scop) -> Result<Vec<(Stmt, Origin)>> {
        let private = self.find_private_temporaries(scop);
        let (mut arrays, mut loops) = (BTreeMap::new(), BTreeMap::new());
        let mut stmts = self.clone_stmts(scop)?;
        for (stmt, _) in &mut stmts {
            for loop_id in &mut stmt.loops[self.depth..] {
                *loop_id = *loops.entry(*loop_id).or_insert_with(|| {
                    let new = scop.unused_loop_id();
                    scop.loops.insert(new, scop.source_loop(*loop_id));
                    new
                });
            }
            for access in stmt.accesses().filter(|access| private.contains(&access.array)) {
                let new = || scop.add_temporary(access.ty, Vec::new()).array;
                arrays.entry(access.array).or_insert_with(new);
            }
            stmt.replace_accesses(&|a| Some(Access { array: *arrays.get(&a.array)?, ..a.clone() }));
            stmt.name = format!("{}in{}", stmt.name, stmt.loops[self.depth]);
            stmt.domain = stmt.domain.copy()?.set_tuple_name(&stmt.name)?;
        }
        Ok(stmts)
    }
}
