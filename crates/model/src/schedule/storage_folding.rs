//! Storage folding: maps temporaries and packed buffers, which the model expands along their loops,
//! to storage that is reused.

use super::tree::schedule_exprs;
use super::{BandMember, ScheduleTree};
use crate::error::{Error, Result};
use crate::index::{Atom, Cond, IndexExpr};
use crate::isl;
use crate::scop::{Access, ArrayId, Scop, StmtId, Storage};
use isl_rs::{Map, Set};
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct BufferLayout {
    /// No value is live beyond one iteration of this many outer loops.
    pub scope_depth: usize,
    /// The byte stride of each subscript, or 0 if the loops of the scope determine the subscript.
    pub strides: Vec<IndexExpr>,
    /// For each dimension, the index in the buffer as a function of the subscript, which is
    /// iterator 0.
    pub index_maps: Vec<IndexExpr>,
    pub bytes: IndexExpr,
    /// The number of threaded loops in the scope. If one of them is work-shared at run time, each
    /// thread has its own buffer.
    pub threaded_loop_count: usize,
    /// No threaded loop is inside the scope, so no value passes between threads.
    pub is_thread_private: bool,
    /// No value is live beyond one point of a micro-kernel.
    pub is_in_registers: bool,
    /// A condition on the parameters. If it is false, no instance accesses the buffer.
    pub is_needed: Cond,
}

impl BufferLayout {
    /// Returns `access` with `index_maps` applied to its subscripts.
    pub fn remap_access(&self, access: &Access) -> Access {
        let subscripts = self
            .index_maps
            .iter()
            .zip(&access.subscripts)
            .map(|(index_map, s)| index_map.substitute_iterator(0, s));
        Access { subscripts: subscripts.collect(), ..*access }
    }
}

pub fn compute_layouts(
    scop: &Scop,
    tree: &ScheduleTree,
) -> Result<BTreeMap<ArrayId, BufferLayout>> {
    let leaves = tree.leaves();
    let mut layouts = BTreeMap::new();
    for (id, array) in scop.arrays.iter_enumerated() {
        if !matches!(array.storage, Storage::Temporary | Storage::PackedBuffer { .. }) {
            continue;
        }
        let uses = leaves.iter().flat_map(|(stmt, loops)| {
            let accesses = scop.stmts[*stmt].accesses().filter(|access| access.array == id);
            accesses.unique().map(move |access| BufferUse { stmt: *stmt, access, loops })
        });
        let uses = uses.collect_vec();
        if !uses.is_empty() {
            layouts.insert(id, fold_storage(scop, &uses)?);
        }
    }
    Ok(layouts)
}

struct BufferUse<'a> {
    stmt: StmtId,
    access: &'a Access,
    loops: &'a [&'a BandMember],
}

/// Returns the union of `{ [from(use)] -> [to(use)] }` over all instances of all `uses`.
fn relate_uses(
    scop: &Scop,
    uses: &[BufferUse],
    from: &dyn Fn(&BufferUse) -> Vec<IndexExpr>,
    to: &dyn Fn(&BufferUse) -> Vec<IndexExpr>,
) -> Result<Map> {
    let member = uses.iter().map(|buffer_use| -> Result<Map> {
        let stmt = &scop.stmts[buffer_use.stmt];
        Ok(stmt.map_to(&from(buffer_use))?.reverse()?.apply_range(stmt.map_to(&to(buffer_use))?)?)
    });
    member
        .reduce(|a, b| Ok(a?.union(b?)?))
        .unwrap_or(Err(Error::Bug("a buffer has no access".into())))
}

