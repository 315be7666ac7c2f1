//! Links this crate's tests with the wrappers of `src/isl/budget.rs`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,--wrap=isl_mat_alloc,--wrap=isl_seq_normalize");
}
