"""Builds SOURCE with and without the plugin, runs both programs, and compares their behaviour.

The compiler's warnings, the programs' output and their exit status must be equal, and the optimised
version must run. The output is printed, and includes a line `traced` from the trace function.

With --kernels, each external function of SOURCE is a kernel that kernel-driver.c calls. Its name
says what is required of it besides equal results:
  rejected_*  a remark with the text of --rejection
  any other   that its optimised version runs
"""

import argparse
import difflib
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SUPPORT = Path(__file__).parent
TIMEOUT_SECONDS = 120
TRACE_LINE = "traced"
EMULATORS = {"powerpc64le": "qemu-ppc64le", "powerpc64": "qemu-ppc64"}


@dataclass
class Remark:
    function: str
    is_optimised: bool
    text: str


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--plugin", type=Path, required=True)
    add("--output-directory", type=Path, required=True)
    add("--options", default="", help="for the plugin, besides `trace`")
    add("--rejection", help="require a missed remark with this text, instead of a trace")
    add("--untraced", action="store_true", help="require an optimised version that never runs")
    add("--kernels", action="store_true", help="link with kernel-driver.c")
    add("--sizes", default="37,131", help="of the kernels' square arrays")
    add("--data", default="positive", help="the kernels' data sets, from kernel-driver.c")
    add("--link", default="", help="further arguments for the link")
    add("--runner", default="", help="a prefix for the programs' command lines")
    add("--status", type=int, default=0, help="the programs' exit status")
    add("--match", help="compare only the matches of this regular expression in the output")
    add("source", type=Path)
    add("compiler", nargs=argparse.REMAINDER, help="the compiler and its flags")
    return parser.parse_args()


