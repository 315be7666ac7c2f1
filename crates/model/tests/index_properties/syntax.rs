//! Random syntax trees of quasi-affine expressions and conditions. Each tree is translated to the
//! model's types and, separately and without normalisation, to isl.

use isl_rs::{Context, PwAff, Set, Val};
use proptest::prelude::*;
use tessera_model::error::Result;
use tessera_model::index::{Cond, IndexExpr};

/// The variables are `c0`, `c1` and `p0`, in that order. Each lies in `-LIMIT..=LIMIT`.
pub const LIMIT: i128 = 6;
pub const ITERATOR_COUNT: usize = 2;

#[derive(Debug, Clone)]
pub enum Term {
    /// The coefficients of `c0`, `c1`, `p0` and 1.
    Affine([i128; 4]),
    Add(Box<[Term; 2]>),
    Sub(Box<[Term; 2]>),
    Min(Box<[Term; 2]>),
    Max(Box<[Term; 2]>),
    Scale(Box<Term>, i128),
    FloorDiv(Box<Term>, i128),
    CeilDiv(Box<Term>, i128),
    Mod(Box<Term>, i128),
    Select(Box<Formula>, Box<[Term; 2]>),
}

#[derive(Debug, Clone)]
pub enum Formula {
    Le([Term; 2]),
    Lt([Term; 2]),
    Eq([Term; 2]),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

/// Half of the coefficients are zero, so that constant folding is exercised.
pub fn arbitrary_affine_term() -> impl Strategy<Value = Term> + Clone {
    prop::array::uniform4(prop_oneof![Just(0), -4..=4i128]).prop_map(Term::Affine)
}

pub fn arbitrary_term(max_depth: u32) -> impl Strategy<Value = Term> + Clone {
    arbitrary_affine_term().prop_recursive(max_depth, 8, 2, |term| {
        let pair = || [term.clone(), term.clone()].prop_map(Box::new);
        let operand = || term.clone().prop_map(Box::new);
        let condition = arbitrary_comparison(term.clone()).prop_map(Box::new);
        prop_oneof![
            pair().prop_map(Term::Add),
            pair().prop_map(Term::Sub),
            pair().prop_map(Term::Min),
            pair().prop_map(Term::Max),
            (operand(), -3..=3i128).prop_map(|(a, factor)| Term::Scale(a, factor)),
            (operand(), 1..=4i128).prop_map(|(a, divisor)| Term::FloorDiv(a, divisor)),
            (operand(), 1..=4i128).prop_map(|(a, divisor)| Term::CeilDiv(a, divisor)),
            (operand(), 1..=4i128).prop_map(|(a, divisor)| Term::Mod(a, divisor)),
            (condition, pair()).prop_map(|(condition, arms)| Term::Select(condition, arms)),
        ]
    })
}

fn arbitrary_comparison(
    term: impl Strategy<Value = Term> + Clone,
) -> impl Strategy<Value = Formula> {
    let pair = || [term.clone(), term.clone()];
    prop_oneof![
        pair().prop_map(Formula::Le),
        pair().prop_map(Formula::Lt),
        pair().prop_map(Formula::Eq)
    ]
}

pub fn arbitrary_formula() -> impl Strategy<Value = Formula> {
    arbitrary_comparison(arbitrary_term(1)).prop_recursive(2, 6, 2, |formula| {
        prop_oneof![
            formula.clone().prop_map(|operand| Formula::Not(Box::new(operand))),
            prop::collection::vec(formula.clone(), 0..=3).prop_map(Formula::And),
            prop::collection::vec(formula, 0..=3).prop_map(Formula::Or),
        ]
    })
}

/// Returns `[p0] -> { [c0, c1] }`, with every variable within [`LIMIT`].
pub fn build_domain(context: &Context) -> Result<Set> {
    let text = format!("[p0] -> {{ [c0, c1] : -{LIMIT} <= c0, c1, p0 <= {LIMIT} }}");
    Ok(Set::read_from_str(context, &text)?)
}

impl Term {
    pub fn to_index_expr(&self) -> IndexExpr {
        let combine = |[a, b]: &[Term; 2], op: &dyn Fn(IndexExpr, IndexExpr) -> IndexExpr| {
            op(a.to_index_expr(), b.to_index_expr())
        };
        match self {
            &Term::Affine([c0, c1, p0, constant]) => {
                IndexExpr::iterator(0) * c0
                    + IndexExpr::iterator(1) * c1
                    + IndexExpr::param(0.into()) * p0
                    + constant
            }
            Term::Add(pair) => combine(pair, &|a, b| a + b),
            Term::Sub(pair) => combine(pair, &|a, b| a - b),
            Term::Min(pair) => combine(pair, &IndexExpr::min),
            Term::Max(pair) => combine(pair, &IndexExpr::max),
            Term::Scale(a, factor) => a.to_index_expr() * *factor,
            Term::FloorDiv(a, divisor) => a.to_index_expr().floor_div(*divisor),
            Term::CeilDiv(a, divisor) => a.to_index_expr().ceil_div(*divisor),
            Term::Mod(a, divisor) => a.to_index_expr().floor_mod(*divisor),
            Term::Select(condition, arms) => {
                combine(arms, &|a, b| IndexExpr::select(condition.to_cond(), a, b))
            }
        }
    }

