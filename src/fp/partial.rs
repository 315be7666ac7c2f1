//! Multiply-adds that the baseline fuses on one side of a loop's vector remainder only. The front
//! end reproduces them by index-set splitting.
//!
//! - On AArch64, a dot product becomes an ordered reduction: the vector loop rounds each product
//!   before it adds it, and the scalar remainder fuses.
//! - In a scalar loop, the SLP vectoriser may pack two products, or the back end may split the block
//!   between a product and its sum. Only the vector loop then fuses, if there is one.

use super::FpSemantics;
use super::patterns::{Outcome, is_product, is_sum};
use super::preview::{ANY_OUTCOME, MAY_BE_UNFUSED, is_multiply_add};
use super::vector_iterations::{VectorIterations, describe_vector_loops, is_vector_loop};
use crate::llvm::{AnalysisManager, Block, Function, Opcode, Value};
use itertools::Itertools;
use std::collections::HashMap;
use std::ffi::CStr;
use tessera_model::error::{RejectReason, Result};

/// The loop property whose value indexes `PartialFusionSearch::loops`. Vector loops inherit it.
const LOOP_LABEL: &CStr = c"tessera.label";

#[derive(Debug, Clone, Copy)]
pub struct PartialFusion {
    pub vector_iterations: VectorIterations,
    /// The vector iterations are fused and the others are not. If false, it is the reverse.
    pub fuses_vector_iterations: bool,
}

/// Keyed by the sum or the `fmuladd`.
pub type PartialFusions = HashMap<Value, PartialFusion>;

/// Relates a clone to the original function, across passes that copy and delete instructions.
pub struct PartialFusionSearch<'a> {
    semantics: &'a FpSemantics,
    analyses: AnalysisManager,
    clone: Function,
    /// The values of the original function. The copy of value `n` is named `original.n_`, and LLVM
    /// appends to that name when it copies the value again.
    originals: Vec<Value>,
    loops: Vec<LabelledLoop>,
    pub found: PartialFusions,
}

struct LabelledLoop {
    /// The fused multiply-adds whose innermost loop this is.
    multiply_adds: Vec<Value>,
    /// `None` if they are not known.
    vector_iterations: Option<VectorIterations>,
}

/// Whether `update` adds to a phi, of which it is also an incoming value.
pub fn is_reduction(update: Value) -> bool {
    let addends = if is_multiply_add(update) { 2.. } else { 0.. };
    (is_multiply_add(update) || is_sum(update))
        && update.operands()[addends]
            .iter()
            .any(|phi| phi.incoming_values().iter().any(|incoming| incoming.0 == update))
}

fn list_values(function: Function) -> impl Iterator<Item = Value> {
    function.params().into_iter().chain(function.blocks().into_iter().flat_map(Block::instructions))
}

impl<'a> PartialFusionSearch<'a> {
    /// Labels the values of `clone`, and its loops that have a fused multiply-add in `candidates`.
    pub fn new(
        semantics: &'a FpSemantics,
        analyses: AnalysisManager,
        (function, clone): (Function, Function),
        candidates: &[Value],
    ) -> Self {
        let is_fused = |&value: &Value| {
            is_multiply_add(value) || semantics.find_fused_operand(value).is_some()
        };
        let fused = candidates.iter().copied().filter(is_fused);
        let mut by_header =
            fused.into_group_map_by(|value| analyses.loop_headers(value.block()?).next());
        let mut loops = Vec::new();
        for (block, copy) in function.blocks().into_iter().zip(clone.blocks()) {
            if let Some(multiply_adds) = by_header.remove(&Some(block)) {
                analyses.set_loop_property(copy, LOOP_LABEL, loops.len() as u32);
                loops.push(LabelledLoop { multiply_adds, vector_iterations: None });
            }
        }
        for (index, copy) in list_values(clone).enumerate().filter(|(_, copy)| copy.ty().is_some())
        {
            copy.set_name(&format!("original.{index}_"));
        }
        let (originals, found) = (list_values(function).collect(), PartialFusions::new());
        PartialFusionSearch { semantics, analyses, clone, originals, loops, found }
    }