def run_command(command: Sequence[object], expected_status: int = 0) -> str:
    """Returns the standard output and error of `command`, interleaved."""
    words = list(map(str, command))
    result = subprocess.run(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    if result.returncode != expected_status:
        sys.exit(
            f"{shlex.join(words)}\n{result.stdout}"
            f"exit status {result.returncode}, expected {expected_status}"
        )
    return result.stdout


def read_remarks(path: Path) -> list[Remark]:
    pattern = r"--- !(Passed|Missed)\n.*?^Function: +(\S+)\nArgs:\n +- String: +(.*?)\n\.\.\.$"
    records = re.findall(pattern, path.read_text(), re.DOTALL | re.MULTILINE)
    return [
        Remark(function, kind == "Passed", text.strip("'").replace("''", "'"))
        for kind, function, text in records
    ]


def remove_lost_flags(expected: str, actual: str) -> str:
    """Drops from the line `expected` the exception flags that `actual` does not have. The baseline
    may speculate an operation, and so raise a flag that the source does not."""
    head, marker, flags = expected.partition(" flags:")
    kept = [flag for flag in flags.split() if flag in actual.partition(marker or "\n")[2].split()]
    return " ".join([head + marker, *kept])


class Comparison:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.directory: Path = arguments.output_directory
        self.directory.mkdir(parents=True, exist_ok=True)
        self.is_fortran = "flang" in Path(arguments.compiler[0]).name
        self.target_flags = [flag for flag in arguments.compiler if flag.startswith("--target=")]

    def get_plugin_flags(self) -> list[str]:
        plugin = self.arguments.plugin
        # flang parses -mllvm before it loads a pass plugin.
        early_load = ["-Xflang", "-load", "-Xflang", str(plugin)] if self.is_fortran else []
        return [
            f"-fpass-plugin={plugin}",
            *early_load,
            *("-mllvm", f"-tessera-options=trace;{self.arguments.options}"),
            "-fsave-optimization-record",
            "-foptimization-record-passes=tessera",
            f"-foptimization-record-file={self.directory / 'remarks.yaml'}",
        ]

    def compile_source(self, build: str, flags: list[str]) -> list[str]:
        """Returns the compiler's diagnostics."""
        modules = ["-module-dir", self.directory] if self.is_fortran else []
        files = ["-c", self.arguments.source, "-o", self.directory / f"{build}.o"]
        return run_command([*self.arguments.compiler, *flags, *modules, *files]).splitlines()

    def list_kernels(self) -> list[str]:
        listing = run_command(["llvm-nm", "--extern-only", self.directory / "baseline.o"])
        return re.findall(r" [TW] (\w+)$", listing, re.MULTILINE)

    def compile_support(self, kernels: list[str]) -> Path:
        output = self.directory / "support.o"
        source = SUPPORT / ("kernel-driver.c" if kernels else "trace.c")
        flags = [flag for flag in self.arguments.compiler if flag.startswith("-DREAL=")]
        flags += ["-DKERNELS=" + "".join(f"X({kernel})" for kernel in kernels)]
        flags += [f"-DIS_FORTRAN={self.is_fortran:d}"]
        run_command(["clang", "-O1", *self.target_flags, *flags, "-c", source, "-o", output])
        return output

    def run_program(self, build: str, support: Path) -> list[str]:
        arguments, program = self.arguments, self.directory / build
        link = [*arguments.compiler, program.with_suffix(".o"), support, "-o", program]
        link += [*shlex.split(arguments.link), "-lm", "-fuse-ld=lld"]
        if self.is_fortran and self.target_flags:
            # Fortran's runtime library is installed for the host only.
            link[: len(arguments.compiler)] = ["clang", *self.target_flags]
        command = shlex.split(arguments.runner)
        for flag in self.target_flags:
            architecture = flag.removeprefix("--target=").split("-")[0]
            link.append("-static")
            command.append(EMULATORS.get(architecture, f"qemu-{architecture}"))
        run_command(link)
        command += [str(program), *([arguments.sizes, arguments.data] if arguments.kernels else [])]
        return run_command(command, arguments.status).splitlines()

    def find_differences(self, expected: list[str], actual: list[str]) -> Iterator[str]:
        actual = [line for line in actual if line != TRACE_LINE]
        if self.arguments.match:
            expected, actual = (
                sorted(set(re.findall(self.arguments.match, "\n".join(lines))))
                for lines in (expected, actual)
            )
        if self.arguments.kernels and len(expected) == len(actual):
            expected = list(map(remove_lost_flags, expected, actual))
        return difflib.unified_diff(expected, actual, "baseline", "tessera", n=0, lineterm="")

    def find_unmet_requirement(
        self, remarks: list[Remark], is_traced: bool, rejection: str | None
    ) -> str | None:
        listing = "; ".join(dict.fromkeys(remark.text for remark in remarks))
        if "internal error" in listing:
            return listing
        if rejection is not None:
            is_rejected = any(rejection in remark.text for remark in remarks)
            return None if is_rejected else f"no remark contains '{rejection}': {listing}"
        if not any(remark.is_optimised for remark in remarks):
            return f"not optimised: {listing}"
        if is_traced == self.arguments.untraced:
            return f"the optimised version {'ran' if is_traced else 'did not run'}: {listing}"
        return None

    def find_failures(self) -> Iterator[str]:
        expected = self.compile_source("baseline", [])
        actual = self.compile_source("tessera", self.get_plugin_flags())
        yield from difflib.unified_diff(expected, actual, "baseline", "tessera", lineterm="")
        kernels = self.list_kernels() if self.arguments.kernels else []
        support = self.compile_support(kernels)
        expected, actual = (self.run_program(build, support) for build in ("baseline", "tessera"))
        print(*actual, sep="\n")
        yield from self.find_differences(expected, actual)

        remarks = read_remarks(self.directory / "remarks.yaml")
        if not kernels:
            rejection = self.arguments.rejection
            if failure := self.find_unmet_requirement(remarks, TRACE_LINE in actual, rejection):
                yield failure
        for kernel in kernels:
            own_remarks = [remark for remark in remarks if remark.function == kernel]
            is_traced = f"{TRACE_LINE}\n{kernel} " in "\n".join(actual)
            rejection = str(self.arguments.rejection) if kernel.startswith("rejected_") else None
            if failure := self.find_unmet_requirement(own_remarks, is_traced, rejection):
                yield f"{kernel}: {failure}"


def main() -> int:
    failures = list(Comparison(parse_arguments()).find_failures())
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
