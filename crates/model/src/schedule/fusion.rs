//! Loop fusion of adjacent dependence components that access the same data.

use super::axis::{Axes, Axis};
use super::contraction::Contraction;
use super::epilogue_fusion::FusedStmt;
use super::gemm::tile_fused_contraction;
use super::profitability::{self, TransformKind};
use super::scheduler::Scheduler;
use super::subproblem::{StmtState, Subproblem};
use super::tree::PartialSchedule;
use super::{LoopKind, ScheduleTree, outer_vectorise};
use crate::error::Result;
use crate::index::IndexExpr;
use crate::limits::MAX_FUSED_STMTS;
use crate::scop::{Access, LoopId, Scop, StmtId, Storage};
use itertools::Itertools;

/// The number of rows in a fused tile whose loops are threaded one after another.
const THREADED_ROW_TILE_SIZE: i128 = 64;

pub struct FusionGroup {
    pub subproblem: Subproblem,
    pub fusion: Option<Fusion>,
}

pub enum Fusion {
    /// The source loop around a contraction, which keeps the other statements' data in the cache.
    Batch(PartialSchedule),
    /// A contraction with its prologues and epilogues.
    Contraction(StmtId, Vec<FusedStmt>),
    /// Tiles of this many rows, so that a matrix is loaded from memory once. The axes index the
    /// rows.
    RowTiles(Axes, i128),
    /// A reduction in strips of vector lanes, with the prologues and epilogues of each strip.
    Strips,
}

/// Returns the components of `subproblem` in execution order, with adjacent ones grouped where they
/// can be fused.
pub fn group_components(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
) -> Result<Vec<FusionGroup>> {
    let components = outer_vectorise::group_loop_bodies(scheduler, subproblem)?;
    let mut groups = Vec::new();
    let mut rest = &components[..];
    while !rest.is_empty() {
        let fused =
            [match_batch_fusion, match_epilogue_fusion, match_row_fusion, match_strip_fusion]
                .into_iter()
                .find_map(|matcher| matcher(scheduler, subproblem, rest).transpose())
                .transpose()?;
        let (count, fusion) = fused.map_or((1, None), |(count, fusion)| (count, Some(fusion)));
        groups
            .push(FusionGroup { subproblem: merge_components(subproblem, &rest[..count]), fusion });
        rest = &rest[count..];
    }
    Ok(groups)
}

fn merge_components(subproblem: &Subproblem, components: &[Subproblem]) -> Subproblem {
    subproblem.restrict_to_stmts(&components.iter().flat_map(Subproblem::stmt_ids).collect_vec())
}

fn outer_source_loop(scop: &Scop, state: &StmtState) -> Option<LoopId> {
    Some(scop.stmts[state.stmt].loops[*state.unscheduled_dims.first()?])
}

/// Returns the number of leading `components` that have the same outermost unscheduled source loop.
fn count_in_same_loop(scop: &Scop, components: &[Subproblem]) -> usize {
    let first = outer_source_loop(scop, &components[0].states[0]);
    let is_in_same_loop = |state| first.is_some() && outer_source_loop(scop, state) == first;
    components.iter().take_while(|component| component.states.iter().all(is_in_same_loop)).count()
}

fn match_strip_fusion(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    components: &[Subproblem],
) -> Result<Option<(usize, Fusion)>> {
    let scop = &*scheduler.scop;
    let count = count_in_same_loop(scop, components);
    let merged = merge_components(subproblem, &components[..count]);
    let is_candidate = |m: &StmtState| {
        m.tiled_dims.is_empty()
            && scop.stmts[m.stmt].is_branch_free()
            && Contraction::match_stmt(scop, m.stmt, &m.unscheduled_dims).is_none()
    };
    if count < 2
        || !merged.states.iter().all(is_candidate)
        || !outer_vectorise::is_register_promoted(scop, &merged)?
    {
        return Ok(None);
    }
    for component in components[..count].iter().filter(|component| {
        component.deepest_states()[0].unscheduled_dims.len()
            == merged.deepest_states()[0].unscheduled_dims.len()
    }) {
        if !outer_vectorise::is_register_promoted(scop, component)? {
            return Ok(None);
        }
    }
    Ok(Some((count, Fusion::Strips)))
}

