//! Records the applied transformations, and builds their run-time profitability conditions.

use super::axis::Stride;
use super::contraction::{Contraction, FreeIndexGroup};
use super::cost::{self, Strategy};
use super::gemm::UNPACKED_PANELS_PER_TILE;
use super::scheduler::Scheduler;
use super::subproblem::{StmtState, Subproblem};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::scop::{Scop, Stmt, StmtId};
use crate::target::{TargetInfo, TileSizes};
use itertools::Itertools;

/// Below this many multiply-adds, a contraction's run-time checks cost more than its micro-kernel
/// saves.
const MIN_UNPACKED_WORK: i128 = 512;
/// The minimum multiply-adds of a contraction that needs a buffer or has a non-rectangular domain.
const MIN_PACKED_WORK: i128 = 8192;
/// A contraction with a smaller extent leaves most lanes or rows of the micro-kernel inactive.
const MIN_CONTRACTION_EXTENT: i128 = 4;
/// Packing is unprofitable if no extent of the contraction exceeds this.
const MAX_UNPACKED_EXTENT: i128 = 128;
/// Packing is also unprofitable if the reduction is at most this long and the columns fit in one
/// cache tile. Accesses to the result then dominate, and are fastest in whole rows.
const MAX_UNPACKED_REDUCTION_EXTENT: i128 = 32;
/// With narrower vectors, an unpacked micro-kernel loads one cache line from each row, which
/// defeats the prefetcher. Packing is then profitable above [`MAX_NARROW_UNPACKED_EXTENT`].
const WIDE_VECTOR_BYTES: i128 = 64;
const MAX_NARROW_UNPACKED_EXTENT: i128 = 96;
/// The minimum lanes, steps and instances of a nest whose outer loop is vectorised.
const MIN_TILED_EXTENT: i128 = 24;
const MIN_STEPS: i128 = 3;
const MIN_TILED_WORK: i128 = 4096;
/// The minimum steps if the micro-kernel unrolls them, or gathers and scatters its accumulators.
const MIN_UNROLLED_STEPS: i128 = 6;
const MIN_SCATTERED_STEPS: i128 = 12;
/// Estimates clamp each trip count to this, to limit the magnitude of their products.
const MAX_ESTIMATED_TRIP_COUNT: i128 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TransformKind {
    Packed(TileSizes),
    /// A contraction with a micro-kernel but no packing.
    Unpacked(TileSizes),
    /// A solver in tiles of this many pivots.
    Blocked(i128),
    /// A stencil in tiles of this many time steps.
    TimeTiled(i128),
    /// A recurrence nest with this many rows interleaved.
    Wavefront(i128),
    Interchanged,
    Transposed,
    Fused,
    /// A loop whose boundary iterations are split off, so that LLVM can vectorise it.
    Interior,
}

pub struct AppliedTransform {
    /// A statement of the source.
    pub stmt: StmtId,
    pub kind: TransformKind,
    /// The condition under which the transformation is expected to be faster than the source.
    pub profitability_condition: Cond,
    /// For pivot and time tiles, the estimated number of instances between two barriers.
    pub instances_per_barrier: Option<IndexExpr>,
}

impl TransformKind {
    pub fn is_contraction(self) -> bool {
        matches!(self, TransformKind::Packed(_) | TransformKind::Unpacked(_))
    }
}

impl Scheduler<'_> {
    pub fn record_transform(
        &mut self,
        state: &StmtState,
        kind: TransformKind,
        is_profitable: Cond,
    ) -> &mut AppliedTransform {
        let stmt = self.scop.source_stmt(state.stmt);
        self.transforms.push_mut(AppliedTransform {
            stmt,
            kind,
            profitability_condition: is_profitable,
            instances_per_barrier: None,
        })
    }
}

/// Returns the product of the trip counts of `iterators` in the bounding box of the source
/// statement of `stmt`, each clamped to [`MAX_ESTIMATED_TRIP_COUNT`].
pub fn iteration_count(scop: &Scop, stmt: StmtId, iterators: &[usize]) -> Result<IndexExpr> {
    let stmt = &scop.stmts[scop.source_stmt(stmt)];
    iterators.iter().try_fold(IndexExpr::from(1), |count, &iterator| {
        let (low, high) = stmt.compute_bounds(&IndexExpr::iterator(iterator))?;
        Ok(count * (high - low + 1).min(MAX_ESTIMATED_TRIP_COUNT.into()))
    })
}

