//! Cost estimates for one statement instance, in sixteenths of a cycle.

use super::axis::Stride;
use super::subproblem::{StmtState, Subproblem};
use crate::index::IndexExpr;
use crate::scop::{Access, Expr, Scop, Stmt, Storage};
use itertools::Itertools;

const VECTOR_COST: i128 = 4;
const SCALAR_COST: i128 = 16;
/// The cost in a micro-kernel of a statement that cannot be vectorised.
const SCALARISED_COST: i128 = 48;
const INTEGER_LATENCY: i128 = 20;
const FLOAT_LATENCY: i128 = 64;
/// Additional costs for each access.
const SHUFFLE_COST: i128 = 4;
const TRANSPOSE_COST: i128 = 6;
const GATHER_COST: i128 = 16;
const CACHE_MISS_COST: i128 = 48;

/// How a micro-kernel vectorises an outer loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strategy {
    /// The lanes are contiguous, the kernel loop advances along them, and another loop is unrolled
    /// and jammed.
    UnrollAndJam,
    /// The lanes are contiguous, and stay in registers while the other loops run.
    RegisterPromoted,
    /// Each lane accesses its own row, so loads and stores are transposed.
    Transposed,
}

/// How the baseline executes a statement in its innermost source loop.
pub enum InnerLoopKind {
    Vectorisable,
    /// A vectorised reduction, with a horizontal operation after the loop.
    VectorReduction,
    /// Scalar code that is bound by throughput.
    Scalar,
    /// Scalar code that is bound by the latency of a recurrence.
    Recurrence,
}

pub fn max_element_size(stmt: &Stmt) -> i128 {
    stmt.accesses().map(|access| access.ty.bytes()).max().unwrap_or(1)
}

/// Returns the sum of the latencies of the operations of `stmt`, in whole cycles.
pub fn estimate_latency(stmt: &Stmt) -> i128 {
    let cycles = |node: &Expr| match node {
        Expr::Op(ty, op, _) => op.properties().latency.max(if ty.is_float() { 4 } else { 0 }),
        _ => 0,
    };
    stmt.value.nodes().into_iter().map(cycles).sum()
}

/// Returns the innermost unscheduled iterator of `state` other than `lanes`.
pub fn find_inner_iterator(state: &StmtState, lanes: usize) -> Option<usize> {
    state.unscheduled_dims.iter().copied().rfind(|&iterator| iterator != lanes)
}

/// Returns whether the innermost loop of `state` is a reduction that LLVM may reorder, and whose
/// reads need no gather.
pub fn is_vector_reduction(scop: &Scop, state: &StmtState) -> bool {
    let (stmt, inner) =
        (&scop.stmts[state.stmt], state.unscheduled_dims[state.unscheduled_dims.len() - 1]);
    let is_short_stride = |read| Stride::from_access(scop, read, inner) != Stride::Gather;
    stmt.reduction_op().is_some()
        && !stmt.write.uses_iterator(inner)
        && stmt.reads().all(is_short_stride)
}

/// Returns one access of `state` for each group that differs only by constants, without the
/// temporaries that `subproblem` writes.
fn collect_access_streams<'a>(
    scop: &'a Scop,
    subproblem: &Subproblem,
    state: &StmtState,
) -> Vec<&'a Access> {
    let is_scalar = |access: &Access| {
        scop.arrays[access.array].storage == Storage::Temporary
            && subproblem.states.iter().any(|writer| scop.stmts[writer.stmt].write == *access)
    };
    let accesses = scop.stmts[state.stmt].accesses().filter(|access| !is_scalar(access));
    accesses
        .unique_by(|access| {
            access.map_subscripts(&|index_expr| index_expr.clone() - index_expr.constant_term())
        })
        .collect()
}

pub fn estimate_source_cost(
    scop: &Scop,
    subproblem: &Subproblem,
    state: &StmtState,
    inner_kind: InnerLoopKind,
) -> i128 {
    let inner = state.unscheduled_dims[state.unscheduled_dims.len() - 1];
    // A run-time stride is assumed to be 1, unless another loop has a small constant stride.
    let is_gather = |access: &&Access| {
        let is_short = |d| {
            matches!(Stride::from_access(scop, access, d), Stride::Unit(_) | Stride::Interleaved(_))
        };
        let is_known = scop.byte_stride(access, inner).is_some()
            || (0..scop.stmts[state.stmt].depth).any(is_short);
        is_known && Stride::from_access(scop, access, inner) == Stride::Gather
    };
    let gather_count =
        collect_access_streams(scop, subproblem, state).into_iter().filter(is_gather).count()
            as i128;
    let base = match inner_kind {
        InnerLoopKind::Recurrence if scop.stmts[state.stmt].write.ty.is_float() => FLOAT_LATENCY,
        InnerLoopKind::Recurrence => INTEGER_LATENCY,
        InnerLoopKind::Vectorisable if gather_count == 0 => VECTOR_COST,
        InnerLoopKind::VectorReduction => 2 * VECTOR_COST,
        _ => SCALAR_COST,
    };
    base + gather_count * CACHE_MISS_COST
}

