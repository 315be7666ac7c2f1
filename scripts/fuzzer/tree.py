"""A kernel as an immutable tree.

`Index` expressions decide addresses and trip counts, so `bounds` tracks them. `Value`
expressions are defined for every input, so nothing needs to know what they compute.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar, cast

from .ctype import I32, CType, get_common_type


class Node:
    __match_args__: tuple[str, ...]


N = TypeVar("N", bound=Node)


class Language(Enum):
    C = "c"
    FORTRAN = "fortran"


class DummyKind(Enum):
    """How a Fortran kernel declares an array argument."""

    EXPLICIT_SHAPE = auto()
    ASSUMED_SHAPE = auto()
    CONTIGUOUS = auto()  # Assumed-shape, with the attribute `contiguous`.


class Location(Enum):
    """Where a kernel finds an integer or a base pointer."""

    PARAMETER = auto()
    STRUCT = auto()
    GLOBAL = auto()
    LOCAL = auto()


class Role(Enum):
    """What an integer is for, which decides the values that calls give it."""

    INDUCTION = auto()
    EXTENT = auto()  # A long one goes up to `nominal`.
    SHIFT = auto()  # A small offset.
    KEY = auto()  # Appears in conditions only, so it can be anything.
    ORIGIN = auto()  # The start of a loop of `nominal` iterations.
    EXACT = auto()  # Ordinarily equals `nominal`.
    PADDED = auto()  # Ordinarily `nominal` or a little more.


class Index(Node):
    def __add__(self, other: Index | int) -> Index:
        other = to_index(other)
        if self == ZERO:
            return other
        return self if other == ZERO else Arith("+", self, other)

    def __sub__(self, other: Index | int) -> Index:
        return self if to_index(other) == ZERO else Arith("-", self, to_index(other))

    def __mul__(self, other: Index | int) -> Index:
        other = to_index(other)
        if ZERO in (self, other):
            return ZERO
        if self == ONE:
            return other
        return self if other == ONE else Arith("*", self, other)

    @cached_property
    def ctype(self) -> CType:
        match self:
            case Var() | Cast():
                return self.type
            case Arith():
                return get_common_type(self.left.ctype, self.right.ctype)
        return I32


@dataclass(frozen=True)
class Const(Index):
    value: int


ZERO = Const(0)
ONE = Const(1)


def to_index(value: Index | int) -> Index:
    return Const(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class Var(Index):
    name: str
    type: CType
    role: Role
    location: Location = Location.LOCAL
    nominal: Index = ZERO


@dataclass(frozen=True)
class Arith(Index):
    """One of + - * / % min max. A divisor is positive, and invariant."""

    operator: str
    left: Index
    right: Index


@dataclass(frozen=True)
class Cast(Index):
    type: CType
    operand: Index


@dataclass(frozen=True)
class Array(Node):
    name: str
    element: CType
    location: Location
    shape: tuple[Index, ...] = ()  # The extents after the first.
    row_pointers: bool = False
    fields: str = ""  # One letter for each member of a struct. Complex in Fortran.
    restrict: bool = False
    optional: bool = False
    # A local array is a view at a run-time offset from `parent`, or else on the stack.
    parent: Array | None = None
    dummy_kind: DummyKind = DummyKind.EXPLICIT_SHAPE

    @property
    def is_on_stack(self) -> bool:
        return self.location is Location.LOCAL and self.parent is None


STACK_ELEMENTS = 128


class Value(Node):
    pass


@dataclass(frozen=True)
class Scalar(Value):
    """One of `COEFFICIENTS`, or a local variable."""

    name: str


ALPHA, BETA = COEFFICIENTS = Scalar("alpha"), Scalar("beta")


@dataclass(frozen=True)
class Access(Value):
    array: Array
    subscripts: tuple[Index, ...]
    field: str = ""


@dataclass(frozen=True)
class PointerVariable(Value):
    """A pointer that starts at `start` and moves with the loop of `iterator`."""

    name: str
    iterator: Var
    start: Access
    step: Index


@dataclass(frozen=True)
class Literal(Value):
    type: CType
    value: float


@dataclass(frozen=True)
class Operation(Value):
    """An operation with a result of `type`. Integer arithmetic wraps.

    `operator` is one of + - * / & | ^ min max select negate halve convert truncate conjg, or
    the name of a libm function. Only `truncate`, from floating point to int, needs a guard.
    """

    operator: str
    type: CType
    operands: tuple[Node, ...]

    @property
    def range_check(self) -> Condition:
        """The condition under which `truncate` is defined."""
        [operand] = self.operands
        bounds = (("<", Const(1 << 30)), (">", Const(-1 << 30)))
        return Condition(
            "&&", tuple(Condition(operator, (operand, bound)) for operator, bound in bounds)
        )


@dataclass(frozen=True)
class Condition(Node):
    """A comparison, `&&`, `||`, or `bit`, which tests the bit at the second operand."""

    operator: str
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Present(Node):
    """True when an optional array is not null."""

    array: Array


class Statement(Node):
    pass


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Assign(Statement):
    target: Value
    value: Value


@dataclass(frozen=True)
class BulkTransfer(Statement):
    """A memcpy of `count` elements or, without a source, a memset to zero."""

    target: Access
    count: Index
    source: Access | None = None


@dataclass(frozen=True)
class BufferSwap(Statement):
    """Each base pointer takes the value of the next, and the last that of the first."""

    arrays: tuple[Array, ...]


@dataclass(frozen=True)
class Fail(Statement):
    pass


@dataclass(frozen=True)
class If(Statement):
    condition: Condition | Present
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class For(Statement):
    iterator: Var
    first: Index
    comparison: str
    limit: Index
    step: int
    body: Block = ()
    hint: str = ""  # What follows `#pragma clang loop`.

    @cached_property
    def pointers(self) -> list[PointerVariable]:
        return [c for c in find_named(self, PointerVariable) if c.iterator == self.iterator]


@dataclass(frozen=True)
class Kernel(Node):
    name: str
    language: Language
    element: CType
    body: Block

    @cached_property
    def integers(self) -> list[Var]:
        """The inputs, each after those that its nominal value depends on."""
        return [var for var in find_named(self, Var) if var.role is not Role.INDUCTION]

    @cached_property
    def arrays(self) -> list[Array]:
        """The arrays that live in the pool, views after their parents."""
        return [array for array in find_named(self, Array) if not array.is_on_stack]


def get_children(node: Node) -> Iterator[tuple[str, Any]]:
    """Yields the fields of `node` that hold a node or a tuple of nodes."""
    for name in node.__match_args__:
        part = getattr(node, name)
        if isinstance(part, (Node, tuple)):
            yield name, part


def replace_fields(node: N, **changes: object) -> N:
    return cast(N, replace(cast(Any, node), **changes))


Named = TypeVar("Named", Var, Array, Scalar, PointerVariable)


def find_named(root: Node, kind: type[Named]) -> list[Named]:
    """Returns the distinct nodes of type `kind` under `root`, in post-order."""
    found: dict[str, Named] = {}
    seen: set[int] = set()

    def visit_node(node: Node) -> None:
        seen.add(id(node))
        for _, part in get_children(node):
            for child in part if isinstance(part, tuple) else (part,):
                if id(child) not in seen:
                    visit_node(child)
        if isinstance(node, kind):
            found.setdefault(node.name, node)

    visit_node(root)
    return list(found.values())


def rewrite_nodes(node: N, rule: Callable[[Node], Node | None]) -> N:
    """Replaces the outermost nodes for which `rule` has a replacement."""
    if (replacement := rule(node)) is not None:
        return cast(N, replacement)
    changes = {
        name: tuple(rewrite_nodes(child, rule) for child in part)
        if isinstance(part, tuple)
        else rewrite_nodes(part, rule)
        for name, part in get_children(node)
    }
    return replace_fields(node, **changes) if changes else node


def substitute_variable(node: N, var: Var, value: Index) -> N:
    return rewrite_nodes(node, lambda old: value if old == var else None)
