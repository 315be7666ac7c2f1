//! Replays the rewrites from the lifted SCoP, and checks each against its witness.
//!
//! One checker serves all rewrites. It requires that:
//!
//! 1. each old instance corresponds to exactly one new instance, copies aside (`instances`);
//! 2. corresponding instances compute the same expression of their reads (`expressions`);
//! 3. corresponding reads receive the same value, and each live-out element gets the same one.
//!
//! The third follows from the order of conflicts (`order`) for an array whose accesses are
//! unchanged. For any other it is checked by exact value-based dataflow analysis (`dataflow`).

mod block;
mod dataflow;
mod expressions;
mod instances;
mod last_writes;
mod order;
mod reduction;
mod reindexing;

use super::violation::{Subject, Violation};
use crate::error::{Error, Result};
use crate::rewrite::{Rewrite, RewrittenScop};
use crate::scop::{Scop, Stmt, Storage};
use block::Block;
use itertools::{EitherOrBoth, Itertools};

pub fn check_rewrites(model: &RewrittenScop) -> Result<()> {
    let (lifted, scop) = (&*model.lifted, model.scop());
    if model.rewrites.is_empty() {
        return check_same_scop(lifted, scop);
    }
    let mut replayed = lifted.try_clone()?;
    let new_arrays = scop.arrays.iter().skip(lifted.arrays.len());
    replayed.arrays.extend(new_arrays.take_while(|a| a.storage == Storage::Temporary).cloned());
    replayed.params.extend(scop.params.iter().skip(lifted.params.len()).cloned());
    for rewrite in &model.rewrites {
        check_rewrite(&replayed, rewrite).map_err(|error| match error {
            Error::Bug(text) => Error::Bug(format!("after the rewrite {}, {text}", rewrite.kind)),
            other => other,
        })?;
        rewrite.apply_to(&mut replayed)?;
    }
    check_same_scop(&replayed, scop)
}

/// Checks that applying `rewrite` to `scop` preserves its behaviour.
fn check_rewrite(scop: &Scop, rewrite: &Rewrite) -> Result<()> {
    let block = Block::new(scop, rewrite)?;
    instances::check_bijection(&block)?;
    let accesses = expressions::match_statements(&block)?;
    let remapped = dataflow::find_remapped_arrays(&block, &accesses);
    order::check_conflict_order(&block, &remapped)?;
    dataflow::check_dataflow(&block, &accesses, &remapped)
}

/// Checks that nothing but the recorded rewrites has changed `actual`.
fn check_same_scop(expected: &Scop, actual: &Scop) -> Result<()> {
    let violation = Violation::UnrecordedChange;
    let has_same_declarations = expected.params == actual.params
        && expected.context.plain_is_equal(&actual.context)?
        && (expected.arrays.iter().map(|array| (array.element_size, &array.storage)))
            .eq(actual.arrays.iter().map(|array| (array.element_size, &array.storage)));
    for pair in expected.stmts.iter().zip_longest(&actual.stmts) {
        let subject = Subject::from_stmt(actual, pair.into_right());
        let EitherOrBoth::Both(a, b) = pair else { return subject.reject(violation) };
        let is_same = has_same_body(a, b) && (&a.name, &a.loops) == (&b.name, &b.loops);
        subject.require(has_same_declarations && is_same, violation)?;
        subject.require_equal(&a.domain, &b.domain, violation)?;
    }
    Ok(())
}

fn has_same_body(a: &Stmt, b: &Stmt) -> bool {
    (&a.write, &a.value, &a.predicate, a.elide_silent_store)
        == (&b.write, &b.value, &b.predicate, b.elide_silent_store)
}
