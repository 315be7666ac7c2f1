//! The target triple, parsed into what the plugin distinguishes.

use crate::llvm::Module;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Architecture {
    X86,
    AArch64,
    RiscV,
    PowerPc,
    SystemZ,
    LoongArch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    Android,
    FreeBsd,
    Apple,
    Windows,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Platform {
    pub architecture: Architecture,
    pub system: System,
    /// flang compiles the module. It has no assembly parser, and so accepts no inline assembly.
    pub is_flang: bool,
}

const ARCHITECTURES: &[(&str, Architecture)] = &[
    ("x86_64", Architecture::X86),
    ("amd64", Architecture::X86),
    ("aarch64", Architecture::AArch64),
    ("arm64", Architecture::AArch64),
    ("riscv64", Architecture::RiscV),
    ("powerpc64", Architecture::PowerPc),
    ("s390x", Architecture::SystemZ),
    ("loongarch64", Architecture::LoongArch),
];

/// Android precedes Linux, because its triples name both.
const SYSTEMS: &[(&str, System)] = &[
    ("android", System::Android),
    ("linux", System::Linux),
    ("freebsd", System::FreeBsd),
    ("apple", System::Apple),
    ("windows", System::Windows),
];

impl Platform {
    /// The platform that is assumed for IR without a triple, and that the printers assume for an
    /// unsupported one.
    pub const DEFAULT: Platform =
        Platform { architecture: Architecture::X86, system: System::Linux, is_flang: false };

    /// Returns `None` if the triple of `module` is not supported.
    pub fn from_module(module: Module) -> Option<Platform> {
        fn find_component<T: Copy>(triple: &str, table: &[(&str, T)]) -> Option<T> {
            let is_named = |name| triple.split('-').any(|component| component.starts_with(name));
            table.iter().find(|entry| is_named(entry.0)).map(|entry| entry.1)
        }
        let triple = module.triple();
        let is_flang = module.is_produced_by("flang");
        if triple.is_empty() {
            return Some(Platform { is_flang, ..Platform::DEFAULT });
        }
        let architecture = find_component(&triple, ARCHITECTURES)?;
        Some(Platform { architecture, system: find_component(&triple, SYSTEMS)?, is_flang })
    }

    pub fn has_linux_kernel(self) -> bool {
        matches!(self.system, System::Linux | System::Android)
    }

    /// Whether LLVM can pass the caller's floating-point mode to another thread.
    pub fn supports_threads(self) -> bool {
        !matches!(self.architecture, Architecture::SystemZ | Architecture::LoongArch)
    }

    /// The C library function that returns the address of `errno`.
    pub fn errno_function(self) -> &'static str {
        match self.system {
            System::Linux => "__errno_location",
            System::Android => "__errno",
            System::FreeBsd | System::Apple => "__error",
            System::Windows => "_errno",
        }
    }
}
