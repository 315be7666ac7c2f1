"""In-place solvers: contractions whose result and operands share one matrix."""

from .builder import Axis, Builder
from .contractions import build_extremum_update
from .tensors import Storage, Tensor
from .tree import ALPHA, Assign, Block, Index, Statement, Value


def _build_subtraction(
    builder: Builder, matrix: Tensor, element: list[Index], term: Value
) -> Statement:
    return matrix.assign_element(element, builder.math.subtract(matrix(*element), term))


def _build_elimination(
    builder: Builder, matrix: Tensor, element: list[Index], k: Axis, term: Value
) -> Block:
    """Builds `matrix[element] -= term` over `k`: in memory, in a scalar, or as a separate sum."""
    if builder.draw_bool(0.5):
        return builder.build_nest([k], _build_subtraction(builder, matrix, element, term))
    if builder.draw_bool(0.3):
        dot, loop = builder.build_sum(k, term)
        return (*loop, _build_subtraction(builder, matrix, element, dot))
    rest = builder.create_scalar()
    return (
        Assign(rest, matrix(*element)),
        *builder.build_nest([k], Assign(rest, builder.math.subtract(rest, term))),
        matrix.assign_element(element, rest),
    )


def _build_division(
    builder: Builder, matrix: Tensor, element: list[Index], pivot: Value
) -> Statement:
    return matrix.assign_element(element, builder.math.apply_binary("/", matrix(*element), pivot))


class _Factors:
    """The steps of LU, Cholesky or LDL, which the three loop orders share."""

    def __init__(self, builder: Builder, storage: Storage) -> None:
        self.builder, self.n = builder, builder.create_extent()
        self.a = storage.create_tensor(self.n, self.n)
        self.kind = builder.pick_one("lu", "cholesky", "ldl")

    def build_dominant_diagonal(self) -> Block:
        """Without a dominant diagonal, Cholesky overflows and NaNs hide every difference."""
        builder, i = self.builder, self.builder.create_axis(self.n)
        if self.kind != "cholesky" or builder.draw_bool(0.3):
            return ()
        return builder.build_nest(
            [i],
            _build_subtraction(
                builder, self.a, [i.index, i.index], builder.math.create_literal(-100)
            ),
        )

    def create_term(self, i: Index, j: Index, k: Index) -> Value:
        a, multiply = self.a, self.builder.math.multiply
        left = multiply(a(i, k), a(k, k)) if self.kind == "ldl" else a(i, k)
        return multiply(left, a(k, j) if self.kind == "lu" else a(j, k))

    def build_entry(self, i: Index, j: Index, reduction_extent: Index) -> Block:
        k = self.builder.create_axis(reduction_extent)
        return _build_elimination(self.builder, self.a, [i, j], k, self.create_term(i, j, k.index))

    def build_pivot(self, k: Index) -> Block:
        if self.kind != "cholesky":
            return ()
        return (self.a.assign_element([k, k], self.builder.math.take_root(self.a(k, k))),)

    def finish_column(self, k: Index) -> Block:
        builder, i = self.builder, self.builder.create_axis(self.n, k + 1)
        return self.build_pivot(k) + builder.build_nest(
            [i], _build_division(builder, self.a, [i.index, k], self.a(k, k))
        )


def build_dot_product_factors(builder: Builder, storage: Storage) -> Block:
    f = _Factors(builder, storage)
    i = builder.create_axis(f.n)
    j = builder.create_axis(i.index)
    scale = _build_division(builder, f.a, [i.index, j.index], f.a(j.index, j.index))
    row = builder.build_nest([j], *f.build_entry(i.index, j.index, j.index), scale)
    if f.kind == "lu":
        j = builder.create_axis(f.n, i.index)
        row += builder.build_nest([j], *f.build_entry(i.index, j.index, i.index))
    else:
        row += f.build_entry(i.index, i.index, i.index) + f.build_pivot(i.index)
    return f.build_dominant_diagonal() + builder.build_nest([i], *row)


def build_left_looking_factors(builder: Builder, storage: Storage) -> Block:
    f = _Factors(builder, storage)
    j = builder.create_axis(f.n)
    k = builder.create_axis(j.index)
    i = builder.create_axis(f.n, k.index + 1 if f.kind == "lu" else j.index)
    if f.kind == "lu" or builder.draw_bool(0.5):
        column = builder.build_nest(
            [k, i],
            _build_subtraction(
                builder, f.a, [i.index, j.index], f.create_term(i.index, j.index, k.index)
            ),
        )
    else:
        column = builder.build_nest([i], *f.build_entry(i.index, j.index, j.index))
    return f.build_dominant_diagonal() + builder.build_nest([j], *column, *f.finish_column(j.index))


def build_right_looking_factors(builder: Builder, storage: Storage) -> Block:
    f = _Factors(builder, storage)
    k = builder.create_axis(f.n)
    i, j = builder.create_axis(f.n, k.index + 1), builder.create_axis(f.n, k.index + 1)
    if f.kind == "lu":
        trailing = builder.shuffle_copy([i, j])
    elif builder.draw_bool(0.5):
        trailing = [i, j := builder.create_axis(i.index + 1, k.index + 1)]
    else:
        trailing = [j, i := builder.create_axis(f.n, j.index)]
    update = builder.build_nest(
        trailing,
        _build_subtraction(
            builder, f.a, [i.index, j.index], f.create_term(i.index, j.index, k.index)
        ),
    )
    return f.build_dominant_diagonal() + builder.build_nest([k], *f.finish_column(k.index), *update)


