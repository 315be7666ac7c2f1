//! The polyhedral model and every phase that works on it alone. This crate does not depend on LLVM.
//!
//! The modules are listed in layer order: each imports only those above it. `tests/layers.rs`
//! enforces that.

pub mod limits;

pub mod error;

pub mod index;

#[allow(unsafe_code)]
pub mod isl;

pub mod scop;

pub mod target;

pub mod schedule;

pub mod rewrite;

pub mod canonicalise;

pub mod transforms;

pub mod ast;

pub mod verify;

#[cfg(test)]
mod test_support;
