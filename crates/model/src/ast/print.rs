//! Formats the AST as C-like text for `print<tessera-ast>`.

use super::annotate::Annotations;
use super::{For, MicroKernel, Node, Range};
use crate::schedule::CarriedDependences;
use crate::scop::{LoopId, Scop};
use itertools::Itertools;

pub fn format_ast(scop: &Scop, node: &Node) -> String {
    format_node(scop, node, false).join("\n")
}

fn indent_lines(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

fn format_block(head: String, body: Vec<String>) -> Vec<String> {
    [format!("{head} {{")].into_iter().chain(indent_lines(body)).chain(["}".into()]).collect()
}

fn format_loop_header(Range { iterator, low, high, step }: &Range) -> String {
    format!("for (c{iterator} = {low}; c{iterator} <= {high}; c{iterator} += {step})")
}

/// Returns an OpenMP `reduction` clause for each reduction whose partial results `for_node` writes.
fn format_reduction_clauses(scop: &Scop, for_node: &For) -> String {
    let clauses = for_node.body.stmts().into_iter().filter_map(|id| {
        let stmt = &scop.stmts[id];
        let total = &scop.arrays[*scop.reduction_targets.get(&stmt.write.array)?].name;
        Some(format!(" reduction({}: {total})", stmt.reduction_op()?))
    });
    clauses.unique().join("")
}

fn format_origin(scop: &Scop, for_node: &For) -> Option<String> {
    let name = |&loop_id: &LoopId| match scop.source_loop(loop_id).line {
        Some(line) => format!("line {line}"),
        None => format!("loop {loop_id}"),
    };
    let Annotations { source_loops: sources, hints } = &for_node.annotations;
    let hints = hints.0.iter().map(|(name, value)| format!("; {name} = {value}"));
    (!sources.is_empty())
        .then(|| format!("// from {}{}", sources.iter().map(name).join(", "), hints.format("")))
}

fn format_pragmas(scop: &Scop, for_node: &For, is_in_parallel: bool) -> Vec<String> {
    let is_innermost = for_node.is_innermost();
    let is_parallel = for_node.carried == CarriedDependences::Nothing;
    let mut pragmas = Vec::from_iter(format_origin(scop, for_node));
    if for_node.thread_level.is_some() {
        pragmas
            .push(format!("#pragma omp parallel for{}", format_reduction_clauses(scop, for_node)));
    } else if is_parallel && !is_in_parallel && !is_innermost {
        pragmas.push("#pragma known-parallel".into());
    }
    if is_parallel && is_innermost {
        pragmas.push("#pragma simd".into());
    }
    if let CarriedDependences::Distance(distance) = for_node.carried {
        pragmas.push(format!("#pragma minimal dependence distance: {distance}"));
    }
    pragmas
}

fn format_node(scop: &Scop, node: &Node, is_in_parallel: bool) -> Vec<String> {
    match node {
        Node::Block(children) => {
            children.iter().flat_map(|child| format_node(scop, child, is_in_parallel)).collect()
        }
        Node::For(for_node) => {
            let body = format_node(
                scop,
                &for_node.body,
                is_in_parallel || for_node.thread_level.is_some(),
            );
            [
                format_pragmas(scop, for_node, is_in_parallel),
                format_block(format_loop_header(&for_node.range), body),
            ]
            .concat()
        }
        Node::If(condition, arms) => {
            let [then, otherwise] =
                arms.each_ref().map(|arm| format_node(scop, arm, is_in_parallel));
            let otherwise = if otherwise.is_empty() {
                otherwise
            } else {
                format_block("else".into(), otherwise)
            };
            [format_block(format!("if ({condition})"), then), otherwise].concat()
        }
        Node::Stmt(stmt, iterators) => {
            vec![format!("{}({});", scop.stmts[*stmt].name, iterators.iter().join(", "))]
        }
        Node::MicroKernel(kernel) => format_micro_kernel(scop, kernel),
    }
}

fn format_micro_kernel(scop: &Scop, kernel: &MicroKernel) -> Vec<String> {
    let body = kernel.body.iter().map(|assignment| {
        let (write, value) =
            (scop.format_access(&assignment.write), scop.format_expr(&assignment.value));
        let condition = assignment
            .predicate
            .iter()
            .map(|condition| format!("if ({}) ", scop.format_expr(condition)))
            .join("");
        format!("{}: {condition}{write} = {value};", scop.stmts[assignment.stmt].name)
    });
    let mut body = body.collect_vec();
    if !kernel.domain.is_instance.is_true() {
        body = format_block(format!("if ({})", kernel.domain.is_instance), body);
    }
    for (extent, pragma) in [(kernel.lanes, "#pragma simd"), (kernel.rows, "#pragma unroll")] {
        if extent.count > 1 {
            body =
                [vec![pragma.into()], format_block(format_loop_header(&extent.to_range()), body)]
                    .concat();
        }
    }
    if !(kernel.steps.low.equals_constant(0) && kernel.steps.high.equals_constant(0)) {
        body = format_block(format_loop_header(&kernel.steps), body);
    }
    [vec![format!("// register tile {}x{}", kernel.rows.count, kernel.lanes.count)], body].concat()
}
