//! Schedule trees. A leaf names its statement, so a sequence needs no filters.

use crate::index::IndexExpr;
use crate::scop::{Scop, StmtId};
use isl_rs::Map;
use itertools::Itertools;
use std::collections::BTreeMap;
use strum::Display;

/// What the subtree below a mark node is. `Display` gives the name that the schedule printer shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
pub enum Mark {
    /// A subtree with too few instances to be threaded.
    #[strum(serialize = "serial")]
    Serial,
    /// The loops around the micro-kernel of a contraction with packed operands.
    #[strum(serialize = "macro-kernel")]
    MacroKernel,
    /// The loops around the micro-kernel of a contraction that reads its operands in place.
    #[strum(serialize = "unpacked")]
    Unpacked,
    /// The loops of a statement that packs an operand.
    #[strum(serialize = "pack")]
    Packing,
    /// The tile loops of a time-tiled stencil.
    #[strum(serialize = "time tiles")]
    TimeTiles,
    /// The band of a micro-kernel.
    #[strum(serialize = "register tile")]
    MicroKernel,
}

/// One schedule dimension: for each statement, the loop iteration as a function of its iterators.
pub type PartialSchedule = BTreeMap<StmtId, IndexExpr>;

pub enum ScheduleTree {
    Stmt(StmtId),
    Sequence(Vec<ScheduleTree>),
    Band(Band, Box<ScheduleTree>),
    Mark(Mark, Box<ScheduleTree>),
    /// Introduces a statement that the enclosing bands do not schedule.
    Extension(Extension, Box<ScheduleTree>),
}

