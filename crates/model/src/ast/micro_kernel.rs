//! A micro-kernel as one AST node: a steps × rows × lanes box, its iteration domain and its body.

use super::{Assignment, Range, TileDomain};
use crate::error::Result;
use crate::index::{Atom, Cond, IndexExpr};
use crate::isl;
use crate::schedule::{BandMember, LoopKind, ScheduleTree, ScheduledScop, schedule_exprs};
use crate::scop::{Access, InstanceRelation, Scop, StmtId};
use isl_rs::Set;
use itertools::Itertools;

/// An iterator with the values `0..count`.
#[derive(Clone, Copy)]
pub struct TileDim {
    pub iterator: usize,
    pub count: i128,
}

/// Steps run in order, and rows in order within a step. The body runs in all lanes at once.
#[derive(Clone)]
pub struct MicroKernel {
    pub body: Vec<Assignment>,
    /// The kernel loop. Its iterator is numbered after the outer loops, and those of `rows` and
    /// `lanes` follow.
    pub steps: Range,
    pub rows: TileDim,
    pub lanes: TileDim,
    /// The number of lanes in one vector.
    pub width: i128,
    pub domain: TileDomain,
    /// The written elements that stay in registers from the first step to the last.
    pub promoted_accesses: Vec<Access>,
    /// The reads of elements that no instance of the same tile writes.
    pub read_only_accesses: Vec<Access>,
}

impl TileDim {
    pub fn to_range(self) -> Range {
        Range { iterator: self.iterator, low: 0.into(), high: (self.count - 1).into(), step: 1 }
    }
}

/// Replaces each floor division in `index_expr` by its value, if that is constant for iterator `d`
/// in `0..extents[d]`.
fn fold_constant_divisions(index_expr: &IndexExpr, extents: &[Option<i128>]) -> IndexExpr {
    let variable_range = |atom: &Atom| match atom {
        Atom::Iterator(d) if extents[*d].is_some() => (0, extents[*d].unwrap_or(1) - 1),
        _ => (i128::MIN / 2, i128::MAX / 2),
    };
    index_expr.rewrite_atoms(&mut |atom| {
        let Atom::Floor(dividend, divisor) = atom else { return None };
        let quotient = fold_constant_divisions(dividend, extents).floor_div(*divisor);
        let parts = quotient.terms().map(|(monomial, coefficient)| {
            let (low, high) =
                IndexExpr::from_term(monomial.clone(), 1).compute_interval(&variable_range);
            let is_constant = low == high && matches!(monomial[..], [Atom::Floor(..)]);
            if is_constant {
                IndexExpr::from(low * coefficient)
            } else {
                IndexExpr::from_term(monomial.clone(), coefficient)
            }
        });
        Some(parts.sum())
    })
}

impl MicroKernel {
    /// Builds the micro-kernel of `band`, whose statements must have equal domains and schedules.
    /// Also returns its non-empty invocations, `{ [outer_loops] }`.
    pub fn from_band(
        scheduled: &ScheduledScop,
        band: &ScheduleTree,
        outer_loops: &[&BandMember],
    ) -> Result<(MicroKernel, Set)> {
        let scop = &scheduled.scop;
        let stmts = band.stmts();
        let (first, depth) = (&scop.stmts[stmts[0]], outer_loops.len());
        let absent = BandMember {
            extent: Some(1),
            ..BandMember::new(LoopKind::Sequential, &stmts, 0.into())
        };
        let find = |has_kind: fn(LoopKind) -> bool| {
            band.band_members().iter().find(|item| has_kind(item.kind)).unwrap_or(&absent)
        };
        let kernel_loops = [
            find(|r| r == LoopKind::KernelLoop),
            find(|r| r == LoopKind::Unrolled),
            find(|r| matches!(r, LoopKind::Vector(_))),
        ];
        let loops = [outer_loops, &kernel_loops].concat();
        let extents = loops.iter().map(|item| item.extent).collect_vec();
        let [rows, lanes] = [1, 2]
            .map(|n| TileDim { iterator: depth + n, count: kernel_loops[n].extent.unwrap_or(1) });

        let schedule = schedule_exprs(loops.iter().copied(), stmts[0]);
        let universe = isl::universe_set(&first.domain.get_ctx(), first.depth)?;
        let iterators = isl::map_to_exprs(isl::map_from_exprs(&universe, &schedule)?.reverse()?)?;
        let to_kernel_space = |index_expr: &IndexExpr| {
            fold_constant_divisions(&index_expr.substitute_all(&iterators), &extents)
        };
        let body = stmts
            .iter()
            .map(|&id| Assignment::from_stmt(scheduled, id).map_index_exprs(&to_kernel_space))
            .collect_vec();

        let accesses = body.iter().flat_map(Assignment::accesses).unique().collect_vec();
        let aliased = find_aliased_accesses(scop, &stmts, &schedule[..depth])?.into_iter();
        let aliased = aliased
            .map(|access| scheduled.remap_access(access).map_subscripts(&to_kernel_space))
            .collect_vec();
        let is_read_only = |read: &&Access| {
            !aliased.contains(read) && body.iter().all(|item| item.write != **read)
        };
        let read_only = accesses.iter().copied().filter(is_read_only).cloned().collect();
        let is_promotable = |write: &&Access| {
            let is_separable = |s: &IndexExpr| {
                s.is_linear()
                    && !(s.uses_iterator(rows.iterator) && s.uses_iterator(lanes.iterator))
            };
            kernel_loops[0].kind == LoopKind::KernelLoop
                && !write.uses_iterator(depth)
                && (write.uses_iterator(lanes.iterator) || lanes.count == 1)
                && write.subscripts.iter().all(is_separable)
                && !aliased.contains(write)
        };
        let promoted =
            body.iter().map(|item| &item.write).unique().filter(is_promotable).cloned().collect();

        let instances = first.map_to(&schedule)?.range()?.detect_equalities()?.coalesce()?;
        let masked =
            accesses.into_iter().filter(|access| !scop.arrays[access.array].is_packed_buffer());
        let (domain, steps, invocations) =
            TileDomain::from_instances(&instances, [rows, lanes], masked)?;
        let width =
            if let LoopKind::Vector(width) = kernel_loops[2].kind { width.into() } else { 1 };
        Ok((
            MicroKernel {
                body,
                steps,
                rows,
                lanes,
                width,
                domain,
                promoted_accesses: promoted,
                read_only_accesses: read_only,
            },
            invocations,
        ))
    }