pub fn exceeds_iteration_count(
    scop: &Scop,
    state: &StmtState,
    iterators: &[usize],
    size: i128,
) -> Result<Cond> {
    Ok(Cond::lt(size, iteration_count(scop, state.stmt, iterators)?))
}

/// Returns the condition that the iteration count of `iterators`, at `bytes` each, exceeds L2.
pub fn exceeds_l2(
    scheduler: &Scheduler,
    state: &StmtState,
    iterators: &[usize],
    bytes: i128,
) -> Result<Cond> {
    exceeds_iteration_count(
        scheduler.scop,
        state,
        iterators,
        (scheduler.target.caches[1] / bytes).min(MAX_ESTIMATED_TRIP_COUNT - 1),
    )
}

/// Returns the factor on the minimum trip counts of `stmt`: 1 if the target has masked accesses for
/// all its element types, and 2 if partial tiles are scalarised.
pub fn unmasked_remainder_penalty(scheduler: &Scheduler, stmt: StmtId) -> i128 {
    let mut accesses = scheduler.scop.stmts[stmt].accesses();
    if accesses.all(|access| scheduler.target.has_masked_access(access.ty.bytes())) { 1 } else { 2 }
}

/// Returns the maximum number of vectors of `width` lanes in a strip. A scalarised partial strip
/// costs as much as a whole scalar strip, so a strip must fit in the minimum profitable extent. A
/// power of two makes partial strips rarer.
pub fn max_strip_vectors(scheduler: &Scheduler, state: &StmtState, width: i128) -> i128 {
    match unmasked_remainder_penalty(scheduler, state.stmt) {
        1 => i128::MAX,
        penalty => 1 << (MIN_TILED_EXTENT * penalty / width).max(1).ilog2(),
    }
}

/// Returns the condition under which vectorising `subproblem` along `lanes` with `strategy` is
/// faster than the source. `bytes` is the size of a lane.
pub fn vectorisation_profitability(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    lanes: usize,
    strategy: Strategy,
    bytes: i128,
) -> Result<Cond> {
    let state = subproblem.deepest_states()[0];
    let (scop, penalty) = (&*scheduler.scop, unmasked_remainder_penalty(scheduler, state.stmt));
    let is_at_least =
        |iterators: &[usize], size| exceeds_iteration_count(scop, state, iterators, size - 1);
    let inner = cost::find_inner_iterator(state, lanes).unwrap_or(lanes);
    let all = (0..scop.stmts[state.stmt].depth).collect_vec();
    let steps = match (strategy, Stride::from_access(scop, &scop.stmts[state.stmt].write, lanes)) {
        (Strategy::RegisterPromoted, Stride::Interleaved(_)) => MIN_SCATTERED_STEPS,
        (Strategy::RegisterPromoted, _) => MIN_STEPS,
        _ => MIN_UNROLLED_STEPS * penalty.pow(2),
    };
    let mut conditions = vec![
        is_at_least(&[lanes], MIN_TILED_EXTENT * penalty)?,
        is_at_least(&[inner], steps)?,
        is_at_least(&all, MIN_TILED_WORK * penalty.pow(2))?,
    ];
    if cost::has_gather(scop, subproblem, state, lanes) {
        conditions.push(exceeds_l2(scheduler, state, &[lanes, inner], bytes)?);
    }
    // Scalarised partial tiles are slower than a reduction that fills LLVM's own vectors.
    if penalty > 1 && cost::is_vector_reduction(scop, state) {
        conditions.push(!is_at_least(
            &state.unscheduled_dims[state.unscheduled_dims.len() - 1..],
            MIN_TILED_EXTENT,
        )?);
    }
    Ok(Cond::all(conditions))
}

