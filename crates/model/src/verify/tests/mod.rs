//! Each test plants one fault in a valid rewrite, plan or AST, and checks the rejection.

mod rewrites;
mod schedule;

use super::violation::Violation;
use crate::error::{Error, Result};

/// Returns the message of `outcome`, which must report `expected` with a counterexample.
#[track_caller]
fn assert_violation(outcome: Result<()>, expected: Violation) -> String {
    let Err(Error::Bug(message)) = outcome else {
        panic!("expected {expected:?}, but got {outcome:?}");
    };
    assert!(message.contains(&format!("found that {expected} (statement ")), "{message}");
    assert!(message.contains("] with p0 = ") || message.contains("[0"), "{message}");
    message
}
