"""Problem sizes on either side of the boundaries of register tiles and cache tiles."""

import itertools
import random

from benchmark.driver import Case
from benchmark.kernels import Kernel, Shape

# Each kernel with constant extents is compiled for these: one with partial tiles, one without.
FIXED = [Shape((67, 131, 73)), Shape((96, 192, 64))]
# Upper bounds on the tiles that the machine model picks.
MAX_ROWS, MAX_COLUMNS, MAX_KC, MAX_NC = 16, 64, 512, 1024
# With one extent made long, a product of the first shape runs unpacked, and of the second packed.
THIN, THICK = Shape((13, 3, 3)), Shape((37, 67, 3))
# For `sample_kernel_shapes`: the operations in most cases, and the number of boundary cases.
MAX_WORK = 100_000
MAX_BOUNDARY_CASES = 66


def list_neighbours(*boundaries: int) -> list[int]:
    return sorted({boundary + step for boundary in boundaries for step in (-1, 0, 1)})


def replace_extent(shape: Shape, position: int, extent: int) -> Shape:
    return Shape((*shape[:position], extent, *shape[position + 1 :]))


def sample_axes(ms: list[int], ns: list[int], ks: list[int]) -> list[Shape]:
    """Each extent of each list, with the other two drawn at random; and all the largest."""
    rng = random.Random(0)
    axes = [[extent for extent in axis if extent > 0] for axis in (ms, ns, ks)]
    shapes = [Shape(map(max, axes))]
    for position, axis in enumerate(axes):
        for extent in axis:
            shapes.append(replace_extent(Shape(map(rng.choice, axes)), position, extent))
    return shapes


def list_corner_shapes() -> list[Shape]:
    return [Shape(extents) for extents in itertools.product((0, 1, 19), repeat=3)]


def sample_explicit_tiles(rows: int, columns: int, mc: int, kc: int, nc: int) -> list[Shape]:
    return sample_axes(
        list_neighbours(1, rows, mc, mc + rows, 2 * mc),
        list_neighbours(1, columns, nc, nc + columns, 2 * nc),
        list_neighbours(1, kc, 2 * kc, 3 * kc),
    )


def sample_default_tiles() -> list[Shape]:
    """A sample for tiles of unknown size, with more than one cache tile along each axis."""
    sample = sample_axes(
        list_neighbours(1, 4, 6, 8, 12),
        list_neighbours(1, 4, 8, 12, 16, 24, 32, 64),
        list_neighbours(1, 8),
    )
    long = (5003, 2 * MAX_NC + 5, 2 * MAX_KC + 5)
    multi_tile = [replace_extent(base, *each) for base in (THIN, THICK) for each in enumerate(long)]
    return [*sample, *multi_tile, Shape((THICK[0], MAX_NC + 7, MAX_KC + 3))]


def list_partial_tiles() -> list[Shape]:
    """Every partial register tile, and every depth and width up to a whole cache tile."""
    tiles = itertools.product(range(1, MAX_ROWS + 2), range(1, MAX_COLUMNS + 2))
    return [
        *(Shape((m, n, 3)) for m, n in tiles),
        *(Shape((7, 9, k)) for k in range(1, MAX_KC + 2)),
        *(Shape((7, n, 2)) for n in range(1, MAX_NC + 2)),
        *(Shape((m, 5, 2)) for m in list_neighbours(*range(512, 8193, 512))),
    ]


def sample_kernel_shapes(kernel: Kernel) -> list[Shape]:
    """One extent at a time on a tile boundary, with the others as large as a short run allows."""
    rng = random.Random(0)
    rank = len(kernel.extents.split())
    boundaries = [0, 1, 2, 3, 5, *list_neighbours(8, 16, 32, 48, 64), 101, 131]
    shapes = [Shape([extent] * rank) for extent in (0, 1, 2)]
    shapes += [replace_extent(Shape([3] * rank), position, 0) for position in range(rank)]
    boundary_cases = list(itertools.product(range(rank), boundaries))
    for position, extent in rng.sample(
        boundary_cases, min(len(boundary_cases), MAX_BOUNDARY_CASES)
    ):
        others = Shape(rng.choices(boundaries[2:], k=rank))
        while (
            kernel.count_operations(replace_extent(others, position, extent)) > MAX_WORK
            and max(others) > 1
        ):
            largest = others.index(max(others))
            others = replace_extent(others, largest, others[largest] * 2 // 3)
        shapes.append(replace_extent(others, position, extent))
    return [*shapes, kernel.reduce_shape(Shape([211] * rank), 30 * MAX_WORK)]


def create_cases(shapes: list[Shape]) -> list[Case]:
    """Random data for each shape. Short reductions also get zeros and infinities."""
    unique = list(dict.fromkeys(shapes))
    short = [shape for shape in unique if 0 < shape[-1] < 10]
    return [*map(Case, unique), *(Case(shape, has_special_values=True) for shape in short[::3])]