/// Returns a transformation record for each statement whose innermost loop had its boundary
/// iterations split off. These do not depend on the schedule.
pub fn collect_interior_transforms(scop: &Scop) -> Result<Vec<AppliedTransform>> {
    let is_row = |stmt: &Stmt| stmt.loops.last().is_some_and(|&l| scop.source_loop(l).is_interior);
    let rows = scop.stmts.iter_enumerated().filter(|(_, statement)| is_row(statement)).map(
        |(stmt, statement)| {
            let is_profitable =
                Cond::le(MIN_TILED_EXTENT, iteration_count(scop, stmt, &[statement.depth - 1])?);
            Ok(AppliedTransform {
                stmt,
                kind: TransformKind::Interior,
                profitability_condition: is_profitable,
                instances_per_barrier: None,
            })
        },
    );
    rows.collect()
}

/// The extents of a contraction, viewed as a matrix multiplication.
pub struct ContractionExtents {
    rows: IndexExpr,
    columns: IndexExpr,
    reduction: IndexExpr,
    /// The domain is rectangular, and the result is in program memory.
    is_rectangular_in_memory: bool,
    remainder_penalty: i128,
}

impl ContractionExtents {
    pub fn from_contraction(
        scheduler: &Scheduler,
        contraction: &Contraction,
    ) -> Result<ContractionExtents> {
        let scop = &*scheduler.scop;
        let extent = |group: &FreeIndexGroup| {
            let axes = group.secondary.iter().chain([&group.inner]);
            iteration_count(scop, contraction.stmt, &axes.map(|axis| axis.iterator).collect_vec())
        };
        let reduction =
            iteration_count(scop, contraction.stmt, &[contraction.reduction_dim.iterator])?;
        let stmt = &scop.stmts[scop.source_stmt(contraction.stmt)];
        let is_rectangular_in_memory =
            stmt.domain.is_box()? && scop.arrays[stmt.write.array].is_memory();
        Ok(ContractionExtents {
            rows: extent(&contraction.rows)?,
            columns: extent(&contraction.columns)?,
            reduction,
            is_rectangular_in_memory,
            remainder_penalty: unmasked_remainder_penalty(scheduler, contraction.stmt),
        })
    }

    fn to_array(&self) -> [IndexExpr; 3] {
        [&self.rows, &self.columns, &self.reduction].map(IndexExpr::clone)
    }

    /// Returns the condition under which packing costs more than it saves, for the unpacked tile
    /// sizes `tiles`.
    pub fn is_packing_unprofitable(&self, tiles: TileSizes, target_info: &TargetInfo) -> Cond {
        let limit = MAX_UNPACKED_EXTENT.min(tiles.kc);
        let is_within = |limit| Cond::all(self.to_array().map(|extent| Cond::le(extent, limit)));
        let is_one_panel = Cond::le(self.columns.clone(), tiles.nr);
        if target_info.vector_bytes < WIDE_VECTOR_BYTES {
            return Cond::any([is_within(MAX_NARROW_UNPACKED_EXTENT.min(limit)), is_one_panel]);
        }
        Cond::any([
            is_within(limit),
            Cond::le(self.rows.clone(), (UNPACKED_PANELS_PER_TILE * tiles.mr).min(limit)),
            is_one_panel,
            Cond::all([
                Cond::le(self.reduction.clone(), MAX_UNPACKED_REDUCTION_EXTENT.min(limit)),
                Cond::le(self.reduction.clone() * self.columns.clone(), tiles.kc * tiles.nc),
            ]),
        ])
    }

    pub fn profitability_condition(&self, can_skip_packing: bool) -> Cond {
        let min_work = if can_skip_packing && self.is_rectangular_in_memory {
            MIN_UNPACKED_WORK
        } else {
            MIN_PACKED_WORK
        };
        let min_work = min_work * self.remainder_penalty.pow(3);
        let work = self.to_array().into_iter().fold(IndexExpr::from(1), |a, b| a * b);
        let has_min_extent = self.to_array().map(|extent| Cond::le(MIN_CONTRACTION_EXTENT, extent));
        Cond::all(has_min_extent.into_iter().chain([Cond::le(min_work, work)]))
    }
}
