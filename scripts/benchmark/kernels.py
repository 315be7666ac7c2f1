"""The kernels in bench/ and their settings.

A family is a directory with a `family.toml`, and every source file below it is a kernel.
docs/testing.md explains the settings.
"""

import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from tooling.process import ToolError

from .paths import BENCH
from .toolchain import COMPILERS

OVERRIDE = re.compile(r"^(?://|!) bench: (.*)$", re.MULTILINE)
ARRAY = re.compile(r"\w+\[(.*?)\](?!\[)(?::(\w+))?")
# `enum kind` in bench/driver/data.h.
KINDS = ("uniform", "positive", "definite", "int8", "int16", "int32", "letter")


class Shape(tuple[int, ...]):
    """A value for each of a kernel's extents."""

    def __str__(self) -> str:
        return str(self[0]) if len(set(self)) == 1 else "x".join(map(str, self))


def parse_shape(text: str) -> Shape:
    """Reads `N` or `MxNx...`."""
    shape = Shape(map(int, text.split("x")))
    if min(shape) < 1:
        raise ValueError(text)
    return shape


class Array(NamedTuple):
    dimensions: list[str]
    kind: str


@dataclass(frozen=True)
class Kernel:
    name: str
    source: Path
    arrays: str
    flops: str
    size: str
    extents: str = "m n k"
    fixed_extents: str = ""  # The setting `steady`.
    blas: str = ""
    einsum: bool = False
    restore: bool = False
    integers: bool = False
    fixed: bool = False
    openmp: bool = False
    remarks: list[str] = field(default_factory=list, compare=False)
    traced_from: int = 0
    threaded: bool = False

    def resolve_shape(self, requested: Shape | None = None) -> Shape:
        """Returns `requested` or the default size. One number sets all but `fixed_extents`."""
        names, given = self.extents.split(), requested or parse_shape(self.size)
        if len(given) == len(names):
            return given
        if len(given) > 1:
            raise ToolError(f"{self.name} takes one size, or one for each of: {self.extents}")
        if not requested:
            return Shape(given * len(names))
        defaults = zip(names, self.resolve_shape(), strict=True)
        return Shape(
            default if name in self.fixed_extents.split() else given[0]
            for name, default in defaults
        )

    def evaluate_formula(self, formula: str, shape: Shape) -> int:
        names = dict(zip(self.extents.split(), shape, strict=True), volume=math.prod(shape))
        return int(eval(formula, {"__builtins__": {}}, names))

    def count_operations(self, shape: Shape) -> int:
        return self.evaluate_formula(self.flops, shape)

    def reduce_shape(self, shape: Shape, work: float) -> Shape:
        """Reduces the largest extents of `shape` until it takes at most `work` operations."""
        while self.count_operations(shape) > work:
            limit = max(shape) * 7 // 8
            shape = Shape(min(extent, limit) for extent in shape)
        return shape

    def supports_element(self, element: str) -> bool:
        return element != "int" or (self.integers and self.source.suffix != ".f90")

    def parse_arrays(self) -> list[Array]:
        return [
            Array(dimensions.split("]["), kind or KINDS[0])
            for dimensions, kind in ARRAY.findall(self.arrays)
        ]

    def count_elements(self, array: Array, shape: Shape) -> int:
        return math.prod(self.evaluate_formula(extent, shape) for extent in array.dimensions)

    def get_flags(self, shape: Shape) -> tuple[str, ...]:
        """Returns the compiler flags that the source needs in every build."""
        extents = zip(self.extents.upper().split(), shape, strict=True)
        constants = tuple(f"-D{name}={value}" for name, value in extents if self.fixed)
        return constants + (("-fopenmp",) if self.openmp else ())


def _load_kernel(source: Path, family: Path, root: Path) -> Kernel:
    overrides = "\n".join(OVERRIDE.findall(source.read_text()))
    settings = tomllib.loads(family.read_text()) | tomllib.loads(overrides)
    settings["fixed_extents"] = settings.pop("steady", "")
    return Kernel(str(source.relative_to(root).with_suffix("")), source, **settings)


def find_kernels(patterns: Sequence[str], root: Path = BENCH) -> list[Kernel]:
    """Returns the kernels that match any of `patterns`, or all if it is empty.

    A pattern is the name of a family, or else a shell pattern for part of a kernel's name.
    """
    kernels = [
        _load_kernel(source, family, root)
        for family in sorted(root.glob("*/family.toml"))
        for source in sorted(family.parent.rglob("*"))
        if source.suffix in COMPILERS
    ]
    selected: list[Kernel] = []
    for pattern in patterns or [""]:
        is_family = (root / pattern / "family.toml").exists()
        glob = f"{pattern.rstrip('/')}/*" if is_family else f"*{pattern}*"
        matches = [kernel for kernel in kernels if fnmatchcase(kernel.name, glob)]
        if not matches:
            raise ToolError(f"no kernel matches '{pattern}'; scripts/bench --list names them all")
        selected += matches
    return list(dict.fromkeys(selected))