pub struct Extension {
    pub stmt: StmtId,
    /// `{ [outer loops] -> Stmt[iterators] }`
    pub instances: Map,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Band {
    pub members: Vec<BandMember>,
    pub is_permutable: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BandMember {
    pub schedule: PartialSchedule,
    pub kind: LoopKind,
    /// If present, the iterations lie in `0..extent`.
    pub extent: Option<i128>,
    pub carried: CarriedDependences,
    pub is_threaded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LoopKind {
    /// An ordinary loop, and the only kind that can be threaded.
    Sequential,
    /// A loop over cache tiles, or another loop that must not be threaded.
    CacheTile,
    /// The only loop of a micro-kernel that is neither unrolled nor vectorised.
    KernelLoop,
    /// Fully unrolled in a micro-kernel.
    Unrolled,
    /// Vectorised with this many lanes in each vector.
    Vector(u32),
}

/// The dependences between different iterations of a loop.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CarriedDependences {
    Unknown,
    Nothing,
    /// The minimum dependence distance.
    Distance(i128),
}

impl LoopKind {
    pub fn is_in_micro_kernel(self) -> bool {
        !matches!(self, LoopKind::Sequential | LoopKind::CacheTile)
    }
}

impl BandMember {
    pub fn new(kind: LoopKind, stmts: &[StmtId], value: IndexExpr) -> BandMember {
        let values = stmts.iter().map(|&stmt| (stmt, value.clone())).collect();
        BandMember {
            schedule: values,
            kind,
            extent: None,
            carried: CarriedDependences::Unknown,
            is_threaded: false,
        }
    }

    /// Returns the loop `floor((position mod tile_size) / size)`, which iterates over the sub-tiles
    /// of one tile. `size` must divide `tile_size`.
    pub fn point_loop(
        kind: LoopKind,
        stmts: &[StmtId],
        position: &IndexExpr,
        size: i128,
        tile_size: i128,
    ) -> BandMember {
        let value = position.floor_mod(tile_size).floor_div(size);
        BandMember { extent: Some(tile_size / size), ..BandMember::new(kind, stmts, value) }
    }
}

impl ScheduleTree {
    pub fn from_children(children: impl IntoIterator<Item = ScheduleTree>) -> ScheduleTree {
        children
            .into_iter()
            .exactly_one()
            .unwrap_or_else(|children| ScheduleTree::Sequence(children.collect()))
    }

    pub fn from_stmts(stmts: &[StmtId]) -> ScheduleTree {
        ScheduleTree::from_children(stmts.iter().copied().map(ScheduleTree::Stmt))
    }

    /// Wraps the tree in one loop with the schedule `values`. A split statement without an entry
    /// inherits that of its nearest ancestor.
    pub fn insert_band(
        self,
        scop: &Scop,
        kind: LoopKind,
        values: &PartialSchedule,
    ) -> ScheduleTree {
        let inherited = self.stmts().into_iter().filter_map(|stmt| {
            Some((
                stmt,
                scop.ancestor_stmts(stmt).find_map(|ancestor| values.get(&ancestor))?.clone(),
            ))
        });
        let member =
            BandMember { schedule: inherited.collect(), ..BandMember::new(kind, &[], 0.into()) };
        self.wrap_in_band(vec![member])
    }

    /// Wraps the tree in one band for each of `loops`, outermost first.
    pub fn wrap_in_loops(self, loops: Vec<BandMember>) -> ScheduleTree {
        loops.into_iter().rev().fold(self, |tree, member| tree.wrap_in_band(vec![member]))
    }

    pub fn wrap_in_micro_kernel(self, loops: Vec<BandMember>) -> ScheduleTree {
        self.wrap_in_band(loops).insert_mark(Mark::MicroKernel)
    }

    /// Wraps the tree in one band of `loops`, which must be permutable.
    pub fn wrap_in_band(self, loops: Vec<BandMember>) -> ScheduleTree {
        ScheduleTree::Band(Band { is_permutable: loops.len() > 1, members: loops }, Box::new(self))
    }

    pub fn insert_mark(self, mark: Mark) -> ScheduleTree {
        ScheduleTree::Mark(mark, Box::new(self))
    }

    pub fn children(&self) -> &[ScheduleTree] {
        match self {
            ScheduleTree::Stmt(_) => &[],
            ScheduleTree::Sequence(children) => children,
            ScheduleTree::Band(_, child)
            | ScheduleTree::Mark(_, child)
            | ScheduleTree::Extension(_, child) => std::slice::from_ref(child),
        }
    }

    pub fn children_mut(&mut self) -> &mut [ScheduleTree] {
        match self {
            ScheduleTree::Stmt(_) => &mut [],
            ScheduleTree::Sequence(children) => children,
            ScheduleTree::Band(_, child)
            | ScheduleTree::Mark(_, child)
            | ScheduleTree::Extension(_, child) => std::slice::from_mut(child),
        }
    }

    /// Returns the members of this node if it is a band, and otherwise none.
    pub fn band_members(&self) -> &[BandMember] {
        match self {
            ScheduleTree::Band(band, _) => &band.members,
            _ => &[],
        }
    }

    /// Returns each statement in execution order, with its enclosing loops, outermost first.
    pub fn leaves(&self) -> Vec<(StmtId, Vec<&BandMember>)> {
        if let ScheduleTree::Stmt(stmt) = self {
            return vec![(*stmt, Vec::new())];
        }
        let below = self.children().iter().flat_map(ScheduleTree::leaves);
        below
            .map(|(stmt, inner)| (stmt, self.band_members().iter().chain(inner).collect()))
            .collect()
    }

    /// Returns whether a [`Mark::TimeTiles`] is reachable without crossing a band.
    pub fn is_time_tiled(&self) -> bool {
        matches!(self, ScheduleTree::Mark(Mark::TimeTiles, _))
            || self.band_members().is_empty()
                && self.children().iter().any(ScheduleTree::is_time_tiled)
    }

    pub fn has_contraction(&self) -> bool {
        matches!(self, ScheduleTree::Mark(Mark::MacroKernel | Mark::Unpacked, _))
            || self.children().iter().any(ScheduleTree::has_contraction)
    }

    pub fn stmts(&self) -> Vec<StmtId> {
        self.leaves().into_iter().map(|leaf| leaf.0).collect()
    }
}

/// Returns the schedule expression of `stmt` in each of `loops`.
pub fn schedule_exprs<'a>(
    loops: impl IntoIterator<Item = &'a BandMember>,
    stmt: StmtId,
) -> Vec<IndexExpr> {
    loops.into_iter().map(|l| l.schedule[&stmt].clone()).collect()
}
