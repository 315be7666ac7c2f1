//! The plugin interface of LLVM 22, and the check that the host compiler has that version.

use super::shim;
use std::ffi::{c_char, c_void};

const LLVM_MAJOR: u32 = 22;

#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut c_void),
    before_codegen: *const c_void,
}

type GetVersion = extern "C" fn(&mut u32, &mut u32, &mut u32);

unsafe extern "C" {
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<GetVersion>;
}

/// Returns the major version of the host compiler's LLVM, or `None` before LLVM 16, which added
/// `LLVMGetVersion`.
fn host_major() -> Option<u32> {
    let get_version = unsafe { dlsym(std::ptr::null_mut(), c"LLVMGetVersion".as_ptr()) }?;
    let mut major = 0;
    get_version(&mut major, &mut 0, &mut 0);
    Some(major)
}

impl PluginInfo {
    /// Exits the process with an error message unless the host compiler uses LLVM 22.
    pub fn for_host() -> PluginInfo {
        let major = host_major();
        if major != Some(LLVM_MAJOR) {
            let host = major.map_or("15 or older".into(), |major| major.to_string());
            eprintln!("error: Tessera is built for LLVM {LLVM_MAJOR}, but this is LLVM {host}");
            std::process::exit(1);
        }
        unsafe { shim::tessera_create_option() };
        PluginInfo {
            api_version: 2,
            name: c"tessera".as_ptr(),
            version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
            register: shim::tessera_register,
            before_codegen: std::ptr::null(),
        }
    }
}