    /// Returns `[p0] -> { [c0, c1] -> [value] }`, for all values of the variables.
    pub fn to_isl(&self, context: &Context) -> Result<PwAff> {
        let to_val = |value: &i128| Val::int_from_si(context, *value as i64);
        let convert = |term: &Term| term.to_isl(context);
        Ok(match self {
            Term::Affine([c0, c1, p0, constant]) => {
                let value = format!("{c0}*c0 + {c1}*c1 + {p0}*p0 + {constant}");
                PwAff::read_from_str(context, &format!("[p0] -> {{ [c0, c1] -> [({value})] }}"))?
            }
            Term::Add(pair) => convert(&pair[0])?.add(convert(&pair[1])?)?,
            Term::Sub(pair) => convert(&pair[0])?.sub(convert(&pair[1])?)?,
            Term::Min(pair) => convert(&pair[0])?.min(convert(&pair[1])?)?,
            Term::Max(pair) => convert(&pair[0])?.max(convert(&pair[1])?)?,
            Term::Scale(a, factor) => convert(a)?.scale_val(to_val(factor)?)?,
            Term::FloorDiv(a, divisor) => convert(a)?.scale_down_val(to_val(divisor)?)?.floor()?,
            Term::CeilDiv(a, divisor) => convert(a)?.scale_down_val(to_val(divisor)?)?.ceil()?,
            Term::Mod(a, divisor) => convert(a)?.mod_val(to_val(divisor)?)?,
            Term::Select(condition, arms) => {
                let taken = condition.to_isl(context)?;
                let then = convert(&arms[0])?.intersect_domain(taken.copy()?)?;
                then.union_add(convert(&arms[1])?.subtract_domain(taken)?)?
            }
        })
    }
}

impl Formula {
    pub fn to_cond(&self) -> Cond {
        match self {
            Formula::Le([a, b]) => Cond::le(a.to_index_expr(), b.to_index_expr()),
            Formula::Lt([a, b]) => Cond::lt(a.to_index_expr(), b.to_index_expr()),
            Formula::Eq([a, b]) => Cond::Zero(a.to_index_expr() - b.to_index_expr()),
            Formula::Not(operand) => !operand.to_cond(),
            Formula::And(operands) => Cond::all(operands.iter().map(Formula::to_cond)),
            Formula::Or(operands) => Cond::any(operands.iter().map(Formula::to_cond)),
        }
    }

    /// Returns `[p0] -> { [c0, c1] : formula }`.
    pub fn to_isl(&self, context: &Context) -> Result<Set> {
        let universe = Set::read_from_str(context, "[p0] -> { [c0, c1] }")?;
        Ok(match self {
            Formula::Le([a, b]) => a.to_isl(context)?.le_set(b.to_isl(context)?)?,
            Formula::Lt([a, b]) => a.to_isl(context)?.lt_set(b.to_isl(context)?)?,
            Formula::Eq([a, b]) => a.to_isl(context)?.eq_set(b.to_isl(context)?)?,
            Formula::Not(operand) => universe.subtract(operand.to_isl(context)?)?,
            Formula::And(operands) => operands.iter().try_fold(universe, |set, operand| {
                Result::Ok(set.intersect(operand.to_isl(context)?)?)
            })?,
            Formula::Or(operands) => {
                operands.iter().try_fold(Set::empty(universe.get_space()?)?, |set, operand| {
                    Result::Ok(set.union(operand.to_isl(context)?)?)
                })?
            }
        })
    }
}
