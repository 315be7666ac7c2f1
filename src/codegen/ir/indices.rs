//! Index expressions and conditions, each in an integer type that is wide enough for it. If an
//! iterator is bound to a vector, the result is a vector.

use super::{CapturedValue, IrGenerator};
use crate::llvm::Value;
use tessera_model::index::{Atom, Cond, IndexExpr, Interval};
use tessera_model::scop::{BinaryOp, IntPredicate};

impl IrGenerator<'_> {
    fn get_variable_range(&self, atom: &Atom) -> Interval {
        match atom {
            Atom::Param(param) => self.input.scheduled.scop.param_range(*param),
            Atom::Iterator(iterator) => self.iterators[iterator].1,
            _ => (i128::MIN, i128::MAX),
        }
    }

    pub fn compute_interval(&self, index: &IndexExpr) -> Interval {
        index.compute_interval(&|atom| self.get_variable_range(atom))
    }

    /// Returns a bit width in which `index` cannot wrap. No term has more than a dozen 44-bit
    /// factors.
    fn choose_bit_width(&self, index: &IndexExpr) -> u32 {
        match index
            .max_magnitude(&|atom| self.get_variable_range(atom))
            .checked_ilog2()
            .unwrap_or(0)
        {
            ..62 => 64,
            62..120 => 128,
            _ => 640,
        }
    }

    /// Returns the value of `index` modulo 2^64.
    pub fn emit_index(&mut self, index: &IndexExpr) -> Value {
        self.emit_wrapped_index(index, 64)
    }

    pub fn emit_wrapped_index(&mut self, index: &IndexExpr, bits: u32) -> Value {
        let mut sum = None;
        let constant = index.terms().filter(|term| term.0.is_empty());
        for (monomial, coefficient) in
            index.terms().filter(|term| !term.0.is_empty()).chain(constant)
        {
            let mut product = (coefficient != 1 || monomial.is_empty())
                .then(|| self.builder.const_int(bits, coefficient));
            for atom in monomial {
                let factor = self.emit_atom(atom);
                let factor = self.builder.build_int_resize(factor, bits);
                product = Some(product.map_or(factor, |product| {
                    self.builder.build_binary(BinaryOp::Mul, factor, product)
                }));
            }
            sum = sum
                .into_iter()
                .chain(product)
                .reduce(|a, b| self.builder.build_binary(BinaryOp::Add, a, b));
        }
        sum.unwrap_or(self.builder.const_int(bits, 0))
    }

    fn emit_atom(&mut self, atom: &Atom) -> Value {
        let bits = self.choose_bit_width(&atom.clone().into());
        match atom {
            Atom::Param(param) => self.get_invariant(CapturedValue::Param(*param)),
            Atom::Iterator(iterator) => self.iterators[iterator].0,
            Atom::Placeholder(_) => unreachable!("placeholders do not outlive the index analysis"),
            Atom::Floor(dividend, divisor) => {
                let (x, d) = (
                    self.emit_wrapped_index(dividend, bits),
                    self.builder.const_int(bits, *divisor),
                );
                if divisor.count_ones() == 1 {
                    return self.builder.build_binary(
                        BinaryOp::AShr,
                        x,
                        self.builder.const_int(bits, divisor.ilog2().into()),
                    );
                }
                // For negative x, floor(x / d) = ~(~x / d).
                let sign = self.builder.build_binary(
                    BinaryOp::AShr,
                    x,
                    self.builder.const_int(bits, (bits - 1).into()),
                );
                self.builder.build_binary(
                    BinaryOp::Xor,
                    self.builder.build_binary(
                        BinaryOp::UDiv,
                        self.builder.build_binary(BinaryOp::Xor, x, sign),
                        d,
                    ),
                    sign,
                )
            }
            Atom::Quotient(dividend, divisor) => {
                // A divisor that cannot be zero lets LLVM move the division out of loops.
                let (x, d) = (self.emit_index(dividend), self.emit_index(divisor));
                let d = self.builder.call_intrinsic(
                    "umax",
                    d.llvm_type(),
                    &[d, self.builder.const_int(64, 1)],
                );
                self.builder.build_binary(BinaryOp::UDiv, x, d)
            }
            Atom::Min(a, b) | Atom::Max(a, b) => {
                let both = [self.emit_wrapped_index(a, bits), self.emit_wrapped_index(b, bits)];
                let both = self.builder.align_lanes(&both);
                let name = if matches!(atom, Atom::Min(..)) { "smin" } else { "smax" };
                self.builder.call_intrinsic(name, both[0].llvm_type(), &both)
            }
            Atom::Select(test, a, b) => {
                let (test, a, b) = (
                    self.emit_condition(test),
                    self.emit_wrapped_index(a, bits),
                    self.emit_wrapped_index(b, bits),
                );
                self.builder.build_select(test, a, b)
            }
        }
    }

    pub fn emit_condition(&mut self, cond: &Cond) -> Value {
        let (index, predicate) = match cond {
            Cond::NonNegative(index) => (index, IntPredicate::Sge),
            Cond::Zero(index) => (index, IntPredicate::Eq),
            Cond::NonZero(index) => (index, IntPredicate::Ne),
            Cond::All(parts) | Cond::Any(parts) => {
                let is_all = matches!(cond, Cond::All(_));
                let tests: Vec<_> = parts.iter().map(|part| self.emit_condition(part)).collect();
                let joined = tests.into_iter().reduce(|a, b| {
                    self.builder.build_binary(
                        if is_all { BinaryOp::And } else { BinaryOp::Or },
                        a,
                        b,
                    )
                });
                return joined.unwrap_or(self.builder.const_int(1, is_all.into()));
            }
        };
        let (bits, constant) = (self.choose_bit_width(index), index.constant_term());
        let value = self.emit_wrapped_index(&(index.clone() - constant), bits);
        self.builder.build_int_compare(predicate, value, self.builder.const_int(bits, -constant))
    }
}
