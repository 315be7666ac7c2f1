//! The support functions of generated code. They are written in LLVM IR and linked into the user's
//! module as internal functions, so that there is no library to link.

mod system_calls;

use super::attributes::inherit_attributes;
use crate::llvm::Function;
use crate::platform::{Platform, System};
use system_calls::{SystemCall, format_wrappers};

/// The name holds the version of the pool's layout, because objects from several releases may be
/// linked into one process.
const POOL: &str = "__tessera_scratch_pool_v1";
/// The maximum number of free blocks that the pool retains, and their maximum total size.
const SLOT_COUNT: u64 = 256;
const MAX_RETAINED_BYTES: u64 = 256 << 20;

pub struct ScratchPool {
    /// `ptr (i64 bytes)`. The result is aligned to a cache line, or null if there is no memory.
    pub acquire: Function,
    /// `void (ptr)`
    pub release: Function,
    /// The destructor, if this is the module's first use of the pool. It is not yet registered.
    pub drain: Option<Function>,
}

/// The library functions that the support functions call on `platform`.
pub fn list_runtime_imports(platform: Platform) -> &'static [&'static str] {
    match platform.system {
        System::Linux | System::Android if platform.is_flang => &["syscall"],
        System::Linux | System::Android => &[],
        System::FreeBsd | System::Apple => &["mmap", "munmap"],
        System::Windows => &["VirtualAlloc", "VirtualFree"],
    }
}

pub fn link_scratch_pool(parent: Function, platform: Platform) -> ScratchPool {
    let is_first_use = !parent.module().has_symbol(POOL);
    let pages = match platform.system {
        System::Linux | System::Android => {
            let calls = [SystemCall::Mmap, SystemCall::Munmap];
            format_wrappers(calls, platform) + include_str!("pages-linux.ll")
        }
        System::FreeBsd | System::Apple => include_str!("pages-bsd.ll").into(),
        System::Windows => include_str!("pages-windows.ll").into(),
    };
    let variable =
        format!("@{POOL} = linkonce_odr global {{ i64, [SLOT_COUNT x ptr] }} zeroinitializer");
    let variable = match platform.system {
        System::Apple => format!("{variable}\n"),
        _ => format!("${POOL} = comdat any\n{variable}, comdat\n"),
    };
    let source = [&variable, include_str!("scratch.ll"), &pages]
        .concat()
        .replace("SLOT_COUNT", &SLOT_COUNT.to_string())
        .replace("MAX_RETAINED_BYTES", &MAX_RETAINED_BYTES.to_string());
    let names = ["tessera.acquire_scratch", "tessera.release_scratch", "tessera.drain_scratch"];
    let [acquire, release, drain] = link_functions(parent, &source, names);
    // The C library calls the destructor, outside streaming mode and without a ZA state.
    drain.remove_string_attributes(|key| key.starts_with("aarch64_"));
    if !is_first_use {
        drain.erase_from_module();
    }
    ScratchPool { acquire, release, drain: is_first_use.then_some(drain) }
}

/// Returns a function `i1 ()` that is true if a signal handler may be running, or `None` if
/// `platform` has no such check.
pub fn link_signal_check(parent: Function, platform: Platform) -> Option<Function> {
    platform.has_linux_kernel().then(|| {
        let calls = [SystemCall::RtSigprocmask, SystemCall::RtSigaction];
        let source = format_wrappers(calls, platform) + include_str!("signals-linux.ll");
        link_functions(parent, &source, ["tessera.is_in_signal_handler"])[0]
    })
}

/// Links `source` into the module of `parent`, and returns its external functions `names`, which
/// become internal.
fn link_functions<const N: usize>(
    parent: Function,
    source: &str,
    names: [&str; N],
) -> [Function; N] {
    let module = parent.module();
    module.link_assembly(source);
    names.map(|name| {
        let function = module.find_function(name).expect("the source defines the function");
        inherit_attributes(function, parent);
        // On AArch64 the atomics would be calls to libgcc, which a program need not link.
        if let Some(features) = function.string_attribute("target-features") {
            function.add_string_attribute(
                "target-features",
                &features.replace("+outline-atomics", "-outline-atomics"),
            );
        }
        // TSan would treat the pool's atomics as synchronisation between the program's threads.
        function.add_attribute("disable_sanitizer_instrumentation");
        function
    })
}
