"""Runs a linked kernel: the client of bench/driver/main.c."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tooling.process import ToolError, run_command

from .kernels import KINDS, Kernel, Shape

# These override OpenBLAS's own detection of the CPU, which slows it.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
# Keeps OpenBLAS to AVX2. These kernels crash with the blocks that it picks for a larger L2.
HASWELL = {"OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_L2_SIZE": "512"}


@dataclass(frozen=True)
class Case:
    shape: Shape
    has_special_values: bool = False
    seconds: float = 0

    def __str__(self) -> str:
        return f"size {self.shape}" + (" with special values" if self.has_special_values else "")


def encode_case(kernel: Kernel, case: Case) -> str:
    arrays = kernel.parse_arrays()
    words = [
        case.seconds,
        int(case.has_special_values),
        int(kernel.restore),
        len(case.shape),
        *case.shape,
    ]
    words.append(len(arrays))
    for array in arrays:
        words += [KINDS.index(array.kind), kernel.count_elements(array, case.shape)]
    return " ".join(map(str, words))


def run_cases(
    program: Path,
    kernel: Kernel,
    cases: Sequence[Case],
    threads: int,
    timeout: float | None = None,
    march: str = "native",
) -> list[dict[str, str]]:
    """Returns the key-value pairs that `program` prints for each of `cases`."""
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    environment |= {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    environment |= HASWELL if march == "x86-64-v3" else {}
    stdin = "".join(encode_case(kernel, case) + "\n" for case in cases).encode()
    process = run_command([str(program)], timeout, stdin=stdin, environment=environment)
    lines = process.stdout.decode().split("\n")[:-1]
    if process.status != 0 or len(lines) != len(cases):
        case = cases[min(len(lines), len(cases) - 1)]
        raise ToolError(
            f"{program} ended with status {process.status} at {case}\n{process.diagnostics}"
        )
    return [dict(pair.split("=") for pair in line.split()) for line in lines]