fn match_epilogue_fusion(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    components: &[Subproblem],
) -> Result<Option<(usize, Fusion)>> {
    let scop = &*scheduler.scop;
    for (n, dominant) in components.iter().enumerate().take(MAX_FUSED_STMTS + 1) {
        let is_untiled = dominant.states[0].tiled_dims.is_empty();
        let Some(contraction) =
            Contraction::match_subproblem(scop, dominant)?.filter(|_| is_untiled)
        else {
            continue;
        };
        let mut fused_stmts = Vec::new();
        for (m, component) in components
            .iter()
            .enumerate()
            .take(n + MAX_FUSED_STMTS + 1)
            .filter(|component| component.0 != n)
        {
            let pair =
                subproblem.restrict_to_stmts(&[dominant.stmt_ids(), component.stmt_ids()].concat());
            let Some(fused) = FusedStmt::match_pair(scop, &pair, &contraction, m < n)? else {
                break;
            };
            fused_stmts.push(fused);
            if !FusedStmt::is_fusion_legal(&fused_stmts, subproblem, &contraction)? {
                fused_stmts.pop();
                break;
            }
        }
        let count = fused_stmts.len() + 1;
        return Ok((count > n.max(1))
            .then_some((count, Fusion::Contraction(contraction.stmt, fused_stmts))));
    }
    Ok(None)
}

fn match_batch_fusion(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    components: &[Subproblem],
) -> Result<Option<(usize, Fusion)>> {
    let scop = &*scheduler.scop;
    let count = count_in_same_loop(scop, components);
    let merged = merge_components(subproblem, &components[..count]);
    let has_batch_dim = |state: &StmtState| {
        let is_temporary =
            scop.arrays[scop.stmts[state.stmt].write.array].storage == Storage::Temporary;
        Contraction::match_stmt(scop, state.stmt, &state.unscheduled_dims[1..]).is_some()
            && Contraction::match_stmt(scop, state.stmt, &state.unscheduled_dims).is_some_and(
                |contraction| {
                    is_temporary || contraction.batch.contains(&state.unscheduled_dims[0])
                },
            )
    };
    if count < 2 || !merged.states.iter().any(has_batch_dim) {
        return Ok(None);
    }
    Ok(merged.find_outer_loop()?.map(|values| (count, Fusion::Batch(values))))
}

/// Returns the accesses that use both unscheduled iterators of `state`, or none unless it has
/// exactly two.
fn matrix_accesses<'a>(scop: &'a Scop, state: &'a StmtState) -> impl Iterator<Item = &'a Access> {
    scop.stmts[state.stmt].accesses().filter(|access| {
        let uses_both_dims =
            state.unscheduled_dims.iter().all(|&iterator| access.uses_iterator(iterator));
        state.unscheduled_dims.len() == 2 && uses_both_dims
    })
}

/// Returns the axes that index the rows of the matrices of `component`, or its outer loop if the
/// matrices disagree.
fn find_row_axes(scop: &Scop, component: &Subproblem) -> Result<Option<Axes>> {
    let rows = component.states.iter().flat_map(|state| {
        matrix_accesses(scop, state).filter_map(|access| {
            access.subscripts.iter().find_map(|index_expr| {
                state.unscheduled_dims.iter().position(|&d| index_expr.uses_iterator(d))
            })
        })
    });
    let dim_index = rows.into_iter().all_equal_value().unwrap_or(0);
    let is_simple = |m: &StmtState| {
        m.tiled_dims.is_empty() && (dim_index + 1..=2).contains(&m.unscheduled_dims.len())
    };
    let axis =
        |state: &StmtState| Axis::from_iterator(scop, state, state.unscheduled_dims[dim_index]);
    if !component.states.iter().all(is_simple) {
        return Ok(None);
    }
    // With neither loop parallel, it is a solver or a recurrence nest, which is tiled separately.
    let is_parallel = |end: fn(&StmtState) -> usize| {
        component.is_coincident(&component.map_states(|m| IndexExpr::iterator(end(m))))
    };
    let has_parallel_loop = is_parallel(|m| m.unscheduled_dims[0])?
        || is_parallel(|m| m.unscheduled_dims[m.unscheduled_dims.len() - 1])?;
    Ok(has_parallel_loop.then(|| component.map_states(axis)))
}

