//! The patterns of products and sums whose contraction by each back end is known.
//!
//! | Pattern, within one basic block | Outcome |
//! |---|---|
//! | A sum of a product that has no other user | Fused |
//! | A sum of two such products | The first is fused; unknown except on x86 and AArch64 |
//! | A sum of a product that has other users | Not fused; unknown if the back end fuses those |
//! | A sum with the `contract` flag, of a product without it | Fused on AArch64 only |
//! | `x * -2 + y` | Rewritten to `y - (x + x)`, so not fused |
//! | Any other sum of `x * ±2` | Fused on x86, and on AArch64 at `-O2` |
//! | A sum of a product that is negated, extended, shuffled or selected by a vector | Unknown |
//!
//! A product in another basic block is never fused.

use super::FpSemantics;
use crate::llvm::{Flag, Opcode, Value};
use crate::platform::Architecture;
use itertools::Itertools;

/// How far `is_reached_by_product` follows operands.
const MAX_LOOK_THROUGH_DEPTH: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The product that is the operand with this index is fused into the sum.
    Fused(usize),
    Unfused,
    Unknown,
}

pub fn is_sum(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::FAdd | Opcode::FSub))
}

pub fn is_product(value: Value) -> bool {
    value.has_opcode(Opcode::FMul)
}

/// The constant factor of `product`, if it is 2 or -2.
fn find_doubling_factor(product: Value) -> Option<f64> {
    product.operands().into_iter().find_map(Value::as_float_splat).filter(|x| x.abs() == 2.0)
}

impl FpSemantics {
    /// The index of the operand of `sum` that the back end fuses into it, if later passes leave
    /// both as they are. `check_contraction` tests that.
    pub fn find_fused_operand(&self, sum: Value) -> Option<usize> {
        if let Outcome::Fused(index) = self.classify_sum(sum) { Some(index) } else { None }
    }

    pub(super) fn is_contractible(&self, value: Value) -> bool {
        self.has_fma && (self.pipeline.fuses_without_flags || value.has_flag(Flag::Contract))
    }

    /// AArch64's machine combiner looks only at the flags of the sum.
    pub(super) fn is_fusable_product(&self, value: Value) -> bool {
        is_product(value)
            && (self.is_contractible(value) || self.architecture == Architecture::AArch64)
    }

    /// Whether `sum` is left to AArch64's machine combiner, which follows instruction selection.
    /// There a doubling is an addition, and outside loops the critical path decides.
    pub(super) fn is_fused_late(&self, sum: Value, product: Value) -> bool {
        self.architecture == Architecture::AArch64
            && is_sum(sum)
            && (self.pipeline.speed_level == 3 || !self.is_contractible(product))
    }

    pub(super) fn classify_sum(&self, sum: Value) -> Outcome {
        if !is_sum(sum) || !self.is_contractible(sum) {
            return Outcome::Unfused;
        }
        let operands = sum.operands();
        if operands.iter().any(|&operand| self.is_reached_by_product(operand, sum, 0)) {
            return Outcome::Unknown;
        }
        let is_local_product =
            |&operand: &Value| self.is_fusable_product(operand) && operand.block() == sum.block();
        let (single, shared): (Vec<_>, Vec<_>) = operands
            .iter()
            .positions(is_local_product)
            .partition(|&index| operands[index].users().len() == 1);
        if !shared.is_empty() && self.fuses_shared_products {
            return Outcome::Unknown;
        }
        // The options of the back end at link time are not known, so only the flags count there.
        let has_flags = single.iter().all(|&index| operands[index].has_flag(Flag::Contract))
            && sum.has_flag(Flag::Contract);
        match single[..] {
            [] => Outcome::Unfused,
            _ if self.is_instrumented || !has_flags && !self.pipeline.is_final => Outcome::Unknown,
            _ => self.choose_product(sum, single),
        }
    }

    /// `candidates` are the indices of the operands of `sum` that are products with no other user.
    fn choose_product(&self, sum: Value, mut candidates: Vec<usize>) -> Outcome {
        let has_two = candidates.len() == 2;
        let is_addition = sum.has_opcode(Opcode::FAdd);
        let factor = |index| find_doubling_factor(sum.operand(index));
        let has_doubling = candidates.iter().any(|&index| factor(index).is_some());
        let has_negated_factor = candidates
            .iter()
            .flat_map(|&index| sum.operand(index).operands())
            .any(|factor| factor.has_opcode(Opcode::FNeg));
        // Moving a negation into the sum swaps its operands.
        let is_ambiguous = has_two
            && (has_negated_factor || candidates.iter().all(|&index| factor(index).is_some()));
        let is_aarch64 = self.architecture == Architecture::AArch64;
        let is_late = |index: &usize| self.is_fused_late(sum, sum.operand(*index));
        let fuses_late = candidates.iter().all(is_late);
        if !fuses_late && candidates.iter().any(is_late) {
            if has_doubling {
                return Outcome::Unknown;
            }
            candidates.retain(|index| !is_late(index));
        }

        if is_ambiguous {
            return Outcome::Unknown;
        } else if self.architecture == Architecture::X86
            || is_aarch64 && !fuses_late && self.pipeline.is_final
        {
            candidates.retain(|&index| !(is_addition && factor(index) == Some(-2.0)));
        } else if fuses_late && self.pipeline.is_final && is_addition && !sum.is_scalable() {
            if has_two && candidates.iter().any(|&index| factor(index) == Some(-2.0)) {
                return Outcome::Unknown;
            }
            candidates.retain(|&index| factor(index).is_none());
        } else if has_doubling
            || has_two && !(is_aarch64 && is_addition)
            || sum.is_scalable()
                && candidates.iter().any(|&index| !self.is_contractible(sum.operand(index)))
        {
            return Outcome::Unknown;
        }
        candidates.first().map_or(Outcome::Unfused, |&index| Outcome::Fused(index))
    }

    /// Whether `value` passes on a product from the block of `sum`, through `depth` or more
    /// instructions that the back end may fold away.
    fn is_reached_by_product(&self, value: Value, sum: Value, depth: usize) -> bool {
        let is_foldable = match value.opcode().filter(|_| value.block() == sum.block()) {
            Some(Opcode::FMul) => {
                let may_fuse = self.fuses_shared_products || value.users().len() == 1;
                return depth > 0 && may_fuse && self.is_fusable_product(value);
            }
            Some(Opcode::FNeg | Opcode::Freeze) => true,
            Some(Opcode::ShuffleVector | Opcode::ExtractElement) => true,
            Some(Opcode::Select) => value.operand(0).is_vector(),
            Some(Opcode::FPExt) => {
                !matches!(self.architecture, Architecture::X86 | Architecture::AArch64)
            }
            _ => false,
        };
        let is_reached = |operand| self.is_reached_by_product(operand, sum, depth + 1);
        is_foldable
            && (depth == MAX_LOOK_THROUGH_DEPTH || value.operands().into_iter().any(is_reached))
    }
}
