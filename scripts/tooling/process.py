"""Runs and times a compiler or a program."""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class ToolError(Exception):
    """A file or program could not be found, built or run."""


class CommandTimeout(ToolError):
    """A command exceeded its timeout."""


@dataclass(frozen=True)
class ProcessResult:
    status: int  # The exit status, or the negated number of the terminating signal.
    stdout: bytes
    stderr: bytes
    seconds: float

    @property
    def diagnostics(self) -> str:
        return self.stderr.decode(errors="replace")

    def describe_status(self) -> str:
        if self.status < 0:
            return signal.strsignal(-self.status) or f"signal {-self.status}"
        return f"exit status {self.status}"


def get_plugin_flags(plugin: Path, options: str) -> tuple[str, ...]:
    """Returns the compiler flags that load `plugin` with `options`, which may be empty."""
    flags = (f"-fpass-plugin={plugin}",)
    return (*flags, "-mllvm", f"-tessera-options={options}") if options else flags


def run_command(
    command: Sequence[str],
    timeout: float | None,
    *,
    directory: Path | None = None,
    stdin: bytes = b"",
    executable: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Runs `command` in `directory`. Raises `CommandTimeout` after `timeout` seconds."""
    start = time.perf_counter()
    pipe = subprocess.PIPE
    # flang compiles in a child process, so a timeout must kill the whole process group.
    with subprocess.Popen(
        command,
        executable=executable,
        cwd=directory,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        process_group=0,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise CommandTimeout(f"over {timeout:g} s: {shlex.join(command)}") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return ProcessResult(process.returncode, stdout, stderr, time.perf_counter() - start)


def run_compiler(
    command: Sequence[str], timeout: float | None, directory: Path | None = None
) -> ProcessResult:
    """Like `run_command`, but raises `ToolError` if the exit status is not zero."""
    result = run_command(command, timeout, directory=directory)
    if result.status != 0:
        raise ToolError(f"{shlex.join(command)}\n{result.diagnostics}")
    return result
