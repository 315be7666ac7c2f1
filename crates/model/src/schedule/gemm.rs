//! The loop nests for a contraction. A large one gets the BLIS loop nest:
//!
//! ```text
//! for each tile of Mc rows, then of Kc reduction steps:
//!   pack the row operands
//!   for each tile of Nc columns:
//!     pack the column operands
//!     for each panel of Mr rows, then of Nr columns:    (the macro-kernel)
//!       run Kc steps on an Mr x Nr register tile        (the micro-kernel)
//! ```
//!
//! A small or narrow one runs a micro-kernel on its unpacked operands.

use super::axis::{Axis, Stride};
use super::contraction::{Contraction, FreeIndexGroup};
use super::epilogue_fusion::FusedStmt;
use super::packing::{Packing, TiledAxis};
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::{StmtState, Subproblem};
use super::tree::Mark;
use super::{BandMember, LoopKind, ScheduleTree};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::limits::MAX_CONTRACTIONS;
use crate::scop::{Scop, StmtId};
use crate::target::TileSizes;
use itertools::Itertools;

/// The cache tile sizes along the secondary axes. The column size is a cache line of doubles, and
/// may be multiplied by `secondary_column_tile_size`.
const SECONDARY_ROW_TILE_SIZE: i128 = 28;
const SECONDARY_COLUMN_TILE_SIZE: i128 = 8;
/// The number of register tiles in one row tile of an unpacked contraction.
pub const UNPACKED_PANELS_PER_TILE: i128 = 6;

/// The subset of a fused statement's domain that runs with one version of the contraction, and that
/// fused statement.
type FusedSubset<'a> = (StmtId, &'a FusedStmt);

pub fn tile_contraction(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
) -> Result<Option<ScheduleTree>> {
    tile_fused_contraction(scheduler, subproblem, &[])
}

pub fn tile_fused_contraction(
    scheduler: &mut Scheduler,
    subproblem: &Subproblem,
    fused_stmts: &[FusedStmt],
) -> Result<Option<ScheduleTree>> {
    let contraction_count =
        scheduler.transforms.iter().filter(|transform| transform.kind.is_contraction()).count();
    let found = Contraction::match_subproblem(scheduler.scop, subproblem)?
        .filter(|_| contraction_count < MAX_CONTRACTIONS);
    let Some(mut contraction) = found else { return Ok(None) };
    let state = &subproblem.states[0];
    let reduction_tile =
        state.find_tile(contraction.reduction_dim.iterator).filter(|tile| tile.0.sign == 1);
    let requirements = contraction.kernel_requirements(scheduler.scop);
    let tiles =
        scheduler.target.choose_tile_sizes(&requirements, reduction_tile.map(|tile| tile.1));
    let unpacked_tiles = scheduler.target.choose_unpacked_tile_sizes(&requirements);
    if let Some((axis, _)) = reduction_tile {
        contraction.reduction_dim = axis.clone();
    }

    let extents = profitability::ContractionExtents::from_contraction(scheduler, &contraction)?;
    let can_skip_packing =
        state.tiled_dims.is_empty() && is_vectorisable_unpacked(scheduler.scop, &contraction);
    let prefers_unpacked = if can_skip_packing {
        extents.is_packing_unprofitable(unpacked_tiles, scheduler.target)
    } else {
        Cond::FALSE
    };
    let is_unpacked =
        scheduler.scop.add_derived_param(IndexExpr::select(prefers_unpacked, 1.into(), 0.into()));
    let mut versions = Vec::new();
    let version = |scop: &mut Scop, cond: Cond| -> Result<_> {
        let subsets = fused_stmts
            .iter()
            .map(|fused| Ok(scop.split_domain(fused.state.stmt, &cond)?.map(|stmt| (stmt, fused))));
        let subsets: Vec<_> = subsets.flatten_ok().collect::<Result<_>>()?;
        let stmt = scop.split_domain(state.stmt, &cond)?;
        Ok(stmt.map(|stmt| (Contraction { stmt, ..contraction.clone() }, subsets)))
    };
    if let Some((contraction, subsets)) = version(scheduler.scop, Cond::le(1, is_unpacked.clone()))?
    {
        let build_fused_nest = |&(stmt, fused): &FusedSubset| {
            Subproblem { states: vec![StmtState { stmt, ..fused.state.clone() }], deps: Vec::new() }
                .build_source_schedule(scheduler.scop)
        };
        versions.push(sequence_with_fused(
            &subsets,
            build_fused_nest,
            build_unpacked_nest(&contraction, state, unpacked_tiles),
        ));
    }
    let mut kind = TransformKind::Unpacked(unpacked_tiles);
    if let Some((contraction, subsets)) = version(scheduler.scop, Cond::le(is_unpacked, 0))? {
        versions.push(build_packed_nest(scheduler.scop, &contraction, state, tiles, &subsets)?);
        kind = TransformKind::Packed(tiles);
    }
    scheduler.record_transform(state, kind, extents.profitability_condition(can_skip_packing));
    Ok(Some(ScheduleTree::from_children(versions)))
}

