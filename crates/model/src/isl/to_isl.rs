//! Converts [`IndexExpr`] and [`Cond`] to isl. Iterator `d` is set dimension `d`, and parameter `n`
//! is named `pn`.

use crate::error::{Error, Result};
use crate::index::{Atom, Cond, IndexExpr};
use isl_rs::{Aff, Context, DimType, Id, LocalSpace, Map, PwAff, Set, Space, Val};

/// Returns the unconstrained set `{ [c0, ...] }` with `dims` dimensions.
pub fn universe_set(context: &Context, dims: usize) -> Result<Set> {
    Ok(Set::universe(Space::set_alloc(context, 0, dims as u32)?)?)
}

fn i128_to_val(context: &Context, value: i128) -> Result<Val> {
    Ok(match i64::try_from(value) {
        Ok(small) => Val::int_from_si(context, small)?,
        Err(_) => Val::read_from_str(context, &value.to_string())?,
    })
}

/// Returns `index_expr` as a function on all of `space`. Fails unless it is quasi-affine.
pub fn expr_to_pw_aff(space: &Space, index_expr: &IndexExpr) -> Result<PwAff> {
    let context = space.get_ctx();
    let mut space = space.copy()?;
    let mut linear = Vec::new();
    let mut nested = Vec::new();
    for (monomial, coefficient) in index_expr.terms() {
        match &monomial[..] {
            [] => {}
            [Atom::Iterator(d)] => linear.push((DimType::In, *d as i32, coefficient)),
            [Atom::Param(id)] => {
                let name = id.to_string();
                if space.find_dim_by_name(DimType::Param, &name)? < 0 {
                    space = space.add_param_id(Id::read_from_str(&context, &name)?)?;
                }
                let position = space.find_dim_by_name(DimType::Param, &name)?;
                linear.push((DimType::Param, position, coefficient));
            }
            [atom] => nested.push((atom, coefficient)),
            _ => return Err(Error::Bug(format!("{index_expr} is not affine"))),
        }
    }
    let constant = i128_to_val(&context, index_expr.constant_term())?;
    let mut affine = Aff::val_on_domain(LocalSpace::from_space(space.copy()?)?, constant)?;
    for (kind, position, coefficient) in linear {
        affine = affine.set_coefficient_val(kind, position, i128_to_val(&context, coefficient)?)?;
    }
    let mut sum = PwAff::from_aff(affine)?;
    for (atom, coefficient) in nested {
        let part = match atom {
            Atom::Floor(a, d) => {
                expr_to_pw_aff(&space, a)?.scale_down_val(i128_to_val(&context, *d)?)?.floor()?
            }
            Atom::Min(a, b) => expr_to_pw_aff(&space, a)?.min(expr_to_pw_aff(&space, b)?)?,
            Atom::Max(a, b) => expr_to_pw_aff(&space, a)?.max(expr_to_pw_aff(&space, b)?)?,
            Atom::Select(cond, a, b) => {
                let cond = condition_to_set(&space, cond)?.indicator_function()?;
                cond.cond(expr_to_pw_aff(&space, a)?, expr_to_pw_aff(&space, b)?)?
            }
            _ => return Err(Error::Bug(format!("{index_expr} is not affine"))),
        };
        sum = sum.add(part.scale_val(i128_to_val(&context, coefficient)?)?)?;
    }
    Ok(sum)
}

fn condition_to_set(space: &Space, cond: &Cond) -> Result<Set> {
    Ok(match cond {
        Cond::NonNegative(index_expr) => expr_to_pw_aff(space, index_expr)?.nonneg_set()?,
        Cond::Zero(index_expr) => expr_to_pw_aff(space, index_expr)?.zero_set()?,
        Cond::NonZero(index_expr) => expr_to_pw_aff(space, index_expr)?.non_zero_set()?,
        Cond::All(parts) => intersect_conditions(Set::universe(space.copy()?)?, parts)?,
        Cond::Any(parts) => {
            let mut set = Set::empty(space.copy()?)?;
            for part in parts {
                set = set.union(condition_to_set(space, part)?)?;
            }
            set
        }
    })
}

fn intersect_conditions(mut set: Set, parts: &[Cond]) -> Result<Set> {
    let space = set.get_space()?;
    for part in parts {
        set = set.intersect(condition_to_set(&space, part)?)?;
        if set.n_basic_set()? > 1 {
            set = set.coalesce()?;
        }
    }
    Ok(set)
}

/// Returns the points of `set` that satisfy `cond`.
pub fn intersect_condition(set: &Set, cond: &Cond) -> Result<Set> {
    intersect_conditions(set.copy()?, &cond.clone().into_conjuncts())
}

/// Returns `points` with the dimensions in `free` projected out and reinserted unconstrained.
pub fn eliminate_dims(points: &Set, free: &[usize]) -> Result<Set> {
    let mut projection = points.copy()?;
    for &iterator in free {
        let d = iterator as u32;
        projection = projection.project_out(DimType::Set, d, 1)?.insert_dims(DimType::Set, d, 1)?;
    }
    Ok(projection)
}

/// Returns `{ domain[iterators] -> [values] }`.
pub fn map_from_exprs(domain: &Set, values: &[IndexExpr]) -> Result<Map> {
    let space = domain.get_space()?;
    let mut map = Map::from_domain(domain.copy()?)?;
    for index_expr in values {
        map = map.flat_range_product(Map::from_pw_aff(expr_to_pw_aff(&space, index_expr)?)?)?;
    }
    Ok(map)
}

/// Returns `{ [inputs] -> [outputs] : cond }`. In `cond`, output `d` is iterator `inputs + d`.
pub fn map_from_condition(
    context: &Context,
    inputs: usize,
    outputs: usize,
    cond: &Cond,
) -> Result<Map> {
    let pairs =
        Map::from_range(intersect_condition(&universe_set(context, inputs + outputs)?, cond)?)?;
    Ok(pairs.move_dims(DimType::In, 0, DimType::Out, 0, inputs as u32)?)
}
