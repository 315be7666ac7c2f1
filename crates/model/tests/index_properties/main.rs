//! Property tests of index expressions and conditions, with isl as the reference.
//!
//! The seed is fixed. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` select other and more inputs.

mod syntax;

use isl_rs::{Context, DimType, Map, Set};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, contextualize_config};
use std::cell::Cell;
use syntax::{ITERATOR_COUNT, LIMIT, Term};
use syntax::{arbitrary_affine_term, arbitrary_formula, arbitrary_term, build_domain};
use tessera_model::error::Result;
use tessera_model::index::{Atom, Cond, IndexExpr};
use tessera_model::isl;

/// The values of `c0`, `c1` and `p0`.
type Point = [i128; 3];

fn arbitrary_point() -> impl Strategy<Value = Point> {
    prop::array::uniform3(-LIMIT..=LIMIT)
}

/// Runs `test` with a new context and the bounded domain of the variables.
fn with_domain(test: impl FnOnce(&Context, Set) -> Result<()>) {
    const BUDGET: u64 = 1 << 40;
    isl::with_budget(&Cell::new(BUDGET), BUDGET, |context| test(context, build_domain(context)?))
        .unwrap();
}

/// Returns isl's `{ domain[c0, c1] -> [term] }`.
fn build_reference(term: &Term, domain: &Set) -> Result<Map> {
    Ok(Map::from_pw_aff(term.to_isl(&domain.get_ctx())?)?.intersect_domain(domain.copy()?)?)
}

fn parse_point(context: &Context, [c0, c1, p0]: Point) -> Result<Set> {
    Ok(Set::read_from_str(context, &format!("[p0] -> {{ [{c0}, {c1}] : p0 = {p0} }}"))?)
}

/// Returns the minimum and maximum of the non-empty `values`, `{ [value] }`, over all parameters.
fn find_extrema(values: Set) -> Result<(i128, i128)> {
    let values = values.project_out_all_params()?;
    Ok((
        isl::val_to_i128(&values.copy()?.dim_min_val(0)?)?,
        isl::val_to_i128(&values.dim_max_val(0)?)?,
    ))
}

fn evaluate_with_isl(context: &Context, term: &Term, point: Point) -> Result<i128> {
    Ok(find_extrema(build_reference(term, &parse_point(context, point)?)?.range()?)?.0)
}

/// Returns the constant that `index_expr` folds to when its variables are replaced by `point`.
fn evaluate_at(index_expr: &IndexExpr, point: Point) -> Option<i128> {
    let mut substitute_variable = |atom: &Atom| match *atom {
        Atom::Iterator(d) => Some(point[d].into()),
        Atom::Param(n) => Some(point[ITERATOR_COUNT + usize::from(n)].into()),
        _ => None,
    };
    index_expr.rewrite_atoms(&mut substitute_variable).as_constant()
}

fn assert_expr_equals(actual: &IndexExpr, domain: &Set, expected: &Map) -> Result<()> {
    let map = isl::map_from_exprs(domain, std::slice::from_ref(actual))?;
    assert!(map.is_equal(expected)?, "{actual} differs from {}", expected.to_str()?);
    Ok(())
}

fn assert_cond_equals(actual: &Cond, domain: &Set, expected: Set) -> Result<()> {
    let expected = expected.intersect(domain.copy()?)?;
    let set = isl::intersect_condition(domain, actual)?;
    assert!(set.is_equal(&expected)?, "{actual} differs from {}", expected.to_str()?);
    Ok(())
}

