//! Structured control flow, for every stage that has an [`IrGenerator`].

use super::IrGenerator;
use crate::llvm::Value;
use tessera_model::ast::Range;
use tessera_model::scop::IntPredicate;

/// The loop properties that disable LLVM's vectoriser and unroller.
pub const NO_TRANSFORMS: &[(&str, i64)] =
    &[("llvm.loop.isvectorized", 1), ("llvm.loop.unroll.disable", 1)];

/// Each method passes the stage itself to the closures that emit the nested code.
pub trait ControlFlow<'a>: Sized {
    fn ir(&mut self) -> &mut IrGenerator<'a>;

    /// Emits `if (condition) then else otherwise`, and returns a phi for each value of the arms.
    fn build_merged_if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let b = &self.ir().builder;
        let [then_block, else_block, join] = ["then", "else", "join"].map(|name| b.new_block(name));
        b.build_cond_br(condition, then_block, else_block);
        b.position_at_end(then_block);
        let then_values = then(self);
        let b = &self.ir().builder;
        let then_end = b.block();
        b.build_br(join);
        b.position_at_end(else_block);
        let else_values = otherwise(self);
        let b = &self.ir().builder;
        let else_end = b.block();
        b.build_br(join);
        b.position_at_end(join);
        let phis = then_values.into_iter().zip(else_values).map(|(then_value, else_value)| {
            let phi = b.build_phi(then_value.llvm_type());
            phi.add_incoming(then_value, then_end);
            phi.add_incoming(else_value, else_end);
            phi
        });
        phis.collect()
    }

    fn build_if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let then = |e: &mut Self| {
            then(e);
            Vec::new()
        };
        self.build_merged_if_else(condition, then, |e| {
            otherwise(e);
            Vec::new()
        });
    }

    fn build_if(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.build_if_else(condition, then, |_| ());
    }

    /// Emits a loop of at least one iteration, in which the iterator of `range` goes from `low` to
    /// `high`. `body` receives the loop-carried values, which start as `initial`, and returns those
    /// of the next iteration. Returns those of the last.
    fn build_loop(
        &mut self,
        range: &Range,
        (low, high): (Value, Value),
        initial: Vec<Value>,
        properties: &[(&str, i64)],
        body: impl FnOnce(&mut Self, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let ir = self.ir();
        let (preheader, header) = (ir.builder.block(), ir.builder.new_block("loop"));
        ir.builder.build_br(header);
        ir.builder.position_at_end(header);
        let first: Vec<_> = [low].into_iter().chain(initial).collect();
        let phis: Vec<_> =
            first.iter().map(|value| ir.builder.build_phi(value.llvm_type())).collect();
        let least = ir.compute_interval(&range.low).0;
        ir.iterators.insert(
            range.iterator,
            (phis[0], (least, ir.compute_interval(&range.high).1.max(least))),
        );
        let results = body(self, phis[1..].to_vec());

        let ir = self.ir();
        let next = ir.builder.build_increment(phis[0], ir.builder.const_int(64, range.step));
        for ((phi, first), carried) in phis.iter().zip(first).zip([next].iter().chain(&results)) {
            phi.add_incoming(first, preheader);
            phi.add_incoming(*carried, ir.builder.block());
        }
        let exit = ir.builder.new_block("done");
        let latch = ir.builder.build_cond_br(
            ir.builder.build_int_compare(IntPredicate::Sle, next, high),
            header,
            exit,
        );
        let parallel_accesses = ir.enclosing_loop.parallel_accesses.take().unwrap_or_default();
        ir.builder.describe_loop(latch, properties, &parallel_accesses);
        ir.builder.position_at_end(exit);
        results
    }
}

impl<'a> ControlFlow<'a> for IrGenerator<'a> {
    fn ir(&mut self) -> &mut IrGenerator<'a> {
        self
    }
}
