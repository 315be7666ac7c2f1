//! Rerolls loops that LLVM has fully unrolled, such as a reduction over a 3 x 3 window or a short
//! row.

use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::{Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::schedule::Contraction;
use crate::scop::{Access, Expr, LoopId, Scop, Stmt, common_depth};
use isl_rs::DimType;
use itertools::Itertools;

/// Shorter reductions and rows are faster unrolled.
const MIN_REDUCTION_LENGTH: usize = 4;
const MIN_ROW_LENGTH: usize = 8;

/// One iteration of the unrolled loop.
#[derive(Clone, PartialEq)]
struct Iteration {
    target: Access,
    value: Expr,
}

struct UnrolledLoop {
    trip_count: usize,
    /// The increment of each subscript, in the order of `Iteration::collect_subscripts`.
    increments: Vec<IndexExpr>,
}

impl Iteration {
    fn collect_subscripts(&self) -> Vec<IndexExpr> {
        [&self.target]
            .into_iter()
            .chain(self.value.loads())
            .flat_map(|a| a.subscripts.clone())
            .collect()
    }

    /// Adds one of `offsets` to each subscript.
    fn add_offsets(&self, offsets: impl IntoIterator<Item = IndexExpr>) -> Iteration {
        let mut offsets = offsets.into_iter();
        let mut shift_access = |access: &Access| {
            let index = access.subscripts.iter().zip(&mut offsets);
            let index = index.map(|(subscript, offset)| subscript.clone() + offset);
            Access { subscripts: index.collect(), ..*access }
        };
        let target = shift_access(&self.target);
        let value = self.value.rewrite_nodes(&mut |node| match node {
            Expr::Load(load) => Some(Expr::Load(shift_access(load))),
            _ => None,
        });
        Iteration { target, value }
    }

    /// Removes the invariant term of each subscript, which makes all iterations of a loop equal.
    fn strip_offsets(&self) -> Iteration {
        let subscripts = self.collect_subscripts();
        self.add_offsets(
            subscripts.iter().map(|s| -s.substitute_with(&|_| Some(IndexExpr::default()))),
        )
    }
}

pub fn reroll_loops(model: &mut RewrittenScop) -> Result<()> {
    let mut first = 0;
    while first < model.scop.stmts.len() {
        if let Some(rewrite) = reroll_stmts(&model.scop, first)?
            && is_profitable(&model.scop, &rewrite)?
        {
            model.apply_rewrite(rewrite)?;
        }
        first += 1;
    }
    Ok(())
}

/// Rerolls the longest run of isomorphic statements from index `first`.
fn reroll_stmts(scop: &Scop, first: usize) -> Result<Option<Rewrite>> {
    let stmt = &scop.stmts.raw[first];
    let has_sibling = scop.stmts.raw.get(first + 1).is_some_and(|next| next.loops == stmt.loops);
    let is_innermost = has_sibling || split_iterations(stmt).len() > 1;
    let depth = if is_innermost { stmt.depth } else { count_shared_loops(scop, first) };
    let (mut iterations, mut iteration_counts) = (Vec::new(), Vec::new());
    for (index, next) in scop.stmts.iter().enumerate().skip(first) {
        let own = split_iterations(next);
        let is_isomorphic =
            own.iter().chain(iterations.first()).map(Iteration::strip_offsets).all_equal();
        let is_unconditional = next.predicate.is_none() && !next.elide_silent_store;
        let is_sibling = next.loops.starts_with(&stmt.loops[..depth])
            && (depth == stmt.depth || own.len() == 1 && count_shared_loops(scop, index) == depth);
        if !(is_isomorphic && is_unconditional && is_sibling && stmt.has_domain_of(next)?) {
            break;
        }
        iteration_counts.push(own.len());
        iterations.extend(own);
    }
    let Some(loops) = match_unrolled_loops(&iterations) else { return Ok(None) };
    let rolled = build_rolled_stmt(stmt, &iterations[0], &loops, depth, scop.unused_loop_id())?;
    let replaced = first..first + iteration_counts.len();
    let trip_counts = loops.iter().map(|each| each.trip_count).collect();
    let stmts = vec![(rolled, Origin::Rerolled { trip_counts, iteration_counts })];
    Ok(Some(Rewrite::new(RewriteKind::Reroll, replaced, depth, stmts)))
}

/// Whether the rolled statement is a long affine row or a contraction.
fn is_profitable(scop: &Scop, rewrite: &Rewrite) -> Result<bool> {
    let (rolled, first) = (&rewrite.stmts[0].0, rewrite.replaced.start);
    let is_row = rewrite.replaced.len() >= MIN_ROW_LENGTH
        && rewrite.depth == scop.stmts.raw[first].depth
        && rolled.write.uses_iterator(rewrite.depth);
    if is_row && rolled.accesses().flat_map(|access| &access.subscripts).all(IndexExpr::is_affine) {
        return Ok(true);
    }
    let mut candidate = scop.try_clone()?;
    rewrite.apply_to(&mut candidate)?;
    Ok(Contraction::match_stmt(&candidate, first.into(), &(0..rolled.depth).collect_vec())
        .is_some())
}

/// The number of loops around the statement at `index` that contain another statement.
fn count_shared_loops(scop: &Scop, index: usize) -> usize {
    let loops = &scop.stmts.raw[index].loops;
    let others = scop.stmts.iter().enumerate().filter(|&(other, _)| other != index);
    others.map(|(_, other)| common_depth(&other.loops, loops)).max().unwrap_or(0)
}

/// Splits `t = f(f(t, a), b)` into `t = f(t, a)` and `t = f(t, b)`. Any other `stmt` is one
/// iteration.
fn split_iterations(stmt: &Stmt) -> Vec<Iteration> {
    let build_iteration = |value| Iteration { target: stmt.write.clone(), value };
    let is_update = stmt.reads().filter(|load| load.array == stmt.write.array).eq([&stmt.write]);
    let old = Expr::Load(stmt.write.clone());
    let mut iterations = Vec::new();
    let mut node = &stmt.value;
    while let Some(inner) = node.children().iter().find(|child| child.nodes().contains(&&old)) {
        let value = node.rewrite_nodes(&mut |part| std::ptr::eq(part, inner).then(|| old.clone()));
        iterations.insert(0, build_iteration(value));
        node = inner;
    }
    let is_chain = is_update
        && stmt.is_branch_free()
        && iterations.iter().map(Iteration::strip_offsets).all_equal();
    let has_one_type = iterations.iter().all(|each| each.value.ty() == old.ty());
    if is_chain && has_one_type && iterations.len() > 1 {
        iterations
    } else {
        vec![build_iteration(stmt.value.clone())]
    }
}

/// The offset of each subscript in the iteration `iterators` of `loops`.
fn compute_offsets(loops: &[UnrolledLoop], iterators: &[IndexExpr]) -> Vec<IndexExpr> {
    let terms = |n: usize| {
        loops.iter().zip(iterators).map(move |(each, i)| each.increments[n].clone() * i.clone())
    };
    (0..loops[0].increments.len()).map(|n| terms(n).sum()).collect()
}

/// The loop nest, outermost first, that generates the isomorphic `iterations` from the first one.
fn match_unrolled_loops(iterations: &[Iteration]) -> Option<Vec<UnrolledLoop>> {
    let first = iterations.first().filter(|_| iterations.len() >= MIN_REDUCTION_LENGTH)?;
    let start = first.collect_subscripts();
    let offsets_at = |n: usize| {
        let subscripts = iterations[n].collect_subscripts().into_iter();
        subscripts.zip(&start).map(|(a, b)| a - b.clone()).collect_vec()
    };
    let (mut loops, mut period) = (Vec::new(), 1);
    while period < iterations.len() {
        let increments = offsets_at(period);
        let is_linear = |n: &usize| {
            offsets_at(n * period).into_iter().eq(increments.iter().map(|s| s.clone() * *n as i128))
        };
        let trip_count = (0..iterations.len() / period).take_while(is_linear).count();
        (trip_count > 1).then_some(())?;
        loops.insert(0, UnrolledLoop { trip_count, increments });
        period *= trip_count;
    }
    let ranges = loops.iter().map(|each| (0..each.trip_count as i128).map(IndexExpr::from));
    let points = ranges.multi_cartesian_product();
    let unrolled = points.map(|point| first.add_offsets(compute_offsets(&loops, &point)));
    unrolled.eq(iterations.iter().cloned()).then_some(loops)
}

/// Inserts `loops` at `depth` around `first`, an iteration of `stmt`. They and the loops inside
/// them are numbered from `first_loop`.
fn build_rolled_stmt(
    stmt: &Stmt,
    first: &Iteration,
    loops: &[UnrolledLoop],
    depth: usize,
    first_loop: LoopId,
) -> Result<Stmt> {
    let iterators = (depth..depth + loops.len()).map(IndexExpr::iterator).collect_vec();
    let bounds = loops.iter().zip(&iterators);
    let bounds = bounds.map(|(each, i)| Cond::in_range(0, i, each.trip_count as i128 - 1));
    let domain = stmt.domain.copy()?.insert_dims(DimType::Set, depth as u32, loops.len() as u32)?;
    let domain = isl::intersect_condition(&domain, &Cond::all(bounds))?;
    let renumber = |index: &IndexExpr| {
        index.substitute_with(&|d| (d >= depth).then(|| IndexExpr::iterator(d + loops.len())))
    };
    let first = Iteration {
        target: first.target.map_subscripts(&renumber),
        value: first.value.map_index_exprs(&renumber),
    };
    let Iteration { target, value } = first.add_offsets(compute_offsets(loops, &iterators));
    let rolled = Stmt::new(stmt.name.clone(), domain, target, value, stmt.origin)?;
    let new_loops = (0..).map(|count| first_loop.offset_by(count));
    let loops = stmt.loops[..depth].iter().copied().chain(new_loops).take(rolled.depth);
    Ok(Stmt { loops: loops.collect(), ..rolled })
}
