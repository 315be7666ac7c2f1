//! Turns the assumptions into conditions on the parameters alone.

use crate::frontend::accesses::split_factors;
use crate::frontend::assumptions::Assumption;
use crate::frontend::cfg::LoopId;
use crate::frontend::domains::{DomainBuilder, Position, ProgramOrder, Step};
use crate::frontend::index::IndexAnalysis;
use isl_rs::{Context, Set};
use itertools::Itertools;
use std::collections::BTreeMap;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::{Atom, Cond, IndexExpr, Interval, Monomial, ParamId};
use tessera_model::{isl, limits};
use typed_index_collections::{TiSlice, TiVec};

/// An inequality with a larger constant is a no-wrap assumption, and is kept out of the context.
const MAX_CONTEXT_CONSTANT: i128 = 1 << 16;

/// Returns `{ : constraints }`, the convex hull of the invariant assumptions on sizes so far.
pub fn build_context(indices: &mut IndexAnalysis, isl: &Context) -> Result<Set> {
    let is_size_condition = |cond: &Cond| match cond {
        Cond::NonNegative(expr) => expr.terms().all(|term| term.1.abs() < MAX_CONTEXT_CONSTANT),
        Cond::NonZero(_) | Cond::Zero(_) => true,
        _ => cond.as_constant().is_some(),
    };
    let conds = indices.assumptions.invariant_conditions().filter(is_size_condition);
    let conjunction = Cond::all(conds.sorted_by_key(|cond| matches!(cond, Cond::NonZero(_))));
    let affine = indices.symbols.make_cond_affine(&conjunction).unwrap_or(Cond::TRUE);
    let feasible = isl::intersect_condition(&isl::universe_set(isl, 0)?, &affine)?.params()?;
    if feasible.is_empty()? {
        return Err(RejectReason::UnsatisfiableChecks.into());
    }
    let context = feasible.simple_hull()?.to_set()?.remove_divs()?;
    limits::PARAMETERS.check_count(indices.symbols.params.len())?;
    Ok(context)
}

/// Consumes the assumptions and returns their checks. The checks on the first iteration come first,
/// in program order, because they make the hoisted loads and divisions of later ones safe.
pub fn build_assumption_checks(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
) -> Result<Vec<Cond>> {
    let may_trap = indices.symbols.inputs.iter().any(|input| input.1.may_trap());
    let (mut first_iteration, mut all_iterations) = (Vec::new(), Vec::new());
    for assumption in indices.assumptions.take_in_program_order() {
        let Assumption { block, depth, cond } = &assumption;
        let loops = &indices.view.enclosing_loops(*block)[..*depth];
        if is_implied_by_types(indices, cond, loops)? {
            continue;
        }
        if cond.is_invariant() || may_trap && indices.flow.is_unconditional(*block) {
            first_iteration
                .push(cond.map_index_exprs(&mut |expr| expr.substitute_with(&|_| Some(0.into()))));
        }
        if !cond.is_invariant() {
            all_iterations.push(eliminate_iterators(indices, domains, &assumption, loops)?);
        }
    }
    Ok([first_iteration, all_iterations].concat())
}

/// Removes each of `conds` that follows from the parameters' `ranges`, as narrowed by the lower
/// bounds in the conditions before it.
pub fn remove_implied(mut conds: Vec<Cond>, mut ranges: TiVec<ParamId, Interval>) -> Vec<Cond> {
    conds.retain(|cond| {
        let is_needed = !is_implied(cond, &ranges, &[]);
        if let Cond::NonNegative(expr) | Cond::NonZero(expr) = cond
            && let Ok((monomial, 1)) = expr.terms().filter(|term| !term.0.is_empty()).exactly_one()
            && let [Atom::Param(param)] = monomial[..]
        {
            let (low, root) = (&mut ranges[param].0, -expr.constant_term());
            *low = match cond {
                Cond::NonZero(_) => *low + i128::from(*low == root),
                _ => root.max(*low),
            };
        }
        is_needed
    });
    conds
}

fn compute_interval(
    expr: &IndexExpr,
    params: &TiSlice<ParamId, Interval>,
    iterators: &[Interval],
) -> Interval {
    expr.compute_interval(&|atom| match atom {
        Atom::Param(param) => params[*param],
        Atom::Iterator(depth) => iterators[*depth],
        _ => (i128::MIN, i128::MAX),
    })
}

