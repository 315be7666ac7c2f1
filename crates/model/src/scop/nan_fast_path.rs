//! Finds the fast path of a floating-point sum whose terms have a slow path for NaN.

use super::{Access, BinaryOp, Expr, FastMathFlags, FloatPredicate, Op};

/// An expression, and whether its value is NaN.
type NanFact<'a> = (&'a Expr, bool);

impl Expr {
    /// If `self` adds a term to, or subtracts one from, the element `accumulator_access`, and the
    /// term takes a slow path only where its fast path gives NaN (as C's complex multiplication
    /// does), returns `self` without the slow path. A sum of such values is exact unless it is NaN.
    pub fn nan_fast_path(&self, accumulator_access: &Access) -> Option<Expr> {
        let Expr::Op(
            ty,
            op @ Op::Binary(BinaryOp::FAdd | BinaryOp::FSub, FastMathFlags::NONE),
            operands,
        ) = self
        else {
            return None;
        };
        let accumulator = Expr::Load(accumulator_access.clone());
        let operands: Vec<_> =
            operands.iter().map(|e| e.find_non_nan_arm().unwrap_or(e).clone()).collect();
        let is_sum = operands.contains(&accumulator);
        let fast_value = Expr::Op(*ty, op.clone(), operands);
        // Loads are issued before the branch, so the slow path must not have loads of its own.
        let reads_all = || self.loads().all(|load| fast_value.loads().any(|other| other == load));
        (is_sum && fast_value != *self && fast_value.is_branch_free() && reads_all())
            .then_some(fast_value)
    }

    /// Returns the arm of this [`Expr::If`] that is its value whenever that arm is not NaN.
    fn find_non_nan_arm(&self) -> Option<&Expr> {
        let Expr::If(parts) = self else { return None };
        parts[1..].iter().find(|fast_value| self.always_selects(fast_value, &[(fast_value, false)]))
    }

    /// Returns whether every branch path that is consistent with `facts` ends in `fast_value`.
    fn always_selects(&self, fast_value: &Expr, facts: &[NanFact]) -> bool {
        let Expr::If(parts) = self else { return self == fast_value };
        let [condition, then, otherwise] = &**parts;
        [(true, then), (false, otherwise)].into_iter().all(|(taken, arm)| {
            let implied_fact =
                condition.match_nan_test().map(|(operand, if_nan)| (operand, taken == if_nan));
            let is_possible = condition.evaluate_condition(facts) != Some(!taken);
            !is_possible
                || arm.always_selects(fast_value, &[facts, implied_fact.as_slice()].concat())
        })
    }

    /// If `self` is a NaN test, returns its operand and its result for a NaN operand.
    fn match_nan_test(&self) -> Option<NanFact<'_>> {
        match self {
            Expr::Op(
                _,
                Op::FloatCompare(predicate @ (FloatPredicate::Uno | FloatPredicate::Ord)),
                operands,
            ) => matches!(operands[1], Expr::Const(_, 0))
                .then_some((&operands[0], *predicate == FloatPredicate::Uno)),
            Expr::Op(_, Op::Binary(BinaryOp::Xor, _), operands)
                if operands[1] == Expr::from_bool(true) =>
            {
                operands[0].match_nan_test().map(|(operand, if_nan)| (operand, !if_nan))
            }
            _ => None,
        }
    }

    /// Returns the value of this condition, if `facts` determine it.
    fn evaluate_condition(&self, facts: &[NanFact]) -> Option<bool> {
        if let Some((operand, if_nan)) = self.match_nan_test() {
            return facts.iter().find(|fact| fact.0 == operand).map(|fact| fact.1 == if_nan);
        }
        match (self, self.children()) {
            (Expr::Const(_, bits), _) => Some(*bits != 0),
            (Expr::If(_) | Expr::Op(_, Op::Select, _), [condition, then, otherwise]) => {
                if condition.evaluate_condition(facts)? { then } else { otherwise }
                    .evaluate_condition(facts)
            }
            _ => None,
        }
    }
}
