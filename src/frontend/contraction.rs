//! Gives each multiply-add the rounding that it has in the baseline.

use super::cfg::{BlockId, LoopId};
use super::index::IndexAnalysis;
use crate::fp::{FpSemantics, PartialFusion, PartialFusions, VectorIterations};
use crate::llvm::Value;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::{BinaryOp, Expr, Param};

/// What the front end must know about the baseline's floating-point arithmetic.
#[derive(Clone, Copy)]
pub struct FpModel<'a> {
    pub semantics: &'a FpSemantics,
    pub partial_fusions: &'a PartialFusions,
}

/// Returns `multiply_add` as a product and a sum, each rounded.
pub fn unfuse_multiply_add(multiply_add: &Expr) -> Expr {
    let (ty, operands) = (multiply_add.ty(), multiply_add.children());
    let product = Expr::Op(ty, BinaryOp::FMul.into(), operands[..2].to_vec());
    Expr::Op(ty, BinaryOp::FAdd.into(), vec![product, operands[2].clone()])
}

/// Returns `fused`, the expression for `sum` in `block`, with a branch for the iterations that
/// `fusion` leaves unfused. `scope` is the loops around the statement.
pub fn split_partial_fusion(
    indices: &mut IndexAnalysis,
    fusion: PartialFusion,
    (sum, block): (Value, BlockId),
    fused: Expr,
    scope: &[LoopId],
) -> Result<Expr> {
    let rejection = || RejectReason::UnknownContraction.caused_by(sum);
    let loops = indices.view.enclosing_loops(block);
    let innermost = *loops.last().ok_or_else(rejection)?;
    let unfused = unfuse_multiply_add(&fused);
    let (vector_arm, scalar_arm) =
        if fusion.fuses_vector_iterations { (fused, unfused) } else { (unfused, fused) };
    let vector_count = match fusion.vector_iterations {
        VectorIterations::NoneUnlessUnit { stride } => {
            let stride = indices.analyse_at_scope(stride, loops).filter(|stride| stride.is_exact);
            let stride = stride.ok_or_else(rejection)?;
            let is_strided = Cond::NonZero(stride.expr - 1);
            indices.assume_in_block(block, stride.assumptions.into_iter().chain([is_strided]));
            return Ok(scalar_arm);
        }
        VectorIterations::Prefix { count: 0 } => return Ok(scalar_arm),
        VectorIterations::Prefix { count } => IndexExpr::from(count),
        VectorIterations::Multiple { step, min_trip_count } => {
            let trip_count = indices.last_iteration(innermost)? + 1;
            let trip_count = indices.symbols.make_affine(&trip_count).ok_or_else(rejection)?;
            let mut count = trip_count.floor_div(step) * step;
            if min_trip_count > step {
                count = IndexExpr::select(Cond::le(min_trip_count, trip_count), count, 0.into());
            }
            if count.is_invariant() {
                count = indices.symbols.intern_param(Param::Derived(count));
            }
            count
        }
    };
    let remaining = vector_count - IndexExpr::iterator(loops.len() - 1);
    let is_vector_iteration = Cond::lt(0, indices.evaluate_at_scope(&remaining, loops, scope)?);
    Ok(Expr::if_then_else(Expr::from_condition(is_vector_iteration), vector_arm, scalar_arm))
}
