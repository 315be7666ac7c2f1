"""Builds and runs the user's program with and without the plugin, and compares the results."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tooling import progress
from tooling.process import ProcessResult, ToolError, get_plugin_flags, run_command, run_compiler
from tooling.rounds import interleave_runs, parse_positive_int

REMARKS = ("-Rpass=tessera", "-Rpass-missed=tessera", "-Rpass-analysis=tessera")
OBSERVED = {"stdout": "standard output", "stderr": "standard error", "status": "exit status"}
SAME, DIFFERENT, NONDETERMINISTIC = "identical", "DIFFERENT", "varies even without Tessera"


@dataclass
class Build:
    program: Path
    compiled: ProcessResult
    runs: list[ProcessResult] = field(default_factory=list)

    def get_remarks(self) -> list[str]:
        return [line for line in self.compiled.diagnostics.splitlines() if "=tessera]" in line]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTIONS] COMPILER ARGUMENT... [-- PROGRAM-ARGUMENT...]",
        description="Build and run a program with and without Tessera, and compare the two.",
        epilog="The exit status is 1 if the results differ, and 2 if they cannot be compared.",
    )
    add = parser.add_argument
    add(
        "--rounds",
        type=parse_positive_int,
        default=3,
        metavar="N",
        help="best of N runs (default: 3)",
    )
    add("--options", default="", help="Tessera's options, such as 'parallel'")
    add("--input", type=Path, default=os.devnull, metavar="FILE", help="the program's input")
    add("--timeout", type=parse_positive_int, metavar="SECONDS", help="for each build and each run")
    add("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    words = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    end = [*words, "--"].index("--")
    arguments.command, arguments.program_arguments = words[:end], words[end + 1 :]
    if not arguments.command:
        parser.error("a compile command is needed, such as: clang-22 -O2 main.c")
    return arguments


def build_program(program: Path, flags: Sequence[str], arguments: argparse.Namespace) -> Build:
    progress.show_step(f"compiling {program.name}")
    # The last -o wins, so the user's own output file is not written.
    command = [*arguments.command, *flags, "-o", str(program)]
    result = Build(program, run_compiler(command, arguments.timeout))
    if not program.exists():
        raise ToolError("the command must be a compiler's, and write the file that -o names")
    return result


def build_and_run(
    plugin: Path, directory: Path, arguments: argparse.Namespace
) -> tuple[Build, Build]:
    stdin = arguments.input.read_bytes()
    # Remarks cost compile time, so both builds enable them.
    baseline = build_program(directory / "baseline", REMARKS, arguments)
    if baseline.get_remarks():
        raise ToolError("the command already loads Tessera; leave that flag out")
    flags = [*REMARKS, *get_plugin_flags(plugin, arguments.options)]
    builds = {
        "baseline": baseline,
        "tessera": build_program(directory / "tessera", flags, arguments),
    }
    if os.access(baseline.program, os.X_OK) and "-shared" not in arguments.command:
        # Both builds get the same argv[0].
        command = ["program", *arguments.program_arguments]
        for name in interleave_runs(builds, arguments.rounds):
            builds[name].runs.append(
                run_command(
                    command, arguments.timeout, stdin=stdin, executable=builds[name].program
                )
            )
    return baseline, builds["tessera"]


def compare_output(part: str, baseline: Build, tessera: Build) -> str:
    expected, actual = ({getattr(each, part) for each in b.runs} for b in (baseline, tessera))
    if len(expected) > 1:
        return NONDETERMINISTIC
    return SAME if actual == expected else DIFFERENT


def print_report(baseline: Build, tessera: Build) -> int:
    """Returns the exit status."""

    def print_row(label: str, text: str) -> None:
        print(f"{label:17}{text}")

    def format_times(before: float, after: float) -> str:
        return f"{before:.3f} s baseline, {after:.3f} s with Tessera"

    print(*tessera.get_remarks() or ["No remarks: Tessera needs -O2 or -O3, and loops."], sep="\n")
    print()
    print_row("compile time", format_times(baseline.compiled.seconds, tessera.compiled.seconds))
    if not baseline.runs:
        print_row("run time", "none, since the command does not link a program")
        return 0
    before, after = (min(each.seconds for each in b.runs) for b in (baseline, tessera))
    print_row("run time", format_times(before, after))
    print_row("speed-up", f"{before / after:.2f}x")
    comparisons = {part: compare_output(part, baseline, tessera) for part in OBSERVED}
    statuses = baseline.runs[0].status, tessera.runs[0].status
    notes = {"status": " ({} baseline, {} with Tessera)".format(*statuses)} if any(statuses) else {}
    for part, label in OBSERVED.items():
        print_row(label, comparisons[part] + notes.get(part, ""))
    return (
        1
        if DIFFERENT in comparisons.values()
        else 2
        if NONDETERMINISTIC in comparisons.values()
        else 0
    )


def main(plugin: Path) -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="tessera-compare-") as directory:
            try:
                builds = build_and_run(plugin, Path(directory), arguments)
            finally:
                progress.clear_line()
        return print_report(*builds)
    except (ToolError, OSError) as failure:
        print(f"tessera-compare: {failure}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