    fn find_original(&self, copy: Value) -> Option<Value> {
        let index: usize =
            copy.name().strip_prefix("original.")?.split_once('_')?.0.parse().ok()?;
        Some(self.originals[index])
    }

    /// Records the ordered reductions, and removes the expected outcome from their products. This
    /// must directly follow the loop vectoriser.
    pub fn inspect_vector_loops(&mut self) -> Result<()> {
        let (analyses, blocks) = (self.analyses, self.clone.blocks());
        let headers =
            blocks.iter().copied().filter(|&b| analyses.loop_headers(b).next() == Some(b));
        let headers = headers
            .into_group_map_by(|&h| analyses.loop_property(h, &LOOP_LABEL.to_string_lossy()));
        for label in 0..self.loops.len() {
            let (vector_loops, scalar_loops): (Vec<Block>, Vec<_>) = headers
                .get(&Some(label as i64))
                .into_iter()
                .flatten()
                .partition(|&&h| is_vector_loop(h));
            let iterations =
                describe_vector_loops(analyses, &vector_loops, scalar_loops.first(), |copy| {
                    self.find_original(copy)
                });
            // At link time, inlining can change the vectorisation factor.
            let is_dead = matches!(iterations, Some(VectorIterations::NoneUnlessUnit { .. }));
            let iterations = iterations.filter(|_| is_dead || self.semantics.pipeline.is_final);
            self.loops[label].vector_iterations = iterations;

            let body = blocks
                .iter()
                .filter(|&&b| analyses.loop_headers(b).any(|h| vector_loops.contains(&h)));
            let body = body.flat_map(|block| block.instructions()).collect_vec();
            body.iter().filter(|&&value| is_sum(value)).for_each(|sum| sum.set_name(""));
            let is_reduced = |value: &Value| {
                value.users().iter().any(|user| user.intrinsic_name() == Some("vector.reduce.fadd"))
            };
            let products = body.into_iter().filter(|value| is_product(*value) && is_reduced(value));
            let products = products.collect_vec();
            let multiply_adds = self.loops[label].multiply_adds.iter().copied();
            for update in
                multiply_adds.filter(|&value| is_reduction(value) && !vector_loops.is_empty())
            {
                let vector_iterations = iterations
                    .filter(|_| !products.is_empty())
                    .ok_or_else(|| RejectReason::UnfusedReduction.caused_by(update))?;
                self.found.insert(
                    update,
                    PartialFusion { vector_iterations, fuses_vector_iterations: false },
                );
                products
                    .iter()
                    .for_each(|value| value.replace_fast_math_flags(ANY_OUTCOME, ANY_OUTCOME));
            }
        }
        Ok(())
    }

    /// Records each sum that is unfused in all of its scalar copies, and changes the outcome that
    /// is expected of those copies. This must follow the last pass.
    pub fn inspect_scalar_loops(&mut self) {
        let sums = list_values(self.clone).filter(|&value| is_sum(value) && !value.is_vector());
        let copies =
            sums.filter_map(|copy| Some((self.find_original(copy)?, copy))).into_group_map();
        for LabelledLoop { multiply_adds, vector_iterations } in &self.loops {
            for sum in
                multiply_adds.iter().filter(|&&sum| is_sum(sum) && self.semantics.pipeline.is_final)
            {
                if let (Some(copies), &Some(vector_iterations)) =
                    (copies.get(sum), vector_iterations)
                    && copies
                        .iter()
                        .all(|&copy| self.semantics.classify_sum(copy) == Outcome::Unfused)
                    && !self.found.contains_key(sum)
                {
                    self.found.insert(
                        *sum,
                        PartialFusion { vector_iterations, fuses_vector_iterations: true },
                    );
                    copies.iter().copied().for_each(expect_unfused);
                }
            }
        }
    }
}

/// The tag of `sum` decides, so its products may have any outcome.
fn expect_unfused(sum: Value) {
    sum.replace_fast_math_flags(ANY_OUTCOME, MAY_BE_UNFUSED);
    for operand in sum.operands() {
        let source =
            if operand.has_opcode(Opcode::ExtractElement) { operand.operand(0) } else { operand };
        if is_product(source) {
            source.replace_fast_math_flags(ANY_OUTCOME, ANY_OUTCOME);
        }
    }
}
