//! Matches a contraction, `C[I, J] = f(C[I, J], a(I, K)..., b(K, J)...)`, where `f` is pure and
//! `I`, `J` and `K` are groups of iterators: the rows, the columns and the reduction.

use super::axis::{Axis, Stride};
use super::subproblem::Subproblem;
use crate::error::Result;
use crate::index::IndexExpr;
use crate::limits::MAX_CONTRACTION_OPERANDS;
use crate::scop::{Access, Expr, Op, Scop, StmtId};
use crate::target::KernelRequirements;
use itertools::Itertools;

/// The iterators that index the rows (`I`) or the columns (`J`) of the result.
#[derive(Clone)]
pub struct FreeIndexGroup {
    /// The axis that the micro-kernel spans.
    pub inner: Axis,
    /// A second axis that a cache tile spans.
    pub secondary: Option<Axis>,
    /// The other iterators of the group, which are not tiled.
    pub outer: Vec<usize>,
    /// The maximal subexpressions that use `inner` and the reduction dimension, and no iterator of
    /// the other group. Each is packed into its own buffer.
    pub operands: Vec<Expr>,
}

#[derive(Clone)]
pub struct Contraction {
    pub stmt: StmtId,
    pub rows: FreeIndexGroup,
    pub columns: FreeIndexGroup,
    /// The innermost reduction dimension, K. Its iterations keep their order.
    pub reduction_dim: Axis,
    /// The iterators in neither group, in source order: batch and outer reduction dimensions.
    pub batch: Vec<usize>,
}

impl Contraction {
    /// Matches statement `id` by its subscripts, without checking dependences. Only the iterators
    /// in `dims` are considered.
    pub fn match_stmt(scop: &Scop, id: StmtId, dims: &[usize]) -> Option<Contraction> {
        let stmt = &scop.stmts[id];
        let write = &stmt.write;
        let is_linear = write.subscripts.iter().all(IndexExpr::is_linear);
        (stmt.is_branch_free() && is_linear && stmt.reads().contains(write)).then_some(())?;
        let (outputs, reduction_dims): (Vec<usize>, Vec<_>) =
            dims.iter().partition(|&&d| write.uses_iterator(d));
        let k = *reduction_dims.last()?;
        let (j, step) =
            outputs.iter().rev().find_map(|&j| match Stride::from_access(scop, write, j) {
                Stride::Unit(step) | Stride::Interleaved(step) => Some((j, step)),
                _ => None,
            })?;
        let loads_with =
            |dim: usize| stmt.reads().filter(move |l| l.uses_iterator(dim) && l.uses_iterator(k));
        let independent_of = |dim: usize| {
            let iterators = outputs.iter().copied();
            iterators
                .filter(|&d| d != dim && !loads_with(dim).any(|l| l.uses_iterator(d)))
                .collect_vec()
        };
        let operand_loads = stmt.reads().filter(|load| load.uses_iterator(k)).collect_vec();
        let sort_by_locality = |iterators: &[usize]| {
            let iterators = iterators
                .iter()
                .copied()
                .filter(|&d| operand_loads.iter().any(|l| l.uses_iterator(d)));
            iterators
                .sorted_by_key(|&d| locality_rank(scop, write, &operand_loads, d))
                .rev()
                .collect_vec()
        };
        let i = *sort_by_locality(&independent_of(j)).first()?;
        let (row_group, column_group) = (independent_of(j), independent_of(i));
        let column_group =
            column_group.into_iter().filter(|d| !row_group.contains(d)).collect_vec();
        let build_group = |inner: Axis, group: &[usize], other: &[usize]| {
            let rest = group.iter().copied().filter(|&d| d != inner.iterator).collect_vec();
            let secondary_dim = sort_by_locality(&rest).first().copied();
            let operands = collect_operands(&stmt.value, [inner.iterator, k], other);
            (1..=MAX_CONTRACTION_OPERANDS).contains(&operands.len()).then(|| FreeIndexGroup {
                inner,
                secondary: secondary_dim.map(|iterator| Axis::new(iterator, 1)),
                outer: rest.into_iter().filter(|&d| Some(d) != secondary_dim).collect(),
                operands,
            })
        };
        let is_grouped = |d: &usize| *d == k || row_group.contains(d) || column_group.contains(d);
        Some(Contraction {
            stmt: id,
            rows: build_group(Axis::new(i, 1), &row_group, &column_group)?,
            columns: build_group(Axis::new(j, step.signum()), &column_group, &row_group)?,
            reduction_dim: Axis::new(k, 1),
            batch: dims.iter().copied().filter(|d| !is_grouped(d)).collect(),
        })
    }