fn fold_storage(scop: &Scop, uses: &[BufferUse]) -> Result<BufferLayout> {
    let array = &scop.arrays[uses[0].access.array];
    let rank = uses[0].access.subscripts.len();
    let (scope, ranges) = match &array.storage {
        Storage::PackedBuffer { extents, .. } => {
            let scope = rank - extents.len();
            let kept = extents.iter().map(|extent| Some((IndexExpr::iterator(0), extent.clone())));
            (scope, vec![None; scope].into_iter().chain(kept).collect())
        }
        _ => {
            let scope = compute_scope_depth(scop, uses)?;
            (
                scope,
                (0..rank)
                    .map(|d| fold_dimension(scop, uses, scope, d))
                    .collect::<Result<Vec<_>>>()?,
            )
        }
    };
    let (mut strides, mut index_maps) =
        (vec![IndexExpr::default(); rank], vec![IndexExpr::iterator(0); rank]);
    let mut bytes = IndexExpr::from(array.element_size);
    for (d, range) in ranges.into_iter().enumerate().rev() {
        if let Some((index_map, extent)) = range {
            (strides[d], index_maps[d]) = (bytes.clone(), index_map);
            bytes = bytes * extent.max(1.into());
        }
    }
    let threaded_loops = uses[0].loops[..scope].iter().filter(|member| member.is_threaded).count();
    let is_unshared = uses
        .iter()
        .flat_map(|buffer_use| &buffer_use.loops[scope..])
        .all(|member| !member.is_threaded);
    let is_in_registers =
        uses[0].loops[..scope].iter().any(|member| member.kind.is_in_micro_kernel());
    let mut needed = Set::empty(scop.context.get_space()?)?;
    for buffer_use in uses {
        needed =
            needed.union(scop.stmts[buffer_use.stmt].domain.copy()?.remove_divs()?.params()?)?;
    }
    let needed = needed.remove_divs()?.simple_hull()?.to_set()?;
    Ok(BufferLayout {
        scope_depth: scope,
        strides,
        index_maps,
        bytes,
        threaded_loop_count: threaded_loops,
        is_thread_private: is_unshared,
        is_in_registers,
        is_needed: isl::set_to_condition(&needed, &scop.context)?,
    })
}

/// Returns the number of outer loops that enclose all `uses`, and run all accesses to each element
/// in one iteration.
fn compute_scope_depth(scop: &Scop, uses: &[BufferUse]) -> Result<usize> {
    for (depth, &member) in uses[0].loops.iter().enumerate() {
        let is_shared = uses.iter().all(|buffer_use| {
            buffer_use.loops.get(depth).is_some_and(|&l| std::ptr::eq(l, member))
        });
        let iteration = |buffer_use: &BufferUse| schedule_exprs([member], buffer_use.stmt);
        if !is_shared
            || !relate_uses(
                scop,
                uses,
                &|buffer_use| buffer_use.access.subscripts.clone(),
                &iteration,
            )?
            .is_single_valued()?
        {
            // A micro-kernel interleaves its iterations, so its loops are in the scope only if all
            // of them are.
            return Ok(depth
                .min(uses[0].loops.iter().take_while(|l| !l.kind.is_in_micro_kernel()).count()));
        }
    }
    Ok(uses[0].loops.len())
}

/// Returns the index map and extent of dimension `d`, or `None` if the outer `scope` loops
/// determine its subscript.
fn fold_dimension(
    scop: &Scop,
    uses: &[BufferUse],
    scope: usize,
    d: usize,
) -> Result<Option<(IndexExpr, IndexExpr)>> {
    let iteration = |buffer_use: &BufferUse| {
        schedule_exprs(buffer_use.loops[..scope].iter().copied(), buffer_use.stmt)
    };
    let subscripts = relate_uses(scop, uses, &iteration, &|buffer_use| {
        vec![buffer_use.access.subscripts[d].clone()]
    })?;
    if subscripts.is_single_valued()? {
        return Ok(None);
    }
    let windows = (0..scope)
        .map(|level| uses.iter().map(move |buffer_use| match_tile_window(buffer_use, level, d)));
    if let Some(window) = windows.rev().find_map(|mut member| member.all_equal_value().ok()?) {
        return Ok(Some(window));
    }
    let (low, high) = isl::compute_bounds(subscripts.range()?)?;
    Ok(Some((IndexExpr::iterator(0) - low.clone(), high - low + 1)))
}

/// If loop `level` of `buffer_use` iterates over tiles of subscript `d`, returns the index map into
/// one tile and the tile size.
fn match_tile_window(
    buffer_use: &BufferUse,
    level: usize,
    d: usize,
) -> Option<(IndexExpr, IndexExpr)> {
    let terms = buffer_use.loops[level].schedule[&buffer_use.stmt]
        .terms()
        .filter(|term| !term.0.is_empty());
    let [Atom::Floor(position, size)] = &terms.exactly_one().ok()?.0[..] else { return None };
    [1, -1].into_iter().find_map(|sign| {
        let offset =
            (position.clone() - buffer_use.access.subscripts[d].clone() * sign).as_constant()?;
        Some((
            (IndexExpr::iterator(0) * sign + offset.rem_euclid(*size)).floor_mod(*size),
            (*size).into(),
        ))
    })
}
