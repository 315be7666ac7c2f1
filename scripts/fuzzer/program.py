"""Generates the kernel and the calls of a seed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from . import arithmetic, contractions, memory, nests, recurrences, solvers, stencils, vectors
from .bounds import Rejected
from .builder import Builder
from .calls import Call, draw_call
from .settings import Settings, derive_settings
from .tensors import Storage
from .tree import Block, Kernel, Language


class Family(NamedTuple):
    build_body: Callable[[Builder, Storage], Block]
    weight: int


# By the name that `--family` matches.
FAMILIES = {
    "contractions.product": Family(contractions.build_product, 10),
    "contractions.triangular": Family(contractions.build_triangular, 6),
    "contractions.near_miss": Family(contractions.build_near_miss, 4),
    "contractions.tensor": Family(contractions.build_tensor, 7),
    "contractions.convolution": Family(contractions.build_convolution, 5),
    "contractions.chain": Family(contractions.build_chain, 2),
    "contractions.complex_product": Family(contractions.build_complex_product, 2),
    "contractions.through_scratch": Family(contractions.build_through_scratch, 2),
    "solvers.dot_product_factors": Family(solvers.build_dot_product_factors, 2),
    "solvers.left_looking_factors": Family(solvers.build_left_looking_factors, 2),
    "solvers.right_looking_factors": Family(solvers.build_right_looking_factors, 2),
    "solvers.substitution": Family(solvers.build_substitution, 3),
    "solvers.gram_schmidt": Family(solvers.build_gram_schmidt, 1),
    "solvers.shortest_paths": Family(solvers.build_shortest_paths, 2),
    "solvers.interval_program": Family(solvers.build_interval_program, 2),
    "vectors.shared_matrix": Family(vectors.build_shared_matrix, 3),
    "vectors.column_statistics": Family(vectors.build_column_statistics, 2),
    "vectors.transpose": Family(vectors.build_transpose, 2),
    "vectors.reduction": Family(vectors.build_reduction, 2),
    "sweeps.recursive_filter": Family(recurrences.build_recursive_filter, 3),
    "sweeps.tridiagonal": Family(recurrences.build_tridiagonal, 2),
    "sweeps.alignment": Family(recurrences.build_alignment, 2),
    "stencils.stencil": Family(stencils.build_stencil, 8),
    "stencils.time_planes": Family(stencils.build_time_planes, 2),
    "stencils.swapped_buffers": Family(stencils.build_swapped_buffers, 2),
    "stencils.in_place_sweep": Family(stencils.build_in_place_sweep, 3),
    "stencils.folded_window": Family(stencils.build_folded_window, 2),
    "nests.general": Family(nests.build_general, 18),
    "arithmetic.fusable_products": Family(arithmetic.build_fusable_products, 7),
    "arithmetic.carried_products": Family(arithmetic.build_carried_products, 2),
    "arithmetic.neighbouring_products": Family(arithmetic.build_neighbouring_products, 2),
    "arithmetic.guarded_operations": Family(arithmetic.build_guarded_operations, 6),
}
C_ONLY_FAMILIES = ("stencils.swapped_buffers",)
ORDINARY_CALLS = 5
BOUNDARY_CALLS = 4
# Under default options, this many of the ordinary calls and one boundary call have large extents.
LARGE_CALLS = 2
ITERATION_LIMIT = 2_000_000
LARGE_ITERATION_LIMIT = 8_000_000
EMULATED_ITERATION_LIMIT = 400_000


@dataclass(frozen=True)
class Program:
    seed: int
    family: str
    settings: Settings
    kernel: Kernel
    calls: tuple[Call, ...]


def find_families(name_filter: str, language: Language = Language.C) -> list[str]:
    excluded = () if language is Language.C else C_ONLY_FAMILIES
    return [name for name in FAMILIES if name_filter in name and name not in excluded]


def generate_program(seed: int, name_filter: str = "") -> Program:
    """Returns the program of `seed`, from a family whose name contains `name_filter`."""
    settings = derive_settings(seed)
    rng, names = Random(seed), find_families(name_filter, settings.language)
    [name] = rng.choices(names, [FAMILIES[name].weight for name in names])
    while True:
        builder = Builder(rng, seed, settings)
        # Some combinations of source forms, such as an unsigned induction variable that would
        # become negative, have no valid call.
        with suppress(Rejected):
            body = FAMILIES[name].build_body(builder, Storage(builder))
            kernel = Kernel(f"kernel{seed}", settings.language, builder.element, body)
            calls = [
                _draw_valid_call(builder, kernel, False, index < LARGE_CALLS)
                for index in range(ORDINARY_CALLS)
            ]
            calls += [
                _draw_valid_call(builder, kernel, True, n == 0) for n in range(BOUNDARY_CALLS)
            ]
            return Program(seed, name, settings, kernel, tuple(calls))


def _draw_valid_call(
    builder: Builder, kernel: Kernel, is_boundary_case: bool, is_large: bool
) -> Call:
    """Draws calls until one is valid. `is_large` has an effect only under default options."""
    settings = builder.settings
    iteration_limit = LARGE_ITERATION_LIMIT if settings.has_default_options else ITERATION_LIMIT
    if settings.is_emulated:
        iteration_limit = EMULATED_ITERATION_LIMIT
    first_scale = 1 if is_large else builder.rng.uniform(0.03, 0.3)
    for attempt in range(12):
        scale = first_scale * 0.8**attempt if settings.has_default_options else None
        with suppress(Rejected):
            call = draw_call(
                builder.rng, kernel, builder.max_extent, is_boundary_case, iteration_limit, scale
            )
            memory.format_call(kernel, call)
            return call
    raise Rejected