/// Returns the sequence of the prologues in `subsets`, `contraction` and the epilogues. `tree_of`
/// builds the subtree of a subset.
fn sequence_with_fused(
    subsets: &[FusedSubset],
    tree_of: impl Fn(&FusedSubset) -> ScheduleTree,
    contraction: ScheduleTree,
) -> ScheduleTree {
    let (first, last): (Vec<_>, Vec<_>) = subsets.iter().partition(|subset| subset.1.is_prologue);
    ScheduleTree::from_children(
        first.into_iter().map(&tree_of).chain([contraction]).chain(last.into_iter().map(&tree_of)),
    )
}

/// Returns whether every access of `contraction` is linear, and is invariant or has unit stride
/// along the lanes.
fn is_vectorisable_unpacked(scop: &Scop, contraction: &Contraction) -> bool {
    let lanes = &contraction.columns.inner;
    scop.stmts[contraction.stmt].accesses().all(|access| {
        let is_vector = [Stride::Invariant, Stride::Unit(lanes.sign)]
            .contains(&Stride::from_access(scop, access, lanes.iterator));
        is_vector && access.subscripts.iter().all(IndexExpr::is_linear)
    })
}

fn build_micro_kernel(
    contraction: &Contraction,
    tiles: TileSizes,
    steps: BandMember,
) -> ScheduleTree {
    let point_loop = |kind, group: &FreeIndexGroup, size| {
        BandMember::point_loop(kind, &[contraction.stmt], &group.inner.position(), 1, size)
    };
    let rows = point_loop(LoopKind::Unrolled, &contraction.rows, tiles.mr);
    let lanes = point_loop(LoopKind::Vector(tiles.width as u32), &contraction.columns, tiles.nr);
    ScheduleTree::Stmt(contraction.stmt).wrap_in_micro_kernel(vec![steps, rows, lanes])
}

fn build_iterator_loops<'a>(
    stmt: StmtId,
    iterators: impl IntoIterator<Item = &'a usize>,
) -> Vec<BandMember> {
    iterators
        .into_iter()
        .map(|&d| BandMember::new(LoopKind::Sequential, &[stmt], IndexExpr::iterator(d)))
        .collect()
}

fn build_unpacked_nest(
    contraction: &Contraction,
    state: &StmtState,
    tiles: TileSizes,
) -> ScheduleTree {
    let Contraction { stmt, rows, columns, reduction_dim: reduction, .. } = contraction;
    let sequential_loop = |value| BandMember::new(LoopKind::Sequential, &[*stmt], value);
    let tile = UNPACKED_PANELS_PER_TILE * tiles.mr;
    let panels = vec![
        sequential_loop(columns.inner.tile_index(tiles.nr)),
        BandMember::point_loop(
            LoopKind::Sequential,
            &[*stmt],
            &rows.inner.position(),
            tiles.mr,
            tile,
        ),
    ];
    let tiled = [rows.inner.iterator, columns.inner.iterator, reduction.iterator];
    build_micro_kernel(
        contraction,
        tiles,
        BandMember::new(LoopKind::KernelLoop, &[*stmt], reduction.position()),
    )
    .wrap_in_band(panels)
    .insert_mark(Mark::Unpacked)
    .wrap_in_band(vec![sequential_loop(rows.inner.tile_index(tile))])
    .wrap_in_loops(build_iterator_loops(
        *stmt,
        state.unscheduled_dims.iter().filter(|d| !tiled.contains(d)),
    ))
}

/// Returns the axes of `group` that a cache tile of about `size` iterations spans, outermost first.
/// The inner tile size is a multiple of `panel`.
fn choose_tiled_axes(
    group: &FreeIndexGroup,
    size: i128,
    panel: i128,
    secondary_size: i128,
) -> Vec<TiledAxis> {
    let tiled_axis = |axis: &Axis, tile| TiledAxis { axis: axis.clone(), tile_size: tile };
    match &group.secondary {
        None => vec![tiled_axis(&group.inner, size)],
        Some(secondary) => {
            let inner = (size / secondary_size / panel).max(1) * panel;
            vec![tiled_axis(secondary, secondary_size), tiled_axis(&group.inner, inner)]
        }
    }
}

