"""Allocates a call's arrays in the pool, and formats the call as commands for driver.c."""

import struct
from dataclasses import dataclass
from math import prod
from random import Random

from .bounds import Footprint, compute_footprint, evaluate_interval, join_intervals, require_valid
from .calls import Call
from .ctype import U8, CType
from .tree import Array, DummyKind, Kernel, Language

PAGE = 4096
MAX_POOL = 1 << 24
MAX_POOL_BYTES_PER_ITERATION = 8
MAX_ROWS = 1024
MAX_ARGUMENTS = 64


@dataclass
class _Allocation:
    """An array's byte range. `base` is relative to its cluster until that is packed."""

    array: Array
    low: int
    high: int
    rows: int
    pitch: int
    base: int = 0
    # The extent and the stride in bytes of each dimension of a Fortran array.
    dimensions: tuple[tuple[int, int], ...] = ()


def format_call(kernel: Kernel, call: Call) -> str:
    """Returns the driver's commands for `call`. Raises `Rejected` if it is not valid."""
    rng = Random(call.seed)
    footprint = compute_footprint(kernel, call.integers, call.nulls, call.iteration_limit)
    is_fortran = kernel.language is Language.FORTRAN
    if is_fortran:
        allocations = {
            a.name: _measure_fortran_array(rng, a, footprint, call) for a in kernel.arrays
        }
    else:
        allocations = {
            a.name: _measure_c_array(rng, a, footprint, call.overlap) for a in kernel.arrays
        }
    overlap = call.overlap and not is_fortran
    regions = _pack_clusters(
        rng, _cluster_allocations(rng, list(allocations.values()), footprint, overlap)
    )
    size = sum(length for _, length in regions)
    require_valid(size <= min(MAX_POOL, MAX_POOL_BYTES_PER_ITERATION * call.iteration_limit))

    lines = [f"pool {size} {call.seed} {call.data:d}"]
    for element, length in regions:
        lines.append(f"region {length} {element.size} {element.floating:d}")
    format_arguments = _format_fortran_arguments if is_fortran else _format_c_arguments
    arguments = format_arguments(kernel, call, allocations)
    require_valid(len(arguments) <= MAX_ARGUMENTS)
    command = "call-fortran" if is_fortran else "call"
    return "\n".join([*lines, *arguments, f"{command} call_{kernel.name}\n"])


def _format_c_arguments(
    kernel: Kernel, call: Call, allocations: dict[str, _Allocation]
) -> list[str]:
    lines = [f"real {value}" for value in call.coefficients]
    lines += [f"integer {call.integers[var.name]}" for var in kernel.integers]
    for name, allocation in allocations.items():
        if name in call.nulls:
            lines.append("integer 0")
        elif parent := allocation.array.parent:
            lines.append(f"integer {allocation.base - allocations[parent.name].base}")
        elif allocation.array.row_pointers:
            lines.append(f"rows {allocation.base} {allocation.pitch} {allocation.rows}")
        else:
            lines.append(f"pointer {allocation.base}")
    return lines


def _format_fortran_arguments(
    kernel: Kernel, call: Call, allocations: dict[str, _Allocation]
) -> list[str]:
    lines = [f"reference {_encode_value(value, kernel.element)}" for value in call.coefficients]
    lines += [f"reference {call.integers[var.name]}" for var in kernel.integers]
    for name, allocation in allocations.items():
        array = allocation.array
        is_explicit = array.dummy_kind is DummyKind.EXPLICIT_SHAPE
        if name in call.nulls:
            lines.append("integer 0")
        elif is_explicit:
            lines.append(f"pointer {allocation.base}")
        else:
            element = f"{array.element.size} {array.element.floating:d} {bool(array.fields):d}"
            dimensions = " ".join(f"{extent} {stride}" for extent, stride in allocation.dimensions)
            lines.append(
                f"descriptor {allocation.base} {element} {len(allocation.dimensions)} {dimensions}"
            )
        if is_explicit:
            lines.append(f"reference {allocation.dimensions[-1][0]}")
    return lines