fn collect_strides(
    scop: &Scop,
    subproblem: &Subproblem,
    state: &StmtState,
    iterators: [usize; 2],
) -> Vec<[Stride; 2]> {
    let streams = collect_access_streams(scop, subproblem, state).into_iter();
    streams
        .map(|access| iterators.map(|iterator| Stride::from_access(scop, access, iterator)))
        .collect()
}

/// Returns the number of access streams of `state` that have unit stride along `inner` and a large
/// or unknown stride along `lanes`.
pub fn count_transposed_streams(
    scop: &Scop,
    subproblem: &Subproblem,
    state: &StmtState,
    lanes: usize,
    inner: usize,
) -> usize {
    let strides = collect_strides(scop, subproblem, state, [lanes, inner]).into_iter();
    strides
        .filter(|[lane_stride, inner_stride]| {
            *lane_stride == Stride::Gather && inner_stride.is_unit()
        })
        .count()
}

/// Returns whether vectorising `state` along `lanes` needs a gather in every step. That is
/// profitable only if it avoids cache misses.
pub fn has_gather(scop: &Scop, subproblem: &Subproblem, state: &StmtState, lanes: usize) -> bool {
    let inner = find_inner_iterator(state, lanes).unwrap_or(lanes);
    collect_strides(scop, subproblem, state, [lanes, inner])
        .iter()
        .any(|pair| access_cost(pair) >= GATHER_COST)
}

/// Returns the additional cost of an access with `strides` along the lanes and the inner loop.
fn access_cost(strides: &[Stride; 2]) -> i128 {
    match strides {
        [Stride::Invariant | Stride::Unit(_), _] => 0,
        [_, Stride::Invariant] => 1,
        [Stride::Interleaved(_), _] => SHUFFLE_COST,
        [Stride::Gather, Stride::Unit(_)] => TRANSPOSE_COST,
        [Stride::Gather, Stride::Gather] => GATHER_COST + CACHE_MISS_COST,
        _ => GATHER_COST,
    }
}

/// Returns the strategy for vectorising `state` along `lanes`, and its cost. `is_body` is whether
/// `subproblem` is a single loop body.
pub fn estimate_vector_cost(
    scop: &Scop,
    subproblem: &Subproblem,
    state: &StmtState,
    lanes: usize,
    is_body: bool,
) -> (Strategy, i128) {
    let stmt = &scop.stmts[state.stmt];
    let inner = find_inner_iterator(state, lanes).unwrap_or(lanes);
    let strides = collect_strides(scop, subproblem, state, [lanes, inner]);
    let is_transposed = strides.iter().any(|&[lane_stride, inner_stride]| {
        lane_stride == Stride::Gather && inner_stride != Stride::Invariant
    });
    // Interleaved stores are scattered, as are transposed stores in partial tiles.
    let store_cost = match Stride::from_access(scop, &stmt.write, lanes) {
        Stride::Interleaved(_) if stmt.write.uses_iterator(inner) => GATHER_COST - SHUFFLE_COST,
        Stride::Gather if stmt.write.uses_iterator(inner) => 1,
        _ => 0,
    };
    let extra = strides.iter().map(access_cost).chain([store_cost]);
    let has_large_inner_stride =
        strides.iter().any(|pair| pair[0] != Stride::Invariant && pair[1] == Stride::Gather);
    // A sliding-window subscript reuses each element soon, as does a nest inside a cache tile.
    let is_sliding_window = |access: &Access| {
        let iterators = |index_expr: &IndexExpr| {
            state.unscheduled_dims.iter().filter(|&&d| index_expr.uses_iterator(d)).count()
        };
        access
            .subscripts
            .iter()
            .any(|index_expr| index_expr.uses_iterator(inner) && iterators(index_expr) > 1)
    };
    let is_reused = state.unscheduled_dims.len() > 2
        && (!state.tiled_dims.is_empty() || stmt.reads().any(is_sliding_window));
    let strategy = match () {
        _ if is_transposed => Strategy::Transposed,
        _ if !is_body
            || !stmt.write.uses_iterator(inner) && (!has_large_inner_stride || is_reused) =>
        {
            Strategy::RegisterPromoted
        }
        _ => Strategy::UnrollAndJam,
    };
    (
        strategy,
        if stmt.is_branch_free() { VECTOR_COST } else { SCALARISED_COST } + extra.sum::<i128>(),
    )
}
