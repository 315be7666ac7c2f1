//! The symbols through which the host compiler and the shim call the plugin.

use crate::llvm::{AnalysisManager, Module, PluginInfo, Text};

#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    PluginInfo::for_host()
}

#[unsafe(no_mangle)]
extern "C" fn tessera_accepts(pass: Text) -> bool {
    super::accepts_pass_name(&String::from(pass))
}

#[unsafe(no_mangle)]
extern "C" fn tessera_is_active(speed: u32, size: u32) -> bool {
    super::is_active(speed, size)
}

#[unsafe(no_mangle)]
extern "C" fn tessera_run(
    pass: Text,
    options: Text,
    module: Module,
    analyses: AnalysisManager,
) -> bool {
    super::run(&String::from(pass), &String::from(options), module, analyses)
}
