"""Argument sets for a kernel: ordinary ones, and boundary cases."""

from dataclasses import dataclass
from enum import IntEnum
from random import Random

from .bounds import Interval, evaluate_interval, require_valid
from .tree import Kernel, Language, Role, Var


class Data(IntEnum):
    """What the pool is filled with; `enum data` in driver.c."""

    MIXED = 0
    POSITIVE = 1
    SMALL = 2
    SPECIAL = 3
    ZEROS = 4
    SPARSE = 5
    NANS = 6


@dataclass(frozen=True)
class Call:
    integers: dict[str, int]
    coefficients: tuple[float, float]
    nulls: frozenset[str]
    data: Data
    overlap: bool  # In Fortran, where arguments may not alias: strided array sections.
    iteration_limit: int  # Of any one loop body.
    seed: int  # Of the pool's layout and contents.


def draw_call(
    rng: Random,
    kernel: Kernel,
    max_extent: int,
    is_boundary_case: bool,
    iteration_limit: int,
    scale: float | None,
) -> Call:
    """Draws a candidate, which `memory.format_call` validates.

    With `scale`, each long extent is near that fraction of its bound.
    """
    variations = rng.sample(
        ("integers", "overlap", "data"), rng.choice((1, 1, 2)) if is_boundary_case else 0
    )
    boundary_variables = (
        rng.choices(kernel.integers, k=rng.randint(1, 2)) if kernel.integers else []
    )

    known: dict[str, Interval] = {}
    for var in kernel.integers:
        nominal = evaluate_interval(var.nominal, known)[0]
        if "integers" in variations and var in boundary_variables:
            value = rng.choice(_list_boundary_values(var, nominal))
            # The iteration count of a `do` loop must not overflow.
            require_valid(
                kernel.language is Language.C or var.role is Role.KEY or abs(value) < 1 << 30
            )
        elif scale and nominal and var.role is Role.EXTENT:
            value = max(round(nominal * scale * rng.uniform(0.6, 1)), 1)
        else:
            value = _draw_ordinary_value(rng, var, nominal, max_extent)
        require_valid(var.type.minimum <= value <= var.type.maximum)
        known[var.name] = value, value

    coefficients = [0.0, 1.0, -1.0, 2.0, 3.0]
    data = [Data.MIXED, Data.MIXED, Data.POSITIVE, Data.SMALL, Data.SMALL, Data.SPARSE]
    if kernel.element.floating:
        coefficients += [0.3, -0.7, 1.1, 0.9]
    if "data" in variations:
        data = [Data.SPECIAL, Data.SPECIAL, Data.ZEROS, Data.NANS]
        if kernel.element.floating:
            coefficients += [-0.0, -0.0, float("inf"), float("nan")]
    optional = [array.name for array in kernel.arrays if array.optional]
    return Call(
        integers={name: value for name, (value, _) in known.items()},
        coefficients=(rng.choice(coefficients), rng.choice(coefficients)),
        nulls=frozenset(name for name in optional if rng.random() < 0.4),
        data=rng.choice(data),
        overlap="overlap" in variations,
        iteration_limit=iteration_limit,
        seed=rng.getrandbits(32),
    )


def _draw_ordinary_value(rng: Random, var: Var, nominal: int, max_extent: int) -> int:
    match var.role:
        case Role.EXTENT:
            max_extent = nominal or max_extent
            return max(rng.randint(1, max_extent), rng.randint(1, max_extent))
        case Role.SHIFT:
            return rng.randint(0, 2)
        case Role.KEY | Role.ORIGIN:
            return rng.randint(max(var.type.minimum, -3), max_extent)
        case Role.PADDED:
            return max(nominal, 1) + rng.choice((0, 0, 1, 3, 8))
    return nominal


def _list_boundary_values(var: Var, nominal: int) -> list[int]:
    minimum, maximum = var.type.minimum, var.type.maximum
    match var.role:
        case Role.EXTENT:
            return [0, 0, 1, 1, 2, -1, -5, minimum]
        case Role.SHIFT:
            return [-1, -2, -9, 3, 7, 20]
        case Role.KEY:
            wrapping = [250, 263, -249, 65545, -65527, 9 + (1 << 32), 9 - (1 << 32)]
            return [minimum, minimum + 1, maximum, maximum - 1, maximum // 2 + 1, -20, *wrapping]
        case Role.ORIGIN:
            straddling = maximum // 2 - nominal // 2
            return [minimum, maximum - nominal, maximum - nominal - 1, straddling, -nominal]
    return [0, 0, 1, 2, -1, -3, -nominal, nominal - 1, nominal // 2, minimum]
