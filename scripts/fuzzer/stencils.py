"""Stencils in one to three dimensions, most of them over several steps of time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .builder import Axis, Builder
from .tensors import Storage, Tensor
from .tree import Arith, Block, BufferSwap, Condition, Const, If, Index, Role, Statement, Value

# The boundary conditions that map a subscript back into the grid.
FOLDED = ("periodic", "clamped", "mirrored")


def _fold_subscript(builder: Builder, boundary_kind: str, x: Index, n: Index) -> Index:
    """Maps `x`, which may lie slightly outside [0, n), into that range."""
    n = builder.cast_to_signed(n)
    match boundary_kind:
        case "periodic":
            return builder.pick_one(Arith("%", x + n, n), Arith("%", Arith("%", x, n) + n, n))
        case "clamped":
            return Arith("min", Arith("max", x, Const(0)), n - 1)
        case _:
            return Arith("min", Arith("max", x, x * -1), n * 2 - 1 - x)


@dataclass(frozen=True)
class _Field:
    """A tensor, or the plane of it that `prefix` selects."""

    tensor: Tensor
    prefix: tuple[Index, ...] = ()

    def __call__(self, point: Sequence[Index]) -> Value:
        return self.tensor(*self.prefix, *point)

    def assign_element(self, point: Sequence[Index], value: Value) -> Statement:
        return self.tensor.assign_element([*self.prefix, *point], value)


class _Grid:
    def __init__(self, builder: Builder, storage: Storage) -> None:
        self.builder, self.storage = builder, storage
        rank = builder.pick_one(1, 2, 2, 2, 3)
        builder.limit_extents(*{1: (37, 200_000), 2: (37, 600), 3: (10, 72)}[rank])
        self.extents = [builder.create_extent() for _ in range(rank)]
        self.radius = builder.pick_one(1, 1, 1, 2)
        self.boundary_kind = builder.pick_one(
            "kept", "kept", "kept", "kept", "set", "ghost", "tested", *FOLDED
        )
        self.time = builder.create_time_axis()

    def create_field(self) -> _Field:
        return _Field(self.storage.create_tensor(*self.extents))

    def build_loops(
        self, margin: int, body: Callable[[list[Index]], Statement], hints: bool
    ) -> Block:
        builder = self.builder
        ends = [builder.cast_to_signed(n) - margin if margin else n for n in self.extents]
        axes = [builder.create_axis(end, margin, independent=hints) for end in ends]
        statement = body([axis.index for axis in axes])
        return builder.build_nest(
            builder.shuffle_copy(axes) if builder.draw_bool(0.2) else axes, statement
        )

    def draw_neighbour(self, i: Index, n: Index) -> Index:
        builder = self.builder
        step = builder.pick_one(0, builder.rng.randint(-self.radius, self.radius))
        if (
            step
            and self.boundary_kind in FOLDED
            and (self.boundary_kind == "mirrored" or builder.draw_bool(0.3))
        ):
            return _fold_subscript(builder, self.boundary_kind, builder.cast_to_signed(i) + step, n)
        if step and self.boundary_kind == "periodic":
            return Arith("%", i + step if step > 0 else i + n * -step + step, n)
        if step and self.boundary_kind == "clamped":
            moved = builder.cast_to_signed(i) + step
            return Arith("min", moved, n - 1) if step > 0 else Arith("max", moved, Const(0))
        return i + step

    def combine_neighbours(self, sources: Sequence[_Field], centre: list[Index]) -> Value:
        builder = self.builder
        points = [
            builder.pick_one(*sources)(list(map(self.draw_neighbour, centre, self.extents)))
            for _ in range(builder.pick_one(2, 3, 3, 4, 5, 5, 7))
        ]
        if builder.draw_bool(0.3):
            return builder.math.combine_operands(points)
        value = points[0]
        for point in points[1:]:
            value = builder.math.add(value, point)
        return builder.math.multiply(builder.math.draw_constant(), value)

    def build_boundary(self, field: _Field) -> Block:
        """Sets one face: from the time, or from the far side of the grid."""
        builder = self.builder
        dimension = builder.rng.randrange(len(self.extents))
        axes: list[Axis] = [
            builder.create_axis(n) for d, n in enumerate(self.extents) if d != dimension
        ]

        def get_face_subscripts(position: Index) -> list[Index]:
            others = [axis.index for axis in axes]
            return [*others[:dimension], position, *others[dimension:]]

        last = builder.cast_to_signed(self.extents[dimension]) - 1
        border, far = builder.pick_one((Const(0), last - 1), (last, Const(1)))
        value = (
            field(get_face_subscripts(far))
            if self.boundary_kind == "ghost"
            else builder.math.convert(self.time.index)
        )
        return builder.build_nest(axes, field.assign_element(get_face_subscripts(border), value))

    def build_update_nest(self, target: _Field, *sources: _Field) -> Block:
        def build_update(centre: list[Index]) -> Statement:
            statement = target.assign_element(centre, self.combine_neighbours(sources, centre))
            if self.boundary_kind != "tested":
                return statement
            border = Condition("==", (self.builder.pick_one(*centre), Const(self.radius)))
            return If(border, (target.assign_element(centre, sources[0](centre)),), (statement,))

        margin = 0 if self.boundary_kind in FOLDED else self.radius
        body = self.build_loops(margin, build_update, hints=target not in sources)
        if self.boundary_kind in ("set", "ghost"):
            return self.builder.pick_one(
                self.build_boundary(target) + body, body + self.build_boundary(target)
            )
        return body

    def build_copy(self, target: _Field, source: _Field) -> Block:
        margin = self.builder.pick_one(0, self.radius)
        return self.build_loops(
            margin, lambda point: target.assign_element(point, source(point)), hints=True
        )

    def build_time_loop(self, body: Block) -> Block:
        once = (
            len(self.extents) > 1 and self.boundary_kind != "set" and self.builder.draw_bool(0.15)
        )
        return body if once else self.builder.build_nest([self.time], *body)


def build_stencil(builder: Builder, storage: Storage) -> Block:
    grid = _Grid(builder, storage)
    old, new = grid.create_field(), grid.create_field()
    match builder.rng.randrange(6):
        case 0 | 1:
            body = grid.build_update_nest(new, old) + grid.build_update_nest(old, new)
        case 2 | 3:
            body = grid.build_update_nest(new, old) + grid.build_copy(old, new)
        case 4:
            other = grid.create_field()
            body = (
                grid.build_update_nest(new, old)
                + grid.build_update_nest(other, old)
                + grid.build_update_nest(old, new, other)
            )
        case _:
            body = grid.build_update_nest(new, old)
    return grid.build_time_loop(body)


def build_time_planes(builder: Builder, storage: Storage) -> Block:
    """Time is a subscript: whole, or modulo a few planes."""
    grid, planes = _Grid(builder, storage), builder.pick_one(2, 2, 2, 3, None)
    tensor = storage.create_tensor(Const(planes or 1), *grid.extents)
    times = [grid.time.index + step for step in range(planes or 2)]
    *past, future = (
        _Field(tensor, (Arith("%", t, Const(planes)) if planes else t,)) for t in times
    )
    return builder.build_nest([grid.time], *grid.build_update_nest(future, *past))


def build_swapped_buffers(builder: Builder, storage: Storage) -> Block:
    """The buffers are swapped after each step, and the last result may then be copied out."""
    grid = _Grid(builder, storage)
    first = grid.create_field()
    while (array := first.tensor.array).row_pointers or array.parent or array.fields:
        first = grid.create_field()
    first.tensor.array = replace(array, restrict=False)
    fields = [
        first,
        *(_Field(first.tensor.clone_layout()) for _ in range(builder.pick_one(1, 1, 2))),
    ]
    rotate = BufferSwap(tuple(field.tensor.array for field in fields))
    steps = builder.build_nest(
        [grid.time], *grid.build_update_nest(fields[-1], *fields[:-1]), rotate
    )
    return steps + (grid.build_copy(grid.create_field(), first) if builder.draw_bool(0.4) else ())


def build_in_place_sweep(builder: Builder, storage: Storage) -> Block:
    grid = _Grid(builder, storage)
    u = grid.create_field()
    nests = [
        grid.build_update_nest(u, u, u, builder.pick_one(u, grid.create_field()))
        for _ in range(builder.pick_one(1, 1, 1, 2))
    ]
    return grid.build_time_loop(tuple(loop for nest in nests for loop in nest))


def build_folded_window(builder: Builder, storage: Storage) -> Block:
    """A filter of any length along rows, which is folded back at their ends."""
    rows, columns, length = (
        builder.create_extent(),
        builder.create_extent(),
        builder.create_integer("taps", Role.EXTENT),
    )
    source, result = storage.create_tensor(rows, columns), storage.create_tensor(rows, columns)
    y, x, tap = builder.create_axis(rows), builder.create_axis(columns), builder.create_axis(length)
    reach = builder.pick_one(
        Const(0), Const(2), Arith("/", builder.cast_to_signed(length), Const(2))
    )
    moved = (
        builder.cast_to_signed(x.index) * builder.pick_one(1, 1, 1, 2)
        + builder.cast_to_signed(tap.index) * builder.pick_one(1, 1, -1)
        - reach
    )
    pixel = source(y.index, _fold_subscript(builder, builder.pick_one(*FOLDED), moved, columns))
    total, loop = builder.build_sum(
        tap, builder.math.multiply(storage.create_tensor(length)(tap.index), pixel)
    )
    return builder.build_nest([y, x], *loop, result.assign_element([y.index, x.index], total))