/// Whether `cond` holds for all values within the intervals `params` and `iterators`.
fn is_implied(cond: &Cond, params: &TiSlice<ParamId, Interval>, iterators: &[Interval]) -> bool {
    let decide_leaf = |leaf: &Cond| match leaf {
        Cond::NonNegative(expr) if compute_interval(expr, params, iterators).0 >= 0 => Some(true),
        _ => leaf.as_constant(),
    };
    cond.evaluate_comparisons(&decide_leaf) == Some(true)
}

/// Whether `cond` holds throughout `loops` for all values of the parameters' types.
fn is_implied_by_types(indices: &mut IndexAnalysis, cond: &Cond, loops: &[LoopId]) -> Result<bool> {
    let upper_bounds: Vec<_> = loops.iter().map(|&id| indices.last_iteration(id)).try_collect()?;
    let params = indices.symbols.param_ranges();
    let mut iterators = Vec::new();
    for bound in upper_bounds {
        iterators.push((0, compute_interval(&bound, &params, &iterators).1.max(0)));
    }
    Ok(is_implied(cond, &params, &iterators))
}

/// Returns a condition on the parameters under which `assumption` holds in each iteration of
/// `loops`.
fn eliminate_iterators(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    assumption: &Assumption,
    loops: &[LoopId],
) -> Result<Cond> {
    let (flow, block) = (indices.flow, assumption.block);
    let order = ProgramOrder::new(block, Position::Phis(Step::Read));
    let domain =
        domains.build_point(indices, order, order.node, loops, flow.block_path(block))?.domain;
    let Some(cond) = indices.symbols.make_cond_affine(&assumption.cond) else {
        let check = match &assumption.cond {
            Cond::NonNegative(expr) => build_polynomial_check(expr, &domain, &domains.context)?,
            _ => None,
        };
        return check
            .ok_or(RejectReason::NonAffineAssumption.caused_by(flow.view.terminator(block)));
    };
    let violations = isl::intersect_condition(&domain, &!cond)?.params()?;
    let ranges = indices.symbols.param_ranges().into_iter_enumerated();
    let in_range = ranges.map(|(id, (low, high))| Cond::in_range(low, &IndexExpr::param(id), high));
    if violations.is_empty()?
        || isl::intersect_condition(&violations.copy()?.from_params()?, &Cond::all(in_range))?
            .is_empty()?
    {
        return Ok(Cond::TRUE);
    }
    Ok(!isl::set_to_condition(&violations, &domains.context)?)
}

/// Returns a sufficient condition for `expr >= 0` throughout `domain`, where `expr` is a sum of
/// affine terms times parameters. Returns `None` if it multiplies iterators.
fn build_polynomial_check(expr: &IndexExpr, domain: &Set, context: &Set) -> Result<Option<Cond>> {
    let mut affine_parts = BTreeMap::<Monomial, IndexExpr>::new();
    for (monomial, coefficient) in expr.terms() {
        let (variant, params) = split_factors(monomial);
        if variant.len() > 1 {
            return Ok(None);
        }
        let part = affine_parts.entry(params).or_default();
        *part = part.clone() + IndexExpr::from_term(variant, coefficient);
    }
    let mut lower_bound = IndexExpr::default();
    for (params, affine) in affine_parts {
        let (low, high) = isl::compute_bounds(isl::map_from_exprs(domain, &[affine])?.range()?)?;
        let scale = IndexExpr::from_term(params, 1);
        lower_bound = lower_bound + (low * scale.clone()).min(high * scale);
    }
    let is_empty = !isl::set_to_condition(&domain.copy()?.params()?, context)?;
    Ok(Some(Cond::any([is_empty, Cond::le(0, lower_bound)])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_earlier_check_makes_a_later_one_redundant() {
        let at_least = |bound: i128| Cond::le(bound, IndexExpr::param(0.into()));
        let conds =
            vec![at_least(0), Cond::NonZero(IndexExpr::param(0.into())), at_least(1), at_least(2)];
        let expected = [at_least(0), Cond::NonZero(IndexExpr::param(0.into())), at_least(2)];
        assert_eq!(remove_implied(conds, vec![(-128, 127)].into()), expected);
    }
}
