"""The random choices of source form that every family of kernels shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import TypeVar

from . import tree
from .ctype import F32, F64, FLOATS, I8, I16, I32, I64, INTEGERS, U32, U64, CType
from .pointers import introduce_pointers
from .settings import Settings
from .tree import ZERO, Block, Index, Language, Location, Role, Statement, Value, Var
from .values import Arithmetic

T = TypeVar("T")

# Bounds on the one or two extents of a kernel that span several vectors of 16 lanes.
LONG_EXTENTS = (56, 72, 110)
# Bounds on all extents under default options, where small nests run the original version.
LARGE_EXTENTS = (130, 260, 520)
EXACT_HINTS = (
    "unroll(disable)",
    "unroll(enable)",
    "unroll_count(2)",
    "unroll_count(3)",
    "vectorize(disable)",
    "interleave(disable)",
    "distribute(disable)",
)
# These let LLVM reorder a floating-point reduction, which would leave no baseline to compare with.
REORDERING_HINTS = (
    "vectorize(enable)",
    "vectorize_width(4)",
    "vectorize_width(8) interleave_count(2)",
    "vectorize(enable) vectorize_predicate(enable)",
)


@dataclass(frozen=True)
class Axis:
    """A loop without a body, in which `index` covers the requested range."""

    header: tree.For
    index: Index


class Builder:
    def __init__(self, rng: Random, seed: int, settings: Settings) -> None:
        self.rng = rng
        self.seed = seed
        self.settings = settings
        self.is_fortran = settings.language is Language.FORTRAN
        self.integer_types = (I8, I16, I32, I32) if self.is_fortran else INTEGERS
        self.use_element(
            self.pick_one(F32, F32, F64, F64, F64, *[rng.choice(self.integer_types)] * 2)
        )
        self._large_extent = self.pick_one(*LARGE_EXTENTS)
        self.max_extent = self.pick_one(9, 20, 20, 37)  # The bound on ordinary extents.
        c_index_types = () if self.is_fortran else (I64, I64, U64, U32)
        self.index_type = self.pick_one(I32, I32, I32, I64, *c_index_types)
        # Most kernels have few variations, so that one unsupported source form rarely causes
        # the whole nest to be rejected.
        self._variation_rate = self.pick_one(0, 0.3, 1, 1, 2.5)
        self._indirect = (
            self.pick_one(Location.STRUCT, Location.GLOBAL) if self.draw_c_variation(0.2) else None
        )
        self.checks_bounds = self.draw_c_variation(0.1)
        # If true, some subscripts and loop bounds differ from the family's pattern.
        self.is_perturbed = self.draw_bool(0.2)
        self._hinted = self.draw_bool(0.15)
        self._long_extents = self.pick_one(0, 1, 2, 2)
        self._numbers = count()

    def use_element(self, element: CType) -> None:
        self.element = element
        self.math = Arithmetic(self.rng, element, self.settings.language)

    def limit_extents(self, small: int, large: int) -> None:
        """Bounds later extents: by `large` under default options, and otherwise by `small`."""
        self.max_extent = min(self.max_extent, small)
        self._large_extent = large

    def draw_perturbation(self) -> bool:
        return self.is_perturbed and self.draw_bool(0.12)

    def pick_one(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def draw_bool(self, probability: float) -> bool:
        return self.rng.random() < probability

    def draw_variation(self, probability: float) -> bool:
        """Returns whether to use a non-canonical source form."""
        return self.draw_bool(probability * self._variation_rate)

    def draw_c_variation(self, probability: float) -> bool:
        """Like `draw_variation`, for a source form that only C has."""
        return not self.is_fortran and self.draw_variation(probability)

    def shuffle_copy(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def create_name(self, stem: str, location: Location = Location.LOCAL) -> str:
        suffix = f"_{self.seed}" if location is Location.GLOBAL else ""
        return f"{stem}{next(self._numbers)}{suffix}"

    def pick_location(self) -> Location:
        return self._indirect if self._indirect and self.draw_bool(0.7) else Location.PARAMETER

    def pick_other_element(self) -> CType:
        return self.rng.choice(FLOATS if self.element.floating else self.integer_types)

    def create_integer(
        self, stem: str, role: Role, nominal: Index = ZERO, type_: CType | None = None
    ) -> Var:
        location = self.pick_location()
        return Var(
            self.create_name(stem, location), type_ or self.index_type, role, location, nominal
        )

    def create_extent(self) -> Index:
        if self.draw_variation(0.07):
            return tree.Const(self.pick_one(2, 3, 4, self.max_extent))
        limit = ZERO
        if self.settings.has_default_options:
            limit = tree.Const(self._large_extent)
        elif self._long_extents and self.draw_bool(0.65):
            self._long_extents -= 1
            limit = tree.Const(self.pick_one(*LONG_EXTENTS))
        return self.create_integer("n", Role.EXTENT, limit, self._pick_iterator_type())

    def create_time_axis(self) -> Axis:
        """Returns a loop over time steps, whose extent is always small."""
        return self.create_axis(self.create_integer("steps", Role.EXTENT))

    def create_scalar(self) -> Value:
        return tree.Scalar(self.create_name("s"))

    def build_sum(self, axis: Axis, term: Value) -> tuple[Value, Block]:
        """Returns a scalar, and statements that sum `term` into it along `axis`."""
        total = self.create_scalar()
        loop = self.build_nest([axis], tree.Assign(total, self.math.add(total, term)))
        return total, (tree.Assign(total, self.math.create_literal(0)), *loop)

    def create_axis(
        self, end: Index, start: Index | int = 0, *, down: bool = False, independent: bool = False
    ) -> Axis:
        """Returns a loop over [start, end), which may be reversed, strided, shifted or hinted.

        An `independent` loop will carry no reduction.
        """
        start = tree.to_index(start)
        if self.draw_perturbation():
            start, end = self.pick_one((start + 1, end), (start, end + 1))
        axis = self._create_unhinted_axis(end, start, down)
        if not (self._hinted and self.draw_bool(0.4)):
            return axis
        # Under fast contraction, a hint that asks for vectors may also change what is fused.
        is_exact = independent and not self.is_perturbed and not self.settings.has_fast_contraction
        may_reorder = not self.element.floating or is_exact
        hint = self.pick_one(*EXACT_HINTS, *REORDERING_HINTS * may_reorder)
        return Axis(replace(axis.header, hint=hint), axis.index)

    def _create_unhinted_axis(self, end: Index, start: Index, down: bool) -> Axis:
        type_, origin = self._pick_iterator_type(), None
        invariant = all(var.role is not Role.INDUCTION for var in tree.find_named(end, Var))
        if invariant and start == ZERO and self.draw_c_variation(0.04):
            start = origin = self.create_integer("from", Role.ORIGIN, end, type_)
            end = self.create_integer("to", Role.EXACT, tree.Cast(type_, origin + end), type_)
        iterator = Var(self.create_name("i"), type_, Role.INDUCTION)
        index = iterator - origin if origin else iterator
        step = self.pick_one(2, 2, 3) if self.draw_variation(0.04) else 1
        until = "!=" if step == 1 and self.draw_variation(0.08) else None

        if down == self.draw_variation(0.05):
            if not until and self.draw_variation(0.06):
                return Axis(tree.For(iterator, start, "<=", end - 1, step), index)
            return Axis(tree.For(iterator, start, until or "<", end, step), index)
        if type_.signed and start.ctype.signed and not until:
            return Axis(tree.For(iterator, end - 1, ">=", start, -step), index)
        return Axis(tree.For(iterator, end, until or ">", start, -1), index - 1)

    def create_triangular_axis(self, outer: Index, end: Index) -> Axis:
        """Returns a loop that, with `outer`, covers a triangle or a band of [0, end)^2."""
        low = tree.Arith("max", self.cast_to_signed(outer) - self.pick_one(1, 2, 4), ZERO)
        high = tree.Arith("min", outer + self.pick_one(1, 3, 5), end)
        half = tree.Arith("/", outer, tree.Const(2))
        triangles = [(outer, ZERO), (outer + 1, ZERO), (end, outer), (end, outer + 1)]
        return self.create_axis(
            *self.pick_one(*triangles, *triangles, (high, low), (high, ZERO), (end, half))
        )

    def build_nest(self, axes: Sequence[Axis], *body: Statement) -> Block:
        for axis in reversed(axes):
            loop = replace(axis.header, body=body)
            if self.draw_c_variation(0.08):
                loop = introduce_pointers(loop, self.create_name("p"))
            body = (loop,)
        return body

    def build_bounds_check(self, subscript: Index, extent: Index) -> Statement:
        size = self.create_integer("size", Role.PADDED, extent)
        if self.draw_bool(0.5):
            test = tree.Condition(">=", (tree.Cast(U64, subscript), tree.Cast(U64, size)))
        else:
            test = tree.Condition(
                "||",
                (tree.Condition("<", (subscript, ZERO)), tree.Condition(">=", (subscript, size))),
            )
        return tree.If(test, (tree.Fail(),))

    def _pick_iterator_type(self) -> CType:
        types = (I32, I64) if self.is_fortran else INTEGERS
        return self.rng.choice(types) if self.draw_variation(0.06) else self.index_type

    def cast_to_signed(self, value: Index) -> Index:
        return value if value.ctype in (I32, I64) else tree.Cast(I64, value)
