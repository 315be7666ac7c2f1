//! Tessera, a bit-exact polyhedral loop optimiser. `docs/architecture.md` is the code map.
//!
//! The modules are listed in layer order: each imports only those above it.

#[allow(unsafe_code)]
mod llvm;

mod platform;

mod fp;

mod frontend;

mod codegen;

mod plugin;
