"""Builds a batch of programs with and without the plugin, and compares their behaviour."""

import re
import shutil
import signal
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from tooling.process import CommandTimeout, ProcessResult, run_command

from . import c_source, fortran_source, memory
from .commands import SOURCE_NAMES, Commands
from .program import Program
from .settings import Settings
from .tree import Language

CALL_TIMEOUT_SECONDS = 30
MISSED_REMARK = re.compile(
    r"^(?:.*:(\d+):\d+: )?.*?remark: (.*) \[-Rpass-missed=tessera\]$", re.MULTILINE
)
ERROR_LINE = re.compile(r"^.*(error|panicked|undefined symbol).*", re.MULTILINE | re.IGNORECASE)


class BatchError(Exception):
    """A failure that cannot be attributed to one program of the batch."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind
        self.detail = detail


@dataclass
class ProgramResult:
    program: Program
    is_transformed: bool = False  # Whether the optimised version ran in any call.
    call_count: int = 0
    flag_free_call_count: int = 0  # Calls in which the baseline raised no exception flag.
    missed_remarks: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)  # The first detail of each kind.


def write_files(
    commands: Commands, programs: Sequence[Program], settings: Settings, directory: Path
) -> list[int]:
    """Writes the source, calls and run.sh. Returns the first source line of each program."""
    if settings.language is Language.C:
        parts = [c_source.PRELUDE, *(c_source.format_kernel(p.kernel) for p in programs)]
    else:
        parts = ["", *(fortran_source.format_kernel(p.kernel) for p in programs)]
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    (directory / SOURCE_NAMES[settings.language]).write_text("".join(parts))
    (directory / "calls.txt").write_text(_format_calls(programs))
    (directory / "run.sh").write_text(commands.format_script(settings))
    return list(accumulate((part.count("\n") for part in parts[:-1]), initial=1))[1:]


def check_programs(
    commands: Commands, programs: Sequence[Program], settings: Settings, directory: Path
) -> list[ProgramResult]:
    """Returns a result for each program. Raises `BatchError` only if there are several."""
    results = [ProgramResult(program) for program in programs]
    first_lines = write_files(commands, programs, settings, directory)
    timeout = 30 + 4 * len(programs)
    try:
        _build_library(commands, settings, "baseline", directory, timeout)
        diagnostics = _build_library(commands, settings, "candidate", directory, timeout)
        _record_remarks(diagnostics, first_lines, results)
        pending = results
        while pending:
            pending = _run_driver(commands, settings, pending, directory)
    except BatchError as error:
        if len(results) > 1:
            raise
        results[0].failures[error.kind] = error.detail
    return results


def _format_calls(programs: Sequence[Program]) -> str:
    return "".join(memory.format_call(p.kernel, call) for p in programs for call in p.calls)


def _describe_crash(process: ProcessResult) -> str:
    error = ERROR_LINE.search(process.diagnostics)
    return error[0] if error else process.describe_status()


def _build_library(
    commands: Commands, settings: Settings, build: str, directory: Path, timeout: int
) -> str:
    """Builds `build`.so and returns the diagnostics, which are also written to a log."""
    stage = "compile" if build == "candidate" else "baseline compile"
    diagnostics = ""
    for command in commands.get_build_commands(settings, build):
        try:
            process = run_command(command, timeout, directory=directory)
        except CommandTimeout:
            raise BatchError(f"{stage} timeout", f"over {timeout} s") from None
        diagnostics += process.diagnostics
        (directory / f"{build}.log").write_text(diagnostics)
        if process.status != 0:
            raise BatchError(f"{stage} crash", _describe_crash(process))
    return diagnostics


def _record_remarks(diagnostics: str, first_lines: list[int], results: list[ProgramResult]) -> None:
    for line, remark in MISSED_REMARK.findall(diagnostics):
        index = bisect_right(first_lines, int(line or 0)) - 1
        if "internal error" in remark:
            if index < 0 and len(results) > 1:
                raise BatchError("internal error", remark)
            results[index].failures.setdefault("internal error", remark)
        results[index].missed_remarks[re.sub(r"\b\d+\b", "N", remark)] += 1


def _run_driver(
    commands: Commands, settings: Settings, results: list[ProgramResult], directory: Path
) -> list[ProgramResult]:
    """Fills in `results`. If a program crashes, returns those after it, which have not run."""
    calls = _format_calls([result.program for result in results]).encode()
    command = commands.get_run_command(settings, CALL_TIMEOUT_SECONDS)
    process = run_command(command, None, directory=directory, stdin=calls)
    with (directory / "run.log").open("ab") as log:
        log.write(process.stdout + process.stderr)

    indices = {f"call_{result.program.kernel.name}": n for n, result in enumerate(results)}
    index, stage, is_complete = -1, "", False
    for line in process.stdout.decode(errors="replace").splitlines():
        match line.split(" ", 2):
            case ["start", symbol, stage]:
                index = indices[symbol]
            case ["failure", _, description]:
                kind, _, detail = description.partition(": ")
                results[index].failures.setdefault(kind, detail)
            case ["result", _, numbers]:
                trace_count, baseline_flags = map(int, numbers.split())
                results[index].is_transformed |= trace_count > 0
                results[index].call_count += 1
                results[index].flag_free_call_count += baseline_flags == 0
            case ["end", _]:
                is_complete = True
    if is_complete and process.status in (0, 1):
        return []
    if index < 0 or is_complete:
        raise BatchError("run crash", _describe_crash(process))
    prefix = "run" if stage == "candidate" else "baseline run"
    if process.status == -signal.SIGALRM:
        results[index].failures[f"{prefix} timeout"] = f"a call took over {CALL_TIMEOUT_SECONDS} s"
    else:
        results[index].failures[f"{prefix} crash"] = _describe_crash(process)
    return results[index + 1 :]
