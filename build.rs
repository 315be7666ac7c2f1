//! Compiles the C++ shim against the headers of LLVM 22.

use std::{env, path::Path, process::Command};

fn main() {
    let prefix = env::var("LLVM_SYS_221_PREFIX").expect("`.cargo/config.toml` sets the prefix");
    println!("cargo::rerun-if-changed=src/llvm/shim.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flag("-isystem")
        .flag(Path::new(&prefix).join("include"))
        .flags(["-fno-rtti", "-fno-exceptions"])
        .define("NDEBUG", None)
        .debug(false)
        .file("src/llvm/shim.cpp")
        .compile("shim");
    // The host compiler provides LLVM's symbols. The plugin must load in any version to report a
    // mismatch, so function symbols are bound lazily and data symbols are imported weakly.
    let weakened = Command::new("objcopy")
        .args(["--wildcard", "--weaken-symbol=_Z*4llvm*", "libshim.a"])
        .current_dir(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .status();
    assert!(weakened.expect("binutils is installed").success());
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,lazy");
    // See crates/model/src/isl/budget.rs.
    println!("cargo::rustc-link-arg=-Wl,--wrap=isl_mat_alloc,--wrap=isl_seq_normalize");
}