/// Matches a prefix of `components` that can be fused by row tiles. With threads, either the tiles
/// must be independent or each must be large enough to be threaded.
fn match_row_fusion(
    scheduler: &Scheduler,
    subproblem: &Subproblem,
    components: &[Subproblem],
) -> Result<Option<(usize, Fusion)>> {
    let fuse =
        |size, is_legal| fuse_row_tiles(scheduler.scop, subproblem, components, size, is_legal);
    if !scheduler.has_threads {
        return fuse(outer_vectorise::TRANSPOSED_ROWS, Subproblem::is_legal as LegalityTest);
    }
    let both = [
        fuse(THREADED_ROW_TILE_SIZE, Subproblem::is_legal)?,
        fuse(outer_vectorise::TRANSPOSED_ROWS, Subproblem::is_coincident)?,
    ];
    Ok(both.into_iter().flatten().max_by_key(|fused| fused.0))
}

type LegalityTest = fn(&Subproblem, &PartialSchedule) -> Result<bool>;

fn fuse_row_tiles(
    scop: &Scop,
    subproblem: &Subproblem,
    components: &[Subproblem],
    size: i128,
    is_legal: LegalityTest,
) -> Result<Option<(usize, Fusion)>> {
    let arrays = |component: &Subproblem| {
        component
            .states
            .iter()
            .flat_map(|m| matrix_accesses(scop, m))
            .map(|a| a.array)
            .collect_vec()
    };
    let (mut axes, mut shared) = (Axes::new(), Vec::new());
    let (mut best, mut lag) = (None, 0);
    for (n, component) in components.iter().enumerate() {
        let accessed = arrays(component);
        let mut reads = component.states.iter().flat_map(|state| scop.stmts[state.stmt].reads());
        let has_reuse =
            reads.any(|read| accessed.contains(&read.array) && shared.contains(&read.array));
        let is_fusible =
            if n == 0 { !accessed.is_empty() } else { has_reuse || accessed.is_empty() };
        if !is_fusible || components.len() == 1 {
            break;
        }
        let Some(rows) = find_row_axes(scop, component)? else { break };
        let merged = merge_components(subproblem, &components[..=n]);
        let mut found = None;
        for (sign, shift) in [(1, lag), (-1, lag), (1, lag + size)] {
            let mut candidate = axes.clone();
            for (&stmt, row) in &rows {
                let row = row.multiply_sign(sign);
                candidate.insert(stmt, Axis { offset: row.offset + shift, ..row });
            }
            let tiles = merged.map_states(|state| candidate[&state.stmt].tile_index(size));
            if is_legal(&merged, &tiles)? {
                found = Some((candidate, shift));
                break;
            }
        }
        let Some(found) = found else { break };
        (axes, lag) = found;
        shared.extend(accessed);
        if has_reuse {
            best = Some((n + 1, Fusion::RowTiles(axes.clone(), size)));
        }
    }
    Ok(best)
}

impl Fusion {
    pub fn build_schedule(
        &self,
        scheduler: &mut Scheduler,
        subproblem: &Subproblem,
    ) -> Result<Option<ScheduleTree>> {
        let (tree, values) = match self {
            Fusion::Contraction(stmt, fused_stmts) => {
                return tile_fused_contraction(
                    scheduler,
                    &subproblem.restrict_to_stmts(&[*stmt]),
                    fused_stmts,
                );
            }
            Fusion::Strips => return outer_vectorise::vectorise_outer_loop(scheduler, subproblem),
            Fusion::Batch(values) => {
                (scheduler.schedule_nest(&subproblem.enter_loop(values)?)?, values.clone())
            }
            Fusion::RowTiles(axes, size) => {
                let (tile, values) = subproblem.strip_mine(axes, *size)?;
                let transforms = scheduler.transforms.len();
                let (tree, _) = scheduler.schedule_distributed(&tile)?;
                let deepest = subproblem.deepest_states();
                if !deepest.iter().map(|state| outer_source_loop(scheduler.scop, state)).all_equal()
                {
                    let bytes = scheduler.scop.stmts[deepest[0].stmt].write.ty.bytes();
                    let is_profitable = profitability::exceeds_l2(
                        scheduler,
                        deepest[0],
                        &deepest[0].unscheduled_dims,
                        bytes,
                    )?;
                    for state in deepest {
                        scheduler.record_transform(
                            state,
                            TransformKind::Fused,
                            is_profitable.clone(),
                        );
                    }
                }
                ((scheduler.transforms.len() > transforms).then_some(tree), values)
            }
        };
        Ok(tree.map(|tree| tree.insert_band(scheduler.scop, LoopKind::Sequential, &values)))
    }
}