proptest! {
    #![proptest_config(contextualize_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }))]

    #[test]
    fn expression_converts_to_the_same_function(term in arbitrary_term(2)) {
        with_domain(|_, domain| {
            assert_expr_equals(&term.to_index_expr(), &domain, &build_reference(&term, &domain)?)
        });
    }

    #[test]
    fn expression_read_from_isl_has_the_same_value(
        term in arbitrary_term(2),
        point in arbitrary_point(),
    ) {
        with_domain(|context, domain| {
            let outputs = isl::map_to_exprs(build_reference(&term, &domain)?)?;
            let expected = evaluate_with_isl(context, &term, point)?;
            assert_eq!(evaluate_at(&outputs[0], point), Some(expected), "{}", outputs[0]);
            Ok(())
        });
    }

    #[test]
    fn constant_folding_agrees_with_isl(term in arbitrary_term(3), point in arbitrary_point()) {
        with_domain(|context, _| {
            let expected = evaluate_with_isl(context, &term, point)?;
            assert_eq!(evaluate_at(&term.to_index_expr(), point), Some(expected));
            Ok(())
        });
    }

    #[test]
    fn multiplication_agrees_with_isl_and_has_a_normal_form(
        terms in prop::array::uniform3(arbitrary_term(1)),
        point in arbitrary_point(),
    ) {
        with_domain(|context, _| {
            let [a, b, c] = terms.each_ref().map(Term::to_index_expr);
            let factored = a.clone() * (b.clone() - c.clone());
            assert_eq!(factored, b * a.clone() - a * c);
            let [a, b, c] = terms.each_ref().map(|term| evaluate_with_isl(context, term, point));
            assert_eq!(evaluate_at(&factored, point), Some(a? * (b? - c?)));
            Ok(())
        });
    }

    #[test]
    fn exact_div_inverts_multiplication(term in arbitrary_term(2), factor in 2..=5i128) {
        let (quotient, divisor) = (term.to_index_expr(), IndexExpr::param(0.into()) * factor);
        let multiple = quotient.clone() * divisor.clone();
        prop_assert_eq!(multiple.exact_div(&divisor), Some(quotient));
        prop_assert_eq!((multiple.clone() + factor).exact_div(&divisor), None);
        prop_assert_eq!((multiple + IndexExpr::param(0.into())).exact_div(&divisor), None);
    }

    #[test]
    fn substitution_is_composition(
        outer in arbitrary_term(2),
        inner in prop::array::uniform2(arbitrary_affine_term()),
    ) {
        with_domain(|context, domain| {
            let [first, second] = inner.each_ref().map(|term| build_reference(term, &domain));
            let expected = first?
                .flat_range_product(second?)?
                .apply_range(Map::from_pw_aff(outer.to_isl(context)?)?)?;
            let actual = outer.to_index_expr().substitute_all(&inner.each_ref().map(Term::to_index_expr));
            assert_expr_equals(&actual, &domain, &expected)
        });
    }

    #[test]
    fn coefficient_is_the_forward_difference(
        term in arbitrary_term(2),
        iterator in 0..ITERATOR_COUNT,
        point in arbitrary_point(),
    ) {
        with_domain(|context, _| {
            let index_expr = term.to_index_expr();
            let Some(coefficient) = index_expr.coefficient(iterator) else {
                assert!(index_expr.uses_iterator(iterator) && !index_expr.is_linear());
                return Ok(());
            };
            let mut next = point;
            next[iterator] += 1;
            let [before, after] = [point, next].map(|p| evaluate_with_isl(context, &term, p));
            assert_eq!(evaluate_at(&coefficient, point), Some(after? - before?));
            Ok(())
        });
    }

    #[test]
    fn interval_and_magnitude_bound_every_value(term in arbitrary_term(2)) {
        with_domain(|_, domain| {
            let (min, max) = find_extrema(build_reference(&term, &domain)?.range()?)?;
            let index_expr = term.to_index_expr();
            let (low, high) = index_expr.compute_interval(&|_| (-LIMIT, LIMIT));
            assert!(low <= min && max <= high, "{min}..={max} is not in {low}..={high}");
            assert!(!index_expr.is_linear() || (low, high) == (min, max));
            assert!(index_expr.max_magnitude(&|_| (-LIMIT, LIMIT)) >= max.max(-min));
            Ok(())
        });
    }

    #[test]
    fn parametric_bounds_are_the_extrema(term in arbitrary_term(1), point in arbitrary_point()) {
        with_domain(|_, domain| {
            let values = build_reference(&term, &domain)?.range()?;
            let (low, high) = isl::compute_bounds(values.copy()?)?;
            let p0 = point[ITERATOR_COUNT] as i32;
            let (min, max) = find_extrema(values.fix_si(DimType::Param, 0, p0)?)?;
            assert_eq!([&low, &high].map(|bound| evaluate_at(bound, point)), [min, max].map(Some));
            Ok(())
        });
    }

    #[test]
    fn condition_converts_to_the_same_set(formula in arbitrary_formula()) {
        with_domain(|context, domain| {
            assert_cond_equals(&formula.to_cond(), &domain, formula.to_isl(context)?)
        });
    }

    #[test]
    fn negation_is_the_complement(formula in arbitrary_formula()) {
        with_domain(|context, domain| {
            let expected = domain.copy()?.subtract(formula.to_isl(context)?)?;
            assert_cond_equals(&!formula.to_cond(), &domain, expected)
        });
    }

    #[test]
    fn condition_read_from_isl_is_equivalent(formula in arbitrary_formula()) {
        with_domain(|context, domain| {
            let set = formula.to_isl(context)?;
            assert_cond_equals(&isl::set_to_condition(&set, &domain)?, &domain, set)
        });
    }

    #[test]
    fn condition_evaluation_is_set_membership(
        formula in arbitrary_formula(),
        point in arbitrary_point(),
    ) {
        with_domain(|context, _| {
            let expected = parse_point(context, point)?.is_subset(&formula.to_isl(context)?)?;
            let cond = formula.to_cond();
            assert_eq!(cond.evaluate_with(&|operand| evaluate_at(operand, point)), Some(expected));
            assert_ne!(cond.as_constant(), Some(!expected));
            Ok(())
        });
    }

    #[test]
    fn lexicographic_condition_agrees_with_isl(
        terms in prop::array::uniform3(arbitrary_affine_term()),
        if_all_zero: bool,
    ) {
        with_domain(|context, domain| {
            let [a, b, c] = terms.each_ref().map(|term| build_reference(term, &domain));
            let distances = a?.flat_range_product(b?)?.flat_range_product(c?)?;
            let zero = Map::read_from_str(context, "[p0] -> { [] -> [0, 0, 0] }")?;
            let order = match if_all_zero {
                true => distances.lex_ge_map(zero)?,
                false => distances.lex_gt_map(zero)?,
            };
            let distances = terms.iter().map(Term::to_index_expr);
            let actual = Cond::lexicographically_positive(distances, if_all_zero);
            assert_cond_equals(&actual, &domain, order.domain()?)
        });
    }
}
