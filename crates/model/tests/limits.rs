//! The manual's section "Limits" must state the values in `limits.rs`, and all of them.

use itertools::Itertools;
use tessera_model::limits::*;

const MANUAL: &str = include_str!("../../../docs/coverage.md");

fn read_limits_section() -> &'static str {
    let (_, rest) = MANUAL.split_once("\n## Limits\n").expect("the manual has a section Limits");
    rest.split_once("\n## ").map_or(rest, |(section, _)| section)
}

/// Returns the rows of each table in the section, without its header.
fn read_tables() -> Vec<Vec<&'static str>> {
    let tables = read_limits_section().split("\n\n").filter(|paragraph| paragraph.starts_with('|'));
    tables.map(|table| table.lines().skip(2).collect()).collect()
}

fn format_row(subject: &str, value: impl std::fmt::Display) -> String {
    format!("| {}{} | {value} |", subject[..1].to_uppercase(), &subject[1..])
}

fn format_limit(limit: Limit, suffix: &str) -> String {
    format_row(limit.subject, format!("{}{suffix}", limit.maximum))
}

fn format_power(value: i128) -> String {
    assert_eq!(value.count_ones(), 1, "{value} is not a power of two");
    format!("2^{}", value.ilog2())
}

#[test]
fn manual_lists_the_limits_that_reject_a_region() {
    let expected = [
        format_row("targets", format!("{POINTER_BITS}-bit pointers")),
        format_limit(LOOP_DEPTH, ""),
        format_limit(INSTRUCTIONS, ""),
        format_limit(STATEMENTS, ""),
        format_limit(DEMOTED_SCALARS, ""),
        format_limit(MEMORY_ACCESSES, ""),
        format_limit(PARAMETERS, ""),
        format_limit(ALIAS_CHECKS, ""),
        format_limit(ARRAY_OFFSETS, " in each dimension, unless all are multiples of one value"),
        format_limit(SUBSCRIPT_DIVISIONS, " in each reference"),
        format_limit(PATH_BRANCHES, ""),
        format_limit(DOMAIN_PIECES, ""),
        format_limit(AFFINE_CONDITIONS, " in each piece, beyond the two bounds of each loop"),
        format_limit(EXPRESSION_NODES, ""),
        format_row("size of constants", format!("2^{MAX_CONSTANT_BITS}")),
        format_row("size of generated loop bounds", format_power(MAX_LOOP_BOUND)),
    ];
    assert_eq!(read_tables()[0], expected);
}

#[test]
fn manual_lists_the_limits_on_analyses_and_transformations() {
    let index_limits = format!(
        "{MAX_INDEX_ATOMS} atoms, {MAX_INDEX_DEPTH} operations deep, with factors and divisors up to {}",
        format_power(MAX_INDEX_FACTOR)
    );
    let fused_limits = format!("{MAX_FUSED_STMTS} before it and {MAX_FUSED_STMTS} after");
    let expected = [
        format_row("adjacent nests in a region", MAX_NESTS_PER_REGION),
        format_row(
            "dominators of its first loop at which a region may start",
            MAX_ENTRY_CANDIDATES,
        ),
        format_row("an index expression", index_limits),
        format_row(r"nesting of `&&` and `\|\|` in an affine condition", MAX_CONDITION_DEPTH),
        format_row("array elements tried as the location of one scalar", MAX_DEMOTION_CANDIDATES),
        format_row("swapped buffers", MAX_SWAPPED_BUFFERS),
        format_row("statements in a loop whose borders are split", MAX_SPLIT_STMTS),
        format_row("products in a region", MAX_CONTRACTIONS),
        format_row("operands on each side of a product", MAX_CONTRACTION_OPERANDS),
        format_row("statements that run tile by tile with a product", fused_limits),
        format_row("parts into which a solver is split", MAX_SOLVER_SUBSETS),
        format_row("axes tried in aligning the statements of a nest", MAX_ALIGNMENT_ATTEMPTS),
        format_row("dimensions of a stencil's grid", MAX_STENCIL_DIMS),
        format_row("reach of a stencil in one time step", format!("{MAX_STENCIL_DISTANCE} points")),
        format_row("lag between the rows of a wavefront", format!("{MAX_WAVEFRONT_LAG} points")),
    ];
    assert_eq!(read_tables()[1..], [expected]);
}

#[test]
fn manual_states_the_budget() {
    let text = read_limits_section().replace(',', "").split_whitespace().join(" ");
    for expected in [
        format!("a budget of {DEFAULT_BUDGET} isl operations"),
        format!("costs {OPERATIONS_PER_INSTRUCTION} of them"),
        format!("{SANITIZER_COST_FACTOR} times that under a sanitizer"),
        format!("counts as {INSTRUCTIONS_PER_EMULATED_LANE} instructions for each lane"),
    ] {
        assert!(text.contains(&expected), "the manual does not say \"{expected}\"");
    }
}

#[test]
fn every_limit_is_compared_with_the_manual() {
    let declarations = include_str!("../src/limits.rs").split("\npub const ").skip(1);
    let names = declarations.filter_map(|text| Some(text.split_once(':')?.0)).collect_vec();
    let words = include_str!("limits.rs").split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = words.collect_vec();
    assert!(!names.is_empty());
    assert_eq!(names.iter().find(|name| !words.contains(name)), None);
}
