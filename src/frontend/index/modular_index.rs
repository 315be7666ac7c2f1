//! Remainders that wrap an index around the ends of a loop, as `(i + 1) % n` does. They become a
//! selection between the dividend and the dividend plus or minus one period.

use super::IndexAnalysis;
use super::symbolic_value::{SymbolicValue, reduce_constant};
use crate::frontend::cfg::LoopId;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::BinaryOp;

/// The greatest distance between a trip count and the period, or between an index and its iterator.
const MAX_OFFSET: i128 = 8;

/// Returns the sum of the magnitudes of the coefficients of `expr`, and that of its constant.
fn measure_magnitude(expr: &IndexExpr) -> (i128, i128) {
    let coefficients = expr.terms().filter(|term| !term.0.is_empty()).map(|term| term.1.abs());
    (coefficients.sum(), expr.constant_term().abs())
}

impl IndexAnalysis<'_> {
    /// Returns `a op b` at width `bits`, if it is such a remainder inside the loops `scope`.
    pub(super) fn analyse_modular_index(
        &mut self,
        op: BinaryOp,
        [a, b]: [&SymbolicValue; 2],
        bits: u32,
        scope: &[LoopId],
    ) -> Option<SymbolicValue> {
        let [dividend, period] = match op {
            BinaryOp::SRem => [a, b].map(|value| value.clone().into_signed(bits)),
            BinaryOp::URem => [a, b].map(|v| v.clone().into_signed(bits).into_unsigned(bits)),
            BinaryOp::And => {
                let period = Some(b.expr.as_constant()? + 1).filter(|n| n.count_ones() == 1)?;
                let expr = reduce_constant(&a.expr, period) + period;
                let dividend = SymbolicValue { expr, ..a.clone() }.into_unsigned(bits);
                [dividend, SymbolicValue { expr: period.into(), ..b.clone() }]
            }
            _ => return None,
        };
        self.build_wrapped_index(&dividend, &period, scope)
    }

    /// Returns `dividend % period`, if `dividend` follows a loop of `scope` whose trip count is
    /// close to `period`.
    fn build_wrapped_index(
        &mut self,
        dividend: &SymbolicValue,
        period: &SymbolicValue,
        scope: &[LoopId],
    ) -> Option<SymbolicValue> {
        let x = self.symbols.make_affine(&dividend.expr)?;
        let n = self.symbols.make_affine(&period.expr)?;
        let spanning_loop = scope.iter().enumerate().find_map(|(depth, id)| {
            let last = &self.cache.backedge_counts.get(id)?.as_ref().ok()?.count;
            let offset = (last.clone() - n.clone()).as_constant()?;
            (x.uses_iterator(depth) && offset.abs() <= MAX_OFFSET).then_some((depth, last))
        });
        let lowest = match spanning_loop {
            Some((d, last)) if x.coefficient(d).is_some_and(|step| step.equals_constant(-1)) => {
                x.substitute_iterator(d, last)
            }
            _ => x.clone(),
        };
        let period_count =
            (0..3).min_by_key(|&count| measure_magnitude(&(lowest.clone() - n.clone() * count)))?;
        let index = x - n.clone() * period_count;
        // LLVM may have peeled off the loop's last iteration.
        let is_peeled = period_count > 0 && measure_magnitude(&index) <= (0, MAX_OFFSET);
        let is_long_period = n.is_invariant() && n.as_constant().is_none_or(|n| n > 2 * MAX_OFFSET);
        let max_constant = n.as_constant().map_or(MAX_OFFSET, |n| n / 2);
        let has_unit_steps =
            (lowest - n.clone() * period_count).terms().all(|(monomial, factor)| {
                factor.abs() <= if monomial.is_empty() { max_constant } else { 1 }
            });
        if !((spanning_loop.is_some() || is_peeled) && is_long_period && has_unit_steps) {
            return None;
        }
        let is_above = Cond::le(n.clone(), index.clone());
        let wrapped_above = IndexExpr::select(is_above, index.clone() - n.clone(), index.clone());
        // The remainder of a negative dividend is negative.
        let (expr, minimum) = if period_count == 0 {
            (wrapped_above, -n.clone() + 1)
        } else {
            let is_below = Cond::lt(index.clone(), 0);
            (IndexExpr::select(is_below, index.clone() + n.clone(), wrapped_above), -n.clone())
        };
        let mut result = SymbolicValue::from_operands(&[dividend, period], expr, true);
        result.assumptions.push(Cond::in_range(minimum, &index, n * 2 - 1));
        Some(result)
    }
}