    /// Matches a `subproblem` of one statement whose only dependences are updates of the same
    /// output element, and whose column loop has no hint against vectorisation.
    pub fn match_subproblem(scop: &Scop, subproblem: &Subproblem) -> Result<Option<Contraction>> {
        let [state] = &subproblem.states[..] else { return Ok(None) };
        let found = Contraction::match_stmt(scop, state.stmt, &state.unscheduled_dims);
        let found = found.filter(|c| {
            !scop.loop_hints(state.stmt, c.columns.inner.iterator).forbids_vectorisation()
        });
        if found.is_none() || !subproblem.deps.iter().all(|dep| dep.is_update) {
            return Ok(None);
        }
        for &d in state
            .unscheduled_dims
            .iter()
            .filter(|&&d| scop.stmts[state.stmt].write.uses_iterator(d))
        {
            if !subproblem.is_coincident(&subproblem.map_states(|_| IndexExpr::iterator(d)))? {
                return Ok(None);
            }
        }
        Ok(found)
    }

    /// Returns the element size, operand counts and operation count of one update after packing.
    pub fn kernel_requirements(&self, scop: &Scop) -> KernelRequirements {
        let stmt = &scop.stmts[self.stmt];
        let operands = || self.rows.operands.iter().chain(&self.columns.operands);
        let packed = stmt.value.rewrite_nodes(&mut |node| {
            operands().contains(node).then(|| Expr::Const(node.ty(), 0))
        });
        let nodes = packed.nodes();
        KernelRequirements {
            bytes: nodes.iter().map(|node| node.ty().bytes()).max().unwrap_or(1),
            row_operands: self.rows.operands.len() as i128,
            column_operands: self.columns.operands.len() as i128,
            operations: nodes.iter().filter(|node| matches!(node, Expr::Op(..))).count() as i128,
        }
    }
}

/// Returns the sort key of `iterator`, greatest best: whether one of `loads` has unit stride along
/// it, then the index of the last subscript of `write` that uses it.
fn locality_rank(
    scop: &Scop,
    write: &Access,
    loads: &[&Access],
    iterator: usize,
) -> (bool, Option<usize>) {
    let is_contiguous =
        loads.iter().any(|load| Stride::from_access(scop, load, iterator).is_unit());
    (
        is_contiguous,
        write.subscripts.iter().rposition(|subscript| subscript.uses_iterator(iterator)),
    )
}

/// Returns the distinct maximal vectorisable subexpressions of `expr` that contain a load, and use
/// both `required_dims` and none of `excluded_dims`.
fn collect_operands(expr: &Expr, required_dims: [usize; 2], excluded_dims: &[usize]) -> Vec<Expr> {
    let is_one_sided = required_dims.iter().all(|&d| expr.uses_iterator(d))
        && !excluded_dims.iter().any(|&d| expr.uses_iterator(d));
    if is_one_sided
        && expr.ty().is_vectorisable_element()
        && expr.is_branch_free()
        && expr.loads().next().is_some()
    {
        return vec![expr.clone()];
    }
    let collect = |child: &Expr| collect_operands(child, required_dims, excluded_dims);
    let Expr::Op(_, Op::Select, parts) = expr else {
        return expr.children().iter().flat_map(collect).unique().collect();
    };
    // The copy would evaluate an operand of an arm also where the arm is not taken.
    let unconditional = collect(&parts[0]);
    let is_safe =
        |operand: &Expr| !operand.may_raise_exception() || unconditional.contains(operand);
    let in_arms = parts[1..].iter().flat_map(collect);
    let in_arms = in_arms.flat_map(|operand| match is_safe(&operand) {
        true => vec![operand],
        false => operand.loads().flat_map(|load| collect(&Expr::Load(load.clone()))).collect(),
    });
    unconditional.iter().cloned().chain(in_arms).unique().collect()
}
