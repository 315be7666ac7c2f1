//! Finds which iterations of a loop the loop vectoriser has moved into vector loops. Its output is
//! recognised by the names that it gives to blocks and values.

use crate::llvm::{AnalysisManager, Block, Opcode, Value};
use itertools::Itertools;
use tessera_model::scop::IntPredicate;

/// The leading iterations of a loop that run in vectors. The scalar remainder runs the rest.
#[derive(Debug, Clone, Copy)]
pub enum VectorIterations {
    /// None, provided that `stride` is not 1: the vector loop runs only for a unit stride.
    NoneUnlessUnit { stride: Value },
    /// The first `count` iterations.
    Prefix { count: i128 },
    /// The largest multiple of `step`, if the loop has at least `min_trip_count` iterations.
    Multiple { step: i128, min_trip_count: i128 },
}

pub fn is_vector_loop(header: Block) -> bool {
    header.name().contains("vector.body")
}

/// `vector_loops` are the main vector loop and its vector epilogue, if there is one. Returns `None`
/// for scalable vectors, tail folding, and run-time checks whose outcome is not known.
pub fn describe_vector_loops(
    analyses: AnalysisManager,
    vector_loops: &[Block],
    scalar_loop: Option<&Block>,
    find_original: impl Fn(Value) -> Option<Value>,
) -> Option<VectorIterations> {
    let Some(function) = vector_loops.first().map(|header| header.function()) else {
        return Some(VectorIterations::Prefix { count: 0 });
    };
    let mut min_trip_count = Some(0);
    let mut has_known_checks = true;
    let preheader = scalar_loop.and_then(|&header| analyses.immediate_dominator(header));
    let bypasses = function.blocks().into_iter();
    for bypass in
        bypasses.filter(|block| preheader.is_some_and(|p| block.successors().contains(&p)))
    {
        let (name, Some(condition)) = (bypass.name(), bypass.condition()) else { continue };
        if name.starts_with("vector.scevcheck") {
            match find_unit_stride_check(condition).and_then(&find_original) {
                Some(stride) => return Some(VectorIterations::NoneUnlessUnit { stride }),
                None => has_known_checks = false,
            }
        } else if name.starts_with("vector.memcheck") {
            has_known_checks &= has_distinct_bases(analyses, *scalar_loop?);
        } else if !name.contains("middle.block")
            && !name.starts_with("vec.epilog.iter.check")
            && condition.as_int() != Some(0)
        {
            let is_less = condition.int_predicate() == Some(IntPredicate::Ult);
            min_trip_count = is_less.then(|| evaluate_maximum(condition.operand(1))).flatten();
        }
    }
    let min_trip_count = min_trip_count.filter(|_| has_known_checks)?;
    let (mut steps, mut counts) = (Vec::new(), Vec::new());
    for &header in vector_loops {
        let index = header.phis().next()?;
        let next = index.incoming_values().into_iter().map(|pair| pair.0);
        let next = next.filter(|next| next.name().starts_with("index.next")).exactly_one().ok()?;
        let exit_test = next.users().into_iter().find(|user| user.int_predicate().is_some())?;
        let is_masked =
            |v: Value| v.intrinsic_name().is_some_and(|name| name.contains("active.lane"));
        let is_tail_folded = header.instructions().any(is_masked)
            || header.phis().any(|phi| phi.name().starts_with("vec.ind"))
                && scalar_loop.is_none()
                && header.instructions().any(|v| v.int_predicate() == Some(IntPredicate::Ule));
        let count = exit_test.operand(1);
        let is_rounded_down = count.has_opcode(Opcode::Sub)
            && count.operand(1).has_opcode(Opcode::URem)
            && !count.operand(0).name().starts_with("n.rnd.up");
        (!is_tail_folded && (is_rounded_down || count.as_int().is_some())).then_some(())?;
        steps.push(next.operand(1).as_int()?);
        counts.push(count.as_int());
    }
    let step = *steps.iter().min()?;
    match counts.into_iter().collect::<Option<Vec<_>>>() {
        Some(counts) => Some(VectorIterations::Prefix { count: counts.into_iter().max()? }),
        None => steps
            .iter()
            .all(|other| other % step == 0)
            .then_some(VectorIterations::Multiple { step, min_trip_count }),
    }
}

/// The value of a constant, or of a maximum of constants.
fn evaluate_maximum(value: Value) -> Option<i128> {
    if value.intrinsic_name() != Some("umax") {
        return value.as_int();
    }
    Some(evaluate_maximum(value.operand(0))?.max(evaluate_maximum(value.operand(1))?))
}

/// A value `stride` such that `stride != 1` implies `condition`.
fn find_unit_stride_check(condition: Value) -> Option<Value> {
    if condition.has_opcode(Opcode::Or) {
        return condition.operands().into_iter().find_map(find_unit_stride_check);
    }
    let is_unequal = condition.int_predicate() == Some(IntPredicate::Ne);
    (is_unequal && condition.operand(1).as_int() == Some(1)).then(|| condition.operand(0))
}

/// Whether each access in the loop at `header` has the address or not the base pointer of each
/// store. The vectoriser's alias checks then pass whenever the region's own checks do.
fn has_distinct_bases(analyses: AnalysisManager, header: Block) -> bool {
    let function = header.function();
    let body =
        function.blocks().into_iter().filter(|&b| analyses.loop_headers(b).contains(&header));
    let accesses = body.flat_map(Block::instructions).filter_map(|value| match value.opcode()? {
        Opcode::Load => Some((value.operand(0), false)),
        Opcode::Store => Some((value.operand(1), true)),
        _ => None,
    });
    accesses.collect_vec().into_iter().array_combinations().all(|[(a, is_write), (b, other)]| {
        !is_write && !other || a == b || analyses.has_distinct_bases(function, a, b)
    })
}