def _encode_value(value: float, type_: CType) -> int:
    """Returns the integer whose low bytes represent `value` in `type_`."""
    if not type_.floating:
        return int(value)
    return int.from_bytes(struct.pack("<f" if type_.bits == 32 else "<d", value), "little")


def _measure_fortran_array(
    rng: Random, array: Array, footprint: Footprint, call: Call
) -> _Allocation:
    """Chooses the smallest last extent that contains every access to `array`."""
    low, high = footprint.element_ranges.get(array.name, (0, 0))
    require_valid(low >= 0)
    known = {name: (value, value) for name, value in call.integers.items()}
    extents = [evaluate_interval(extent, known)[0] for extent in reversed(array.shape)]
    extents.append(high // prod(extents) + 1)
    is_section = call.overlap and array.dummy_kind is DummyKind.ASSUMED_SHAPE
    size = array.element.size * max(len(array.fields), 1)
    dimensions = []
    for extent in extents:
        size *= rng.choice((1, 1, 2)) if is_section else 1
        dimensions.append((extent, size))
        size *= extent
    return _Allocation(array, 0, size, 1, 0, dimensions=tuple(dimensions))


def _measure_c_array(rng: Random, array: Array, footprint: Footprint, overlap: bool) -> _Allocation:
    low, high = footprint.element_ranges.get(array.name, (0, 0))
    rows = footprint.rows.get(array.name, 1)
    require_valid(rows <= MAX_ROWS)
    width = high - low + 1
    pitches = [width, width + 3, -width] + [0, 1, width - 1] * overlap
    pitch = rng.choice(pitches)
    low, high = join_intervals((low, high), (low + pitch * (rows - 1), high + pitch * (rows - 1)))
    size = array.element.size * max(len(array.fields), 1)
    return _Allocation(array, low * size, (high + 1) * size, rows, pitch * size)


def _may_overlap(left: Array, right: Array, footprint: Footprint) -> bool:
    left_base, right_base = left.parent or left, right.parent or right
    return (
        left.element == right.element
        and not (left.fields or right.fields)
        and (left_base == right_base or not (left_base.restrict or right_base.restrict))
        and frozenset((left.name, right.name)) not in footprint.disjoint_pairs
    )


def _cluster_allocations(
    rng: Random, allocations: list[_Allocation], footprint: Footprint, overlap: bool
) -> list[list[_Allocation]]:
    """Groups arrays that coincide, overlap partly, share one element or are adjacent."""
    clusters: list[list[_Allocation]] = []
    for allocation in rng.sample(allocations, len(allocations)):
        compatible_clusters = [
            cluster
            for cluster in clusters
            if overlap and all(_may_overlap(allocation.array, p.array, footprint) for p in cluster)
        ]
        if not compatible_clusters or rng.random() < 0.25:
            clusters.append([allocation])
            continue
        cluster = rng.choice(compatible_clusters)
        other, element_size = rng.choice(cluster), allocation.array.element.size
        above, below = other.high - allocation.low, other.low - allocation.high
        anywhere = rng.randrange(below, above, element_size)
        shifts = (
            0,
            0,
            element_size,
            -element_size,
            above,
            above - element_size,
            below,
            below + element_size,
            anywhere,
        )
        allocation.base = other.base + rng.choice(shifts)
        cluster.append(allocation)
    return clusters


def _pack_clusters(rng: Random, clusters: list[list[_Allocation]]) -> list[tuple[CType, int]]:
    """Fills whole pages with typed regions, the first and last adjacent to the guard pages."""
    regions: list[tuple[CType, int]] = []
    end = 0
    for cluster in clusters:
        element = cluster[0].array.element
        low = min(allocation.base + allocation.low for allocation in cluster)
        length = max(allocation.base + allocation.high for allocation in cluster) - low
        if cluster is clusters[-1]:
            gap = -(end + length) % PAGE
        else:
            gap = -end % element.size + (rng.choice((0, 8, 64)) if end else 0)
        for allocation in cluster:
            allocation.base += end + gap - low
        regions += [(U8, gap), (element, length)]
        end += gap + length
    return regions