    /// Returns whether `access` is the same in all lanes, and is safe in row 0 at every step.
    pub fn is_safe_in_first_row(&self, access: &Access) -> bool {
        let is_row_upper_bound = |cond: Cond| {
            let Cond::NonNegative(index_expr) = cond else { return false };
            let coefficient = index_expr
                .coefficient(self.rows.iterator)
                .and_then(|coefficient| coefficient.as_constant());
            coefficient.is_some_and(|coefficient| coefficient <= 0)
                && !index_expr.uses_iterator(self.steps.iterator)
        };
        let condition = self.domain.access_condition(access).cloned();
        !access.uses_iterator(self.lanes.iterator)
            && condition
                .is_some_and(|cond| cond.into_conjuncts().into_iter().all(is_row_upper_bound))
    }

    /// Substitutes `outer` for the iterators of the outer loops, and renumbers the kernel's own
    /// from `max(next_iterator, outer.len())`.
    pub fn instantiate_at(&self, outer: &[IndexExpr], next_iterator: usize) -> MicroKernel {
        let first = next_iterator.max(outer.len());
        let values = [outer, &[0, 1, 2].map(|n| IndexExpr::iterator(first + n))].concat();
        let index_expr = |index_expr: &IndexExpr| index_expr.substitute_all(&values);
        let accesses = |list: &[Access]| {
            list.iter().map(|access| access.map_subscripts(&index_expr)).collect()
        };
        MicroKernel {
            body: self
                .body
                .iter()
                .map(|assignment| assignment.map_index_exprs(&index_expr))
                .collect(),
            steps: Range {
                iterator: first,
                low: index_expr(&self.steps.low),
                high: index_expr(&self.steps.high),
                step: 1,
            },
            rows: TileDim { iterator: first + 1, ..self.rows },
            lanes: TileDim { iterator: first + 2, ..self.lanes },
            width: self.width,
            domain: self.domain.map_index_exprs(&index_expr),
            promoted_accesses: accesses(&self.promoted_accesses),
            read_only_accesses: accesses(&self.read_only_accesses),
        }
    }
}

/// Returns the accesses of `stmts` that share an element with a different access in one iteration
/// of `outer_loops`, where at least one of the two is a write.
fn find_aliased_accesses<'a>(
    scop: &'a Scop,
    stmts: &[StmtId],
    outer_loops: &[IndexExpr],
) -> Result<Vec<&'a Access>> {
    let uses = stmts.iter().flat_map(|&id| scop.stmts[id].accesses().map(move |item| (id, item)));
    let uses = uses.unique_by(|item| item.1).collect_vec();
    let mut aliased = Vec::new();
    for (&writer, &(other_stmt, other)) in stmts.iter().cartesian_product(&uses) {
        let write = &scop.stmts[writer].write;
        let is_known = aliased.contains(&write) && aliased.contains(&other);
        if write.array == other.array && write != other && !is_known {
            let pairs =
                InstanceRelation::from_conflict(scop, (writer, write), (other_stmt, other))?;
            if pairs.any_satisfies(&Cond::all(
                outer_loops.iter().map(|v| Cond::Zero(pairs.distance(v, v))),
            ))? {
                aliased.extend([write, other]);
            }
        }
    }
    Ok(aliased)
}
