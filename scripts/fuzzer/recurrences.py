"""Recurrences along the rows of a grid, its columns, or both."""

from collections.abc import Callable
from itertools import pairwise

from .builder import Builder
from .contractions import build_extremum_update
from .tensors import Storage
from .tree import ALPHA, ZERO, Assign, Block, Condition, If, Index

# Maps a position along the current row or column to subscripts.
SubscriptMap = Callable[[Index], list[Index]]


def _build_line_loops(
    builder: Builder, extents: list[Index], build_line: Callable[[SubscriptMap, Index], Block]
) -> Block:
    """Applies `build_line` to each row, to each column, or to both in turn."""

    def build_direction(direction: int) -> Block:
        across, length = extents[::direction]
        axis = builder.create_axis(across)
        return builder.build_nest(
            [axis], *build_line(lambda x: [axis.index, x][::direction], length)
        )

    directions = builder.pick_one([1], [1], [-1], [1, -1], [-1, 1])
    body = tuple(loop for direction in directions for loop in build_direction(direction))
    return builder.build_nest([builder.create_time_axis()] if builder.draw_bool(0.2) else [], *body)


def build_recursive_filter(builder: Builder, storage: Storage) -> Block:
    math, extents = builder.math, [builder.create_extent(), builder.create_extent()]
    source = storage.create_tensor(*extents)
    target = builder.pick_one(source, storage.create_tensor(*extents))
    state = [builder.create_scalar() for _ in range(builder.pick_one(1, 2, 2, 3))]

    def build_line(map_subscripts: SubscriptMap, length: Index) -> Block:
        body: Block = ()
        for down in builder.pick_one([False], [True], [False, True]):
            x, fresh = builder.create_axis(length, down=down), builder.create_scalar()
            value = builder.pick_one(source, source, target)(*map_subscripts(x.index))
            for previous in state:
                value = math.add(
                    value,
                    math.multiply(math.create_literal(builder.pick_one(0.3, -0.3, 1)), previous),
                )
            shifts = [Assign(older, newer) for newer, older in pairwise([fresh, *state])]
            # State that is not reset makes each line depend on the previous one.
            first = builder.pick_one(
                math.create_literal(0), math.create_literal(0), source(*map_subscripts(ZERO))
            )
            body += tuple(Assign(previous, first) for previous in state if builder.draw_bool(0.95))
            body += builder.build_nest(
                [x],
                Assign(fresh, value),
                target.assign_element(map_subscripts(x.index), fresh),
                *shifts[::-1],
            )
        return body

    return _build_line_loops(builder, extents, build_line)


def build_tridiagonal(builder: Builder, storage: Storage) -> Block:
    math, extents = builder.math, [builder.create_extent(), builder.create_extent()]
    u, coupling = storage.create_tensor(*extents), storage.create_tensor(*extents)
    grid = storage.create_tensor(*extents) if builder.draw_bool(0.5) else None

    def build_line(map_subscripts: SubscriptMap, length: Index) -> Block:
        ratio = grid or storage.create_scratch_row(length)

        def map_ratio_subscripts(x: Index) -> list[Index]:
            return map_subscripts(x) if grid else [x]

        x, pivot = builder.create_axis(length, 1), builder.create_scalar()
        coefficient = builder.pick_one(coupling(*map_subscripts(x.index)), math.draw_constant())
        pushed = math.add(
            u(*map_subscripts(x.index)), math.multiply(coefficient, u(*map_subscripts(x.index - 1)))
        )
        forwards = builder.build_nest(
            [x],
            Assign(
                pivot,
                math.subtract(
                    math.create_literal(4),
                    math.multiply(coefficient, ratio(*map_ratio_subscripts(x.index - 1))),
                ),
            ),
            ratio.assign_element(
                map_ratio_subscripts(x.index), math.apply_binary("/", coefficient, pivot)
            ),
            u.assign_element(map_subscripts(x.index), math.apply_binary("/", pushed, pivot)),
        )
        x = builder.create_axis(builder.cast_to_signed(length) - 1, down=True)
        pulled = math.multiply(
            ratio(*map_ratio_subscripts(x.index)), u(*map_subscripts(x.index + 1))
        )
        backwards = builder.build_nest(
            [x],
            u.assign_element(
                map_subscripts(x.index), math.add(u(*map_subscripts(x.index)), pulled)
            ),
        )
        return (
            ratio.assign_element(map_ratio_subscripts(ZERO), math.create_literal(0)),
            *forwards,
            *backwards,
        )

    return _build_line_loops(builder, extents, build_line)


def build_alignment(builder: Builder, storage: Storage) -> Block:
    """A 2-D dynamic program: each element depends on those above it and to its left."""
    math, m, n = builder.math, builder.create_extent(), builder.create_extent()
    table, i, j = (
        storage.create_tensor(m + 1, n + 2),
        builder.create_axis(m),
        builder.create_axis(n),
    )
    left, right = storage.create_tensor(m)(i.index), storage.create_tensor(n)(j.index)
    element, goal = [i.index + 1, j.index + 1], builder.pick_one("min", "max")
    same = Condition(builder.pick_one("==", "<"), (left, right))
    cost = builder.pick_one(
        math.select(same, math.create_literal(0), ALPHA), math.subtract(left, right)
    )
    diagonal = math.add(table(i.index, j.index), cost)
    above, before = (
        table(i.index, j.index + builder.pick_one(1, 1, 1, 2)),
        table(i.index + 1, j.index),
    )
    gap = math.add(math.apply_binary(goal, above, before), math.draw_constant())
    body = builder.pick_one(
        (table.assign_element(element, math.apply_binary(goal, diagonal, gap)),),
        (
            table.assign_element(element, gap),
            build_extremum_update(
                builder, table.create_access(*element), table(*element), diagonal, goal
            ),
        ),
        (
            If(
                same,
                (table.assign_element(element, diagonal),),
                (table.assign_element(element, gap),),
            ),
        ),
    )
    if builder.draw_bool(0.5):
        return builder.build_nest(builder.shuffle_copy([i, j]), *body)
    top = builder.build_nest([j], table.assign_element([ZERO, j.index + 1], math.convert(j.index)))
    return top + builder.build_nest(
        [i],
        table.assign_element([i.index + 1, ZERO], math.convert(i.index)),
        *builder.build_nest([j], *body),
    )
