//! Emits the AST in sequential order.

use super::ir::{ControlFlow, IrGenerator, LoopContext, NO_TRANSFORMS};
use super::kernel::KernelGenerator;
use crate::llvm::Value;
use itertools::Itertools;
use tessera_model::ast::{Assignment, For, Node};
use tessera_model::schedule::CarriedDependences;
use tessera_model::scop::{IntPredicate, Scop};

pub fn emit_node(ir: &mut IrGenerator, node: &Node) {
    match node {
        Node::Block(children) => children.iter().for_each(|child| emit_node(ir, child)),
        Node::For(for_loop) => {
            let bounds = (ir.emit_index(&for_loop.range.low), ir.emit_index(&for_loop.range.high));
            emit_for(ir, for_loop, bounds, emit_node);
        }
        Node::If(condition, arms) => {
            let holds = ir.emit_condition(condition);
            ir.build_if_else(holds, |e| emit_node(e, &arms[0]), |e| emit_node(e, &arms[1]));
        }
        Node::Stmt(stmt, iterators) => ir.emit_assignment(
            &Assignment::from_stmt(ir.input.scheduled, *stmt)
                .map_index_exprs(&|index| index.substitute_all(iterators)),
        ),
        Node::MicroKernel(kernel) => KernelGenerator { ir, kernel }.emit_kernel(),
    }
}

/// Emits the iterations of `for_loop` from `low` to `high`, of which there may be none.
pub fn emit_for<'a, Stage: ControlFlow<'a>>(
    stage: &mut Stage,
    for_loop: &For,
    (low, high): (Value, Value),
    emit_body: impl FnOnce(&mut Stage, &Node),
) {
    let (ir, For { range, carried, annotations, body, .. }) = (stage.ir(), for_loop);
    // TSan does not instrument all of the accesses that LLVM's vectoriser makes.
    let is_finished =
        body.any_node(&|node| matches!(node, Node::MicroKernel(_))) || ir.input.is_thread_sanitized;
    let hints = annotations.hints.list_warning_free();
    let properties = if is_finished { NO_TRANSFORMS } else { &hints };
    let is_innermost = for_loop.is_innermost();
    let may_reorder = is_innermost && annotations.hints.permits_reordering();
    let is_parallel = is_innermost
        && *carried == CarriedDependences::Nothing
        && !has_ordered_statements(&ir.input.scheduled.scop, body);
    let context = LoopContext {
        innermost: Some((range.iterator, range.step)),
        parallel_accesses: is_parallel.then(Vec::new),
        may_be_vectorised: is_innermost
            && (*carried != CarriedDependences::Distance(1) || may_reorder),
        may_reorder,
    };
    let outer = std::mem::replace(&mut ir.enclosing_loop, context);
    let is_entered = ir.builder.build_int_compare(IntPredicate::Sle, low, high);
    stage.build_if(is_entered, |e| {
        e.build_loop(range, (low, high), Vec::new(), properties, |e, carried_values| {
            emit_body(e, body);
            carried_values
        });
    });
    stage.ir().enclosing_loop = outer;
}

/// Whether a statement of `body` accesses an array that an earlier one writes. In a loop that is
/// marked as parallel, LLVM's vectoriser groups strided accesses without regard to that order.
fn has_ordered_statements(scop: &Scop, body: &Node) -> bool {
    let stmts = body.stmts().into_iter().map(|id| &scop.stmts[id]);
    stmts
        .array_combinations()
        .any(|[a, b]| b.accesses().any(|access| access.array == a.write.array))
}
