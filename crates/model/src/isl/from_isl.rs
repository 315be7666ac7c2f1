//! Converts isl objects to [`IndexExpr`] and [`Cond`] through isl's AST expressions. Set or input
//! dimension `d` becomes iterator `d`.

use super::AstBuild;
use crate::error::{Error, RejectReason, Result};
use crate::index::{Cond, IndexExpr};
use crate::limits::MAX_CONSTANT_BITS;
use isl_rs::ASTExprOpType as Op;
use isl_rs::{ASTExpr, ASTExprType, DimType, Map, PwAff, Set, Val};

pub fn val_to_i128(value: &Val) -> Result<i128> {
    // `get_num_si` returns one machine word, so read the value in two halves.
    const HALF_BITS: u32 = MAX_CONSTANT_BITS / 2;
    let word = || Val::int_from_si(&value.get_ctx(), 1 << HALF_BITS);
    let high = value.copy()?.div(word()?)?.floor()?;
    if !value.is_int()? || high.copy()?.abs()?.gt(&word()?)? {
        return Err(RejectReason::ConstantTooLarge.into());
    }
    let low = value.copy()?.mod_(word()?)?;
    Ok((i128::from(high.get_num_si()?) << HALF_BITS) + i128::from(low.get_num_si()?))
}

fn read_operands<T>(expr: &ASTExpr, read: fn(&ASTExpr) -> Result<T>) -> Result<Vec<T>> {
    (0..expr.op_get_n_arg()?).map(|n| read(&expr.op_get_arg(n)?)).collect()
}

pub fn read_index_expr(expr: &ASTExpr) -> Result<IndexExpr> {
    let unexpected = || Error::Bug("unexpected AST expression".into());
    if expr.get_type()? == ASTExprType::Int {
        return Ok(val_to_i128(&expr.int_get_val()?)?.into());
    }
    if expr.get_type()? == ASTExprType::Id {
        let id = expr.id_get_id()?;
        let (kind, number) = id.get_name()?.split_at(1);
        let number: usize = number.parse().map_err(|_| unexpected())?;
        return Ok(if kind == "p" {
            IndexExpr::param(number.into())
        } else {
            IndexExpr::iterator(number)
        });
    }
    let op = expr.op_get_type()?;
    if matches!(op, Op::Cond | Op::Select) {
        let arm = |n| read_index_expr(&expr.op_get_arg(n)?);
        return Ok(IndexExpr::select(read_cond(&expr.op_get_arg(0)?)?, arm(1)?, arm(2)?));
    }
    let mut args = read_operands(expr, read_index_expr)?.into_iter();
    let first = args.next().ok_or_else(unexpected)?;
    let mut divisor = || args.next().and_then(|d| d.as_constant()).ok_or_else(unexpected);
    Ok(match op {
        Op::Div | Op::FdivQ | Op::PdivQ => first.floor_div(divisor()?),
        Op::PdivR | Op::ZdivR => first.floor_mod(divisor()?),
        Op::Minus => -first,
        Op::Add => args.fold(first, |a, b| a + b),
        Op::Sub => args.fold(first, |a, b| a - b),
        Op::Mul => args.fold(first, |a, b| a * b),
        Op::Min => args.fold(first, IndexExpr::min),
        Op::Max => args.fold(first, IndexExpr::max),
        _ => return Err(unexpected()),
    })
}

pub fn read_cond(expr: &ASTExpr) -> Result<Cond> {
    if expr.get_type()? != ASTExprType::Op {
        return Ok(Cond::all([Cond::NonZero(read_index_expr(expr)?)]));
    }
    let read_operand = |n| read_index_expr(&expr.op_get_arg(n)?);
    Ok(match expr.op_get_type()? {
        Op::And | Op::AndThen => Cond::all(read_operands(expr, read_cond)?),
        Op::Or | Op::OrElse => Cond::any(read_operands(expr, read_cond)?),
        Op::Eq => Cond::Zero(read_operand(0)? - read_operand(1)?),
        Op::Le => Cond::le(read_operand(0)?, read_operand(1)?),
        Op::Lt => Cond::lt(read_operand(0)?, read_operand(1)?),
        Op::Ge => Cond::le(read_operand(1)?, read_operand(0)?),
        Op::Gt => Cond::lt(read_operand(1)?, read_operand(0)?),
        _ => Cond::NonZero(read_index_expr(expr)?),
    })
}

/// Moves each input dimension `d` of `map` to a parameter named `cd`.
fn move_inputs_to_params(mut map: Map) -> Result<Map> {
    let (params, dims) = (map.dim(DimType::Param)? as u32, map.dim(DimType::In)? as u32);
    map = map.move_dims(DimType::Param, params, DimType::In, 0, dims)?;
    for d in 0..dims {
        map = map.set_dim_name(DimType::Param, params + d, &format!("c{d}"))?;
    }
    Ok(map)
}

fn move_dims_to_params(set: &Set) -> Result<Set> {
    if set.is_params()? {
        return Ok(set.copy()?);
    }
    Ok(move_inputs_to_params(Map::from_domain(set.copy()?)?)?.params()?)
}

/// Returns a condition that is equivalent to membership of `set` for all points of `known`. Each is
/// `{ [iterators] }` or a parameter set.
pub fn set_to_condition(set: &Set, known: &Set) -> Result<Cond> {
    let known = move_dims_to_params(known)?;
    let set = move_dims_to_params(set)?.gist_params(known.copy()?)?.coalesce()?;
    if set.plain_is_universe()? {
        return Ok(Cond::TRUE);
    }
    let universe = Set::universe(set.get_space()?)?;
    read_cond(&AstBuild::new(universe)?.build_condition(set)?)
}

/// Converts `value`, a function of the parameters. The result is unspecified outside its domain.
fn pw_aff_to_expr(value: PwAff) -> Result<IndexExpr> {
    let value = value.coalesce()?;
    if value.is_empty()? {
        return Ok(0.into());
    }
    let defined = value.copy()?.domain()?.params()?;
    read_index_expr(&AstBuild::new(defined.simple_hull()?.to_set()?)?.build_expr(value)?)
}

/// Returns the minimum and maximum of `values`, `{ [value] }`, as functions of the parameters.
pub fn compute_bounds(values: Set) -> Result<(IndexExpr, IndexExpr)> {
    let values = values.coalesce()?;
    Ok((pw_aff_to_expr(values.copy()?.dim_min(0)?)?, pw_aff_to_expr(values.dim_max(0)?)?))
}

/// Returns the outputs of the single-valued `map`, `{ [inputs] -> [outputs] }`, as expressions in
/// its inputs.
pub fn map_to_exprs(map: Map) -> Result<Vec<IndexExpr>> {
    let outputs =
        move_inputs_to_params(map)?.range()?.detect_equalities()?.lexmin_pw_multi_aff()?;
    (0..outputs.dim(DimType::Out)?).map(|d| pw_aff_to_expr(outputs.get_at(d)?)).collect()
}

/// Returns the minimum and maximum output of `values`, `{ [inputs] -> [value] }`, as functions of
/// the parameters and the inputs.
pub fn compute_bounds_by_input(values: Map) -> Result<(IndexExpr, IndexExpr)> {
    compute_bounds(move_inputs_to_params(values)?.range()?)
}