/// Returns the tile size of the secondary column axis. With a single row axis, the column operand
/// is as large as the result. If it is also contiguous along the secondary axis, the tile extends
/// along that axis, so that packing reads long contiguous ranges.
fn secondary_column_tile_size(scop: &Scop, contraction: &Contraction, tiles: TileSizes) -> i128 {
    let FreeIndexGroup { secondary, operands, .. } = &contraction.columns;
    let mut load_axis_pairs =
        operands.iter().flat_map(|operand| operand.loads()).cartesian_product(secondary);
    let is_contiguous = load_axis_pairs
        .any(|(load, axis)| Stride::from_access(scop, load, axis.iterator).is_unit());
    let panel_count =
        if is_contiguous && contraction.rows.secondary.is_none() { tiles.nc / tiles.nr } else { 0 };
    (panel_count / SECONDARY_COLUMN_TILE_SIZE).max(1) * SECONDARY_COLUMN_TILE_SIZE
}

fn build_packed_nest(
    scop: &mut Scop,
    contraction: &Contraction,
    state: &StmtState,
    tiles: TileSizes,
    subsets: &[FusedSubset],
) -> Result<ScheduleTree> {
    let Contraction { stmt, rows, columns, .. } = contraction;
    let row_axes = choose_tiled_axes(rows, tiles.mc, tiles.mr, SECONDARY_ROW_TILE_SIZE);
    let column_axes = choose_tiled_axes(
        columns,
        tiles.nc,
        tiles.nr,
        secondary_column_tile_size(scop, contraction, tiles),
    );
    let reduction = TiledAxis { axis: contraction.reduction_dim.clone(), tile_size: tiles.kc };
    let tile_loop = |tiled_axis: &TiledAxis| {
        BandMember::new(
            LoopKind::CacheTile,
            &[*stmt],
            tiled_axis.axis.tile_index(tiled_axis.tile_size),
        )
    };
    let point_loop = |kind, tiled_axis: &TiledAxis, size| {
        BandMember::point_loop(
            kind,
            &[*stmt],
            &tiled_axis.axis.position(),
            size,
            tiled_axis.tile_size,
        )
    };
    let panels = |tiled_axes: &[TiledAxis], panel| {
        let sizes = (1..tiled_axes.len()).map(|_| 1).chain([panel]);
        tiled_axes
            .iter()
            .zip(sizes)
            .map(|(tiled_axis, size)| point_loop(LoopKind::Sequential, tiled_axis, size))
            .collect_vec()
    };

    let outermost = build_iterator_loops(*stmt, contraction.batch.iter().chain(&rows.outer));
    let row_loops = row_axes.iter().chain([&reduction]).map(tile_loop).collect_vec();
    let mut column_loops = build_iterator_loops(*stmt, &columns.outer);
    column_loops.extend(column_axes.iter().map(tile_loop));
    let prefix_schedule = |loops: &[&[BandMember]]| {
        let values = loops.iter().copied().flatten().map(|member| member.schedule[stmt].clone());
        state.prefix_schedule.iter().cloned().chain(values).collect_vec()
    };

    let add_fused_stmts = |mut loops: Vec<BandMember>| {
        for member in &mut loops {
            let value = member.schedule[stmt].clone();
            member.schedule.extend(
                subsets.iter().map(|(subset, fused)| (*subset, fused.translate_schedule(&value))),
            );
        }
        loops
    };
    let tile =
        build_micro_kernel(contraction, tiles, point_loop(LoopKind::KernelLoop, &reduction, 1));
    let mut tree = sequence_with_fused(
        subsets,
        |(subset, member)| member.build_micro_kernel(*subset, contraction, tiles),
        tile,
    )
    .wrap_in_band(add_fused_stmts(
        [panels(&row_axes, tiles.mr), panels(&column_axes, tiles.nr)].concat(),
    ))
    .insert_mark(Mark::MacroKernel);
    let packing = |tiled_axes, is_vector_operand, prefix_schedule| Packing {
        stmt: *stmt,
        tiles,
        tiled_axes,
        reduction_axis: &reduction,
        is_vector_operand,
        prefix_schedule,
    };
    for operand in &columns.operands {
        let prefix_schedule = prefix_schedule(&[&outermost, &row_loops, &column_loops]);
        tree = packing(&column_axes, true, prefix_schedule).graft_copy(scop, operand, tree)?;
    }
    tree = tree.wrap_in_band(add_fused_stmts(column_loops));
    for operand in &rows.operands {
        let prefix_schedule = prefix_schedule(&[&outermost, &row_loops]);
        tree = packing(&row_axes, false, prefix_schedule).graft_copy(scop, operand, tree)?;
    }
    Ok(tree.wrap_in_band(add_fused_stmts(row_loops)).wrap_in_loops(add_fused_stmts(outermost)))
}