def build_substitution(builder: Builder, storage: Storage) -> Block:
    """A triangular solve or, with the rows taken the other way, a multiply."""
    m, widths = (
        builder.create_extent(),
        [builder.create_extent() for _ in range(builder.pick_one(0, 1, 1))],
    )
    a, x = storage.create_tensor(m, m), storage.create_tensor(m, *widths)
    i, sides = (
        builder.create_axis(m, down=builder.draw_bool(0.5)),
        [builder.create_axis(n) for n in widths],
    )
    k = (
        builder.create_axis(i.index)
        if builder.draw_bool(0.5)
        else builder.create_axis(m, i.index + 1)
    )
    own, other = ([row.index, *(j.index for j in sides)] for row in (i, k))
    factor = a(*builder.shuffle_copy([i.index, k.index]))
    last = _build_division(builder, x, own, builder.pick_one(a(i.index, i.index), ALPHA))
    if builder.draw_bool(0.25):
        push = _build_subtraction(builder, x, other, builder.math.multiply(factor, x(*own)))
        return builder.build_nest(
            [i],
            *builder.build_nest(sides, last),
            *builder.build_nest(builder.shuffle_copy([k, *sides]), push),
        )
    body = _build_elimination(builder, x, own, k, builder.math.multiply(factor, x(*other)))
    return builder.build_nest(builder.shuffle_copy([i, *sides]), *body, last)


def build_gram_schmidt(builder: Builder, storage: Storage) -> Block:
    m, n = builder.create_extent(), builder.create_extent()
    v, r = storage.create_tensor(m, n), storage.create_tensor(n, n)
    k, i = builder.create_axis(n), builder.create_axis(m)
    looks_right = builder.draw_bool(0.5)
    j = builder.create_axis(n, k.index + 1) if looks_right else builder.create_axis(k.index)
    done, fresh = (k.index, j.index) if looks_right else (j.index, k.index)

    squares, measure = builder.build_sum(
        i, builder.math.multiply(v(i.index, k.index), v(i.index, k.index))
    )
    scale = builder.build_nest(
        [i], _build_division(builder, v, [i.index, k.index], r(k.index, k.index))
    )
    normalise = (
        *measure,
        r.assign_element([k.index, k.index], builder.math.take_root(squares)),
        *scale,
    )
    overlap, dot = builder.build_sum(i, builder.math.multiply(v(i.index, done), v(i.index, fresh)))
    remove = _build_subtraction(
        builder, v, [i.index, fresh], builder.math.multiply(overlap, v(i.index, done))
    )
    project = builder.build_nest(
        [j], *dot, r.assign_element([done, fresh], overlap), *builder.build_nest([i], remove)
    )
    return builder.build_nest([k], *(normalise + project if looks_right else project + normalise))


def build_shortest_paths(builder: Builder, storage: Storage) -> Block:
    n = builder.create_extent()
    d, (k, i, j) = storage.create_tensor(n, n), (builder.create_axis(n) for _ in range(3))
    through = builder.math.apply_binary(
        builder.pick_one("+", "+", "+", "max"), d(i.index, k.index), d(k.index, j.index)
    )
    step = build_extremum_update(
        builder, d.create_access(i.index, j.index), d(i.index, j.index), through, "min"
    )
    order = (
        builder.shuffle_copy([k, i, j])
        if builder.draw_bool(0.15)
        else [k, *builder.shuffle_copy([i, j])]
    )
    return builder.build_nest(order, step)


def build_interval_program(builder: Builder, storage: Storage) -> Block:
    n, goal = builder.create_extent(), builder.pick_one("min", "max")
    # `bounds` cannot see that a start and a span add up to less than n.
    table = storage.create_tensor(n * 2, n * 2)
    match builder.rng.randrange(3):
        case 0:
            outer = builder.create_axis(n, down=True)
            inner = builder.create_axis(n, outer.index + 1)
            i, j = outer.index, inner.index
        case 1:
            outer = builder.create_axis(n)
            inner = builder.create_axis(outer.index, down=True)
            i, j = inner.index, outer.index
        case _:
            outer = builder.create_axis(n, 1)
            inner = builder.create_axis(n - outer.index)
            i, j = inner.index, inner.index + outer.index
    k = builder.create_axis(j, i + builder.pick_one(0, 1))
    split = builder.math.add(table(i, k.index), table(k.index + builder.pick_one(0, 1, 1), j))
    if builder.draw_bool(0.3):
        best = builder.create_scalar()
        search = builder.build_nest([k], build_extremum_update(builder, best, best, split, goal))
        charged = builder.math.add(best, storage.create_tensor(n * 2)(j))
        return builder.build_nest(
            [outer, inner],
            Assign(best, table(i, j)),
            *search,
            table.assign_element([i, j], charged),
        )
    neighbours = [table(i + 1, j), table(i, j - 1), builder.math.add(table(i + 1, j - 1), ALPHA)]
    *first, last = (
        build_extremum_update(builder, table.create_access(i, j), table(i, j), candidate, goal)
        for candidate in [*neighbours[: builder.pick_one(0, 0, 2, 3)], split]
    )
    return builder.build_nest([outer, inner], *first, *builder.build_nest([k], last))
