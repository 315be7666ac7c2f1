//! Linux system calls, as inline assembly where the compiler accepts it.

use crate::platform::{Architecture, Platform};
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
pub enum SystemCall {
    Mmap,
    Munmap,
    RtSigprocmask,
    RtSigaction,
}

const NAMES: [&str; 4] = ["mmap", "munmap", "rt_sigprocmask", "rt_sigaction"];

/// The kernel's calling convention. Register names are those of LLVM's constraints.
struct Convention {
    /// The number of each [`SystemCall`].
    numbers: [u32; 4],
    /// Leaves the result, or a negated error number, in `result`.
    instructions: &'static str,
    result: &'static str,
    /// The registers of the number and of the six arguments.
    inputs: [&'static str; 7],
    /// The kernel overwrites the input registers.
    clobbers_inputs: bool,
    clobbers: &'static [&'static str],
}

fn get_convention(architecture: Architecture) -> Convention {
    let generic = |instructions, inputs: [&'static str; 7], clobbers| Convention {
        numbers: [222, 215, 135, 134],
        instructions,
        result: inputs[1],
        inputs,
        clobbers_inputs: false,
        clobbers,
    };
    match architecture {
        Architecture::X86 => Convention {
            numbers: [9, 11, 14, 13],
            result: "rax",
            ..generic(
                "syscall",
                ["rax", "rdi", "rsi", "rdx", "r10", "r8", "r9"],
                &["rcx", "r11", "flags"],
            )
        },
        Architecture::AArch64 => generic("svc #0", ["x8", "x0", "x1", "x2", "x3", "x4", "x5"], &[]),
        Architecture::RiscV => {
            generic("ecall", ["x17", "x10", "x11", "x12", "x13", "x14", "x15"], &[])
        }
        Architecture::LoongArch => generic(
            "syscall 0",
            ["$r11", "$r4", "$r5", "$r6", "$r7", "$r8", "$r9"],
            &["$r12", "$r13", "$r14", "$r15", "$r16", "$r17", "$r18", "$r19", "$r20"],
        ),
        Architecture::PowerPc => Convention {
            numbers: [90, 91, 174, 173],
            clobbers_inputs: true,
            ..generic(
                r"sc\0Abns+ 1f\0Aneg 3, 3\0A1:",
                ["r0", "r3", "r4", "r5", "r6", "r7", "r8"],
                &["r9", "r10", "r11", "r12", "cr0", "ctr", "xer"],
            )
        },
        Architecture::SystemZ => Convention {
            numbers: [90, 91, 175, 174],
            ..generic("svc 0", ["r1", "r2", "r3", "r4", "r5", "r6", "r7"], &[])
        },
    }
}

/// Returns the IR of a function `i64 @tessera.call_NAME(i64, i64, i64, i64, i64, i64)` for each
/// call.
pub fn format_wrappers(calls: [SystemCall; 2], platform: Platform) -> String {
    let declaration =
        if platform.is_flang { "declare i64 @syscall(i64, ...) nounwind\n" } else { "" };
    calls.map(|call| format_wrapper(call, platform)).concat() + declaration
}

fn format_wrapper(call: SystemCall, platform: Platform) -> String {
    let convention = get_convention(platform.architecture);
    let parameters = (0..6).map(|index| format!("i64 %a{index}")).join(", ");
    let mut arguments = format!("i64 {}, {parameters}", convention.numbers[call as usize]);
    let mut body = String::new();
    if platform.architecture == Architecture::SystemZ && call == SystemCall::Mmap {
        // This kernel takes the address of the six arguments.
        body += "%block = alloca i64, i64 6\n%address = ptrtoint ptr %block to i64\n";
        for index in 0..6 {
            body += &format!("%p{index} = getelementptr i64, ptr %block, i64 {index}\n");
            body += &format!("store i64 %a{index}, ptr %p{index}\n");
        }
        arguments = arguments.replace("%a0", "%address");
    }
    body += &match platform.is_flang {
        true => format!("%result = call i64 (i64, ...) @syscall({arguments})"),
        false => format_assembly(&convention, &arguments),
    };
    let name = NAMES[call as usize];
    format!(
        "define internal i64 @tessera.call_{name}({parameters}) {{\n{body}\nret i64 %result\n}}\n"
    )
}

/// Returns the instructions that define `%result`. `arguments` start with the number of the call.
fn format_assembly(convention: &Convention, arguments: &str) -> String {
    let &Convention { instructions, result, inputs, clobbers_inputs, clobbers, .. } = convention;
    let overwritten = inputs.into_iter().filter(|&register| clobbers_inputs && register != result);
    let outputs = [result].into_iter().chain(overwritten).collect_vec();
    let constraints = (outputs.iter().map(|register| format!("={{{register}}}")))
        .chain(inputs.iter().map(|register| format!("{{{register}}}")))
        .chain(clobbers.iter().chain(&["memory"]).map(|register| format!("~{{{register}}}")))
        .join(",");
    let assembly = format!("asm sideeffect \"{instructions}\", \"{constraints}\"({arguments})");
    if outputs.len() == 1 {
        return format!("%result = call i64 {assembly}");
    }
    let fields = format!("{{ {} }}", ["i64"].repeat(outputs.len()).join(", "));
    format!("%outputs = call {fields} {assembly}\n%result = extractvalue {fields} %outputs, 0")
}
