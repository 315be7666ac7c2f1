"""Random tensor contractions, written out as a family of kernels."""

import math
import shutil
from pathlib import Path
from random import Random
from typing import NamedTuple

from tooling.paths import TARGET

from .paths import BENCH

# Extents grow until the work or the largest tensor would exceed these limits.
MAX_FLOPS = 4e9
MAX_ELEMENTS = 12e6


class Contraction(NamedTuple):
    """The subscripts of C, A and B have their unit stride first, as in the kernel's name."""

    subscripts: tuple[str, str, str]
    extents: dict[str, int]

    def format_source(self) -> str:
        letters, result = sorted(self.extents), self.subscripts[0]
        tensors = list(zip("CAB", self.subscripts, strict=True))

        def format_accesses(prefix: str) -> list[str]:
            return [name + "".join(f"[{prefix}{i}]" for i in s[::-1]) for name, s in tensors]

        loops = [*result[::-1], *(i for i in letters if i not in result)]
        c, a, b = format_accesses("")
        statement = f"{c} += {a} * {b};"
        nest = [*(f"for (int {i} = 0; {i} < n{i}; {i}++)" for i in loops), statement]
        extents = ", ".join(f"e[{number}]" for number in range(len(letters)))
        lines = [
            f"// {statement}",
            f'// bench: extents = "{" ".join(letters)}"',
            f'// bench: arrays = "{c} {a} {b}"',
            f'// bench: size = "{"x".join(str(self.extents[i]) for i in letters)}"',
            '#include "kernel.h"',
            "",
            f"KERNEL void contract({', '.join(f'int n{i}' for i in letters)},",
            ",\n".join(f"{'':21}real {tensor}" for tensor in format_accesses("n")) + ") {",
            *("  " * depth + line for depth, line in enumerate(nest, 1)),
            "}",
            "",
            "void run(const struct problem *p) {",
            "  const long *e = p->extent;",
            f"  contract({extents}, p->array[0], p->array[1], p->array[2]);",
            "}",
        ]
        return "\n".join(lines) + "\n"

    def is_within_limits(self) -> bool:
        largest = max(math.prod(self.extents[i] for i in s) for s in self.subscripts)
        return largest <= MAX_ELEMENTS and 2 * math.prod(self.extents.values()) <= MAX_FLOPS


def draw_contraction(rng: Random) -> Contraction:
    rows, columns, reduction_rank = rng.randint(1, 3), rng.randint(1, 3), rng.randint(1, 2)
    letters = "abcdefgh"[: rows + columns + reduction_rank]
    result, reduced = letters[:-reduction_rank], letters[-reduction_rank:]
    free = "".join(rng.sample(result, len(result)))
    left, right = (
        "".join(rng.sample(side + reduced, len(side) + reduction_rank))
        for side in (free[:rows], free[rows:])
    )
    weights = {i: rng.uniform(1, 3) for i in letters}

    def scale_extents(scale: int) -> Contraction:
        extents = {i: int(weight * scale) for i, weight in weights.items()}
        return Contraction((result, left, right), extents)

    scale = 2
    while scale_extents(scale + 1).is_within_limits():
        scale += 1
    return scale_extents(scale)


def write_family(count: int, seed: int) -> Path:
    """Returns the directory in which `find_kernels` finds the new family."""
    family = TARGET / "contractions" / str(seed) / "random"
    shutil.rmtree(family, ignore_errors=True)
    family.mkdir(parents=True)
    shutil.copy(BENCH / "tensor" / "family.toml", family)
    rng = Random(seed)
    for number in range(count):
        contraction = draw_contraction(rng)
        name = "-".join([f"{number:02}", *contraction.subscripts])
        (family / f"{name}.c").write_text(contraction.format_source())
    return family.parent
