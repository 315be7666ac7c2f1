"""Contractions, `C[I, J] = f(C[I, J], A[I, P], B[P, J])`, and nests that almost match them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import conditions, tree
from .builder import Axis, Builder
from .ctype import FLOATS
from .tensors import Storage, Tensor
from .tree import ALPHA, BETA, Assign, Block, If, Index, Role, Statement, Value


@dataclass
class Contraction:
    """`result[free] = f(result[free], left, right)`, reduced over `reduction_axes`."""

    result: Tensor
    free: list[Axis]  # In the order of the result's subscripts.
    reduction_axes: list[Axis]
    left: Value
    right: Value
    # Wraps the update, to add a condition or a neighbouring statement.
    wrap: Callable[[Statement], Block] = lambda update: (update,)
    # Further reduction loops, which stay innermost so that LLVM can unroll them.
    window: Sequence[Axis] = ()

    def build_update(self, builder: Builder, total: Value | None = None) -> Statement:
        """Returns one update of the result, or of its accumulator `total`."""
        target = total or self.result.create_access(*get_indices(self.free))
        old = total or self.result(*get_indices(self.free))
        if builder.draw_bool(0.12):
            candidate = builder.math.apply_binary(
                builder.pick_one("+", "+", "*", "min"), self.left, self.right
            )
            return build_extremum_update(builder, target, old, candidate)
        return Assign(target, draw_update(builder, old, self.left, self.right))

    def build_window_loops(self, builder: Builder, total: Value | None = None) -> Block:
        return builder.build_nest(self.window, *self.wrap(self.build_update(builder, total)))


def get_indices(axes: Sequence[Axis]) -> list[Index]:
    return [axis.index for axis in axes]


def build_extremum_update(
    builder: Builder, target: Value, old: Value, new: Value, goal: str = ""
) -> Statement:
    """Keeps the `min` or the `max` in `target`, which holds `old`: by `if`, `?:` or a call."""
    goal = goal or builder.pick_one("min", "max")
    if builder.draw_bool(0.3):
        return Assign(target, builder.math.apply_binary(goal, old, new))
    comparison = {"min": "<", "max": ">"}[goal] + builder.pick_one("", "", "=")
    better = tree.Condition(comparison, (new, old))
    if builder.draw_bool(0.5):
        return If(better, (Assign(target, new),))
    return Assign(target, builder.math.select(better, new, old))


def draw_update(builder: Builder, old: Value, left: Value, right: Value) -> Value:
    math = builder.math
    match builder.rng.randrange(17):
        case 0 | 1 | 2:
            return math.add(old, math.multiply(math.multiply(ALPHA, left), right))
        case 3:
            return math.subtract(old, math.multiply(left, right))
        case 4:
            return math.add(math.multiply(left, right), old)
        case 5 | 6:
            gap = math.subtract(left, right)
            return math.add(old, builder.pick_one(math.multiply(gap, gap), math.take_absolute(gap)))
        case 7:
            return math.apply_binary(
                math.draw_operator(), old, math.combine_operands([left, right])
            )
        case 8:
            return math.add(math.multiply(old, BETA), math.multiply(left, right))
    return math.add(old, math.multiply(left, right))


def _draw_loop_order(builder: Builder, axes: Sequence[Axis]) -> list[Axis]:
    """Returns `axes` in a random order in which each loop is inside those it depends on."""
    waiting, order = builder.shuffle_copy(axes), []
    while waiting:
        for axis in waiting:
            used = tree.find_named(axis.header, tree.Var)
            if not any(other.header.iterator in used for other in waiting if other != axis):
                waiting.remove(axis)
                order.append(axis)
                break
    return order


def _build_initialisation(builder: Builder, contraction: Contraction) -> Statement:
    element, old = get_indices(contraction.free), contraction.result(*get_indices(contraction.free))
    clear = contraction.result.assign_element(element, builder.math.create_literal(0))
    scale = contraction.result.assign_element(element, builder.math.multiply(old, BETA))
    if builder.draw_bool(0.2):
        return If(tree.Condition("==", (BETA, tree.ZERO)), (clear,), (scale,))
    return builder.pick_one(clear, scale)


def _build_epilogue(
    builder: Builder, storage: Storage, contraction: Contraction, total: Value
) -> Statement:
    math, element = builder.math, get_indices(contraction.free)
    scaled = math.multiply(ALPHA, total)
    if builder.draw_bool(0.2):
        bias = storage.create_tensor(tree.ONE, optional=True)
        biased = contraction.result.assign_element(element, math.add(total, bias(element[-1])))
        return If(
            tree.Present(bias.array),
            (biased,),
            (contraction.result.assign_element(element, total),),
        )
    blended = math.add(scaled, math.multiply(BETA, contraction.result(*element)))
    activated = math.apply_binary("max", total, math.create_literal(0))
    return contraction.result.assign_element(
        element, builder.pick_one(total, scaled, blended, blended, activated)
    )


def build_loops(builder: Builder, storage: Storage, contraction: Contraction) -> Block:
    """Returns the loops of `contraction`, with an optional prologue and epilogue."""
    old = contraction.result(*get_indices(contraction.free))
    if builder.draw_bool(0.3):
        total = builder.create_scalar()
        step = contraction.build_window_loops(builder, total)
        return builder.build_nest(
            _draw_loop_order(builder, contraction.free),
            Assign(
                total,
                builder.pick_one(
                    builder.math.create_literal(0), builder.math.create_literal(0), old
                ),
            ),
            *builder.build_nest(_draw_loop_order(builder, contraction.reduction_axes), *step),
            _build_epilogue(builder, storage, contraction, total),
        )

    order = _draw_loop_order(builder, contraction.free + contraction.reduction_axes)
    free_prefix = next(n for n, axis in enumerate(order) if axis in contraction.reduction_axes)
    shared = builder.pick_one(0, free_prefix, free_prefix)
    rest = [axis for axis in order[shared:] if axis in contraction.free]
    body = builder.build_nest(order[shared:], *contraction.build_window_loops(builder))
    if builder.draw_bool(0.4):
        body = _build_prologue(builder, contraction, rest) + body
    if builder.draw_bool(0.15):
        body += builder.build_nest(rest, _build_epilogue(builder, storage, contraction, old))
    return builder.build_nest(order[:shared], *body)


def _build_prologue(builder: Builder, contraction: Contraction, axes: list[Axis]) -> Block:
    row = contraction.free[-1]
    if axes and axes[-1] == row and not contraction.result.array.fields and builder.draw_bool(0.3):
        first = contraction.result.create_access(*get_indices(contraction.free[:-1]), tree.ZERO)
        return builder.build_nest(axes[:-1], tree.BulkTransfer(first, row.header.limit))
    return builder.build_nest(axes, _build_initialisation(builder, contraction))


def _create_element(storage: Storage, *dimensions: tuple[Index, Index]) -> Value:
    """Returns a new tensor's element at (subscript, extent) pairs."""
    return storage.create_tensor(*(n for _, n in dimensions))(*(i for i, _ in dimensions))


def _create_operand(builder: Builder, storage: Storage, *dimensions: tuple[Index, Index]) -> Value:
    """Like `_create_element`, but the dimensions may be permuted."""
    return _create_element(
        storage, *(builder.shuffle_copy(dimensions) if builder.draw_bool(0.6) else dimensions)
    )


def _create_contraction(
    builder: Builder, storage: Storage, i: Axis, j: Axis, k: Axis, extents: Sequence[Index]
) -> Contraction:
    m, n, p = extents
    left = _create_operand(builder, storage, (i.index, m), (k.index, p))
    right = _create_operand(builder, storage, (k.index, p), (j.index, n))
    if builder.draw_bool(0.08):
        left = builder.math.combine_operands(
            [left, _create_operand(builder, storage, builder.pick_one((i.index, m), (k.index, p)))]
        )
    contraction = Contraction(storage.create_tensor(m, n), [i, j], [k], left, right)
    if builder.checks_bounds:
        check = builder.build_bounds_check(
            *builder.pick_one((i.index, m), (j.index, n), (k.index, p))
        )
        contraction.wrap = lambda step: (check, step)
    return contraction


def build_product(builder: Builder, storage: Storage) -> Block:
    extents = (
        [builder.create_extent()] * 3
        if builder.draw_bool(0.2)
        else [builder.create_extent() for _ in range(3)]
    )
    i, j = (builder.create_axis(n, independent=True) for n in extents[:2])
    k = builder.create_axis(extents[2])
    return build_loops(builder, storage, _create_contraction(builder, storage, i, j, k, extents))


def build_triangular(builder: Builder, storage: Storage) -> Block:
    n = builder.create_extent()
    i = builder.create_axis(n)
    j = builder.create_triangular_axis(i.index, n) if builder.draw_bool(0.6) else None
    k = (
        builder.create_triangular_axis(builder.pick_one(i, j or i).index, n)
        if not j or builder.draw_bool(0.3)
        else builder.create_axis(n)
    )
    return build_loops(
        builder,
        storage,
        _create_contraction(builder, storage, i, j or builder.create_axis(n), k, [n] * 3),
    )


def build_near_miss(builder: Builder, storage: Storage) -> Block:
    n = builder.create_extent()
    i, j, k = (builder.create_axis(n) for _ in range(3))
    contraction = _create_contraction(builder, storage, i, j, k, [n] * 3)
    iterators = get_indices([i, j, k])
    match builder.rng.randrange(7):
        case 0:
            contraction.left = contraction.result(*builder.shuffle_copy([i.index, k.index]))
        case 1:
            contraction.right = contraction.result(*builder.shuffle_copy([k.index, j.index]))
        case 2:
            contraction.left, contraction.right = (
                contraction.result(i.index, k.index),
                contraction.result(k.index, j.index),
            )
        case 3:
            extra = builder.pick_one(
                builder.math.convert(i.index + j.index + k.index),
                contraction.result(j.index, i.index),
            )
            contraction.left = builder.math.add(contraction.left, extra)
        case 4:
            test = conditions.draw_affine(builder, iterators)
            contraction.wrap = lambda step: (If(test, (step,)),)
        case 5:
            test = builder.math.draw_comparison(
                builder.pick_one(contraction.left, contraction.right),
                builder.math.create_literal(0),
            )
            contraction.wrap = lambda step: (If(test, (step,)),)
        case 6:
            log = storage.create_tensor(n, n)
            leak = log.assign_element(
                builder.shuffle_copy(iterators)[:2], contraction.result(i.index, j.index)
            )
            contraction.wrap = lambda step: (step, leak)
    return build_loops(builder, storage, contraction)


def build_chain(builder: Builder, storage: Storage) -> Block:
    extents = [builder.create_extent() for _ in range(3)]
    i, j, k = map(builder.create_axis, extents)
    first = _create_contraction(builder, storage, i, j, k, extents)
    m, n, q = extents[0], extents[1], builder.create_extent()
    i, j, k = builder.create_axis(m), builder.create_axis(q), builder.create_axis(n)
    right = _create_operand(builder, storage, (k.index, n), (j.index, q))
    second = Contraction(
        storage.create_tensor(m, q), [i, j], [k], first.result(i.index, k.index), right
    )
    return build_loops(builder, storage, first) + build_loops(builder, storage, second)


def build_tensor(builder: Builder, storage: Storage) -> Block:
    """Groups of any size: batches, tensor contractions and matrix-vector products."""
    batch, rows, columns, reduction_axes = sizes = builder.pick_one(
        (1, 1, 1, 1), (1, 1, 1, 1), (0, 2, 1, 1), (0, 1, 2, 1), (0, 1, 1, 2),
        (0, 2, 1, 2), (0, 2, 2, 1), (0, 1, 0, 1), (1, 1, 0, 1),
        (0, 1, 1, 2), (0, 1, 1, 3), (1, 1, 1, 2), (0, 2, 2, 2), (0, 3, 1, 1), (0, 1, 2, 2),
    )  # fmt: skip
    builder.limit_extents(*{4: (11, 56), 5: (6, 26), 6: (4, 15)}.get(sum(sizes), (37, 300)))
    loops = [
        (builder.create_axis(n), n) for n in (builder.create_extent() for _ in range(sum(sizes)))
    ]
    in_rows, in_columns = batch + rows, batch + rows + columns
    free, reduced = loops[:in_columns], loops[-reduction_axes:]
    left, right = (
        _create_operand(builder, storage, *((axis.index, n) for axis, n in loops[:batch] + side))
        for side in (loops[batch:in_rows] + reduced, reduced + loops[in_rows:in_columns])
    )
    free = builder.shuffle_copy(free) if builder.draw_bool(0.4) else free
    result = storage.create_tensor(*(n for _, n in free))
    contraction = Contraction(result, [a for a, _ in free], [a for a, _ in reduced], left, right)
    return build_loops(builder, storage, contraction)


def build_convolution(builder: Builder, storage: Storage) -> Block:
    rank = builder.pick_one(1, 1, 2, 2, 2, 3)
    builder.limit_extents(*{1: (11, 120), 2: (5, 40), 3: (3, 16)}[rank])
    filters, *sizes = builder.shuffle_copy([builder.create_extent() for _ in range(rank + 1)])
    channels = builder.create_extent()
    f, contraction = builder.create_axis(filters), builder.create_axis(channels)
    stride, dilation = builder.pick_one(1, 1, 2), builder.pick_one(1, 1, 2)
    literal = builder.draw_bool(0.5)
    widths = [
        tree.Const(builder.pick_one(2, 3, 3))
        if literal
        else builder.create_integer("w", Role.EXTENT)
        for _ in sizes
    ]
    points, taps = [builder.create_axis(n) for n in sizes], [builder.create_axis(w) for w in widths]
    pixel = [
        (x.index * stride + t.index * dilation, n * stride + w * dilation)
        for x, t, n, w in zip(points, taps, sizes, widths, strict=True)
    ]
    window = list(zip(get_indices(taps), widths, strict=True))
    if builder.draw_bool(0.7):
        image = _create_element(storage, (contraction.index, channels), *pixel)
        weight = _create_element(
            storage, (f.index, filters), (contraction.index, channels), *window
        )
        result, free = storage.create_tensor(filters, *sizes), [f, *points]
    else:
        image = _create_element(storage, *pixel, (contraction.index, channels))
        weight = _create_element(
            storage, *window, (contraction.index, channels), (f.index, filters)
        )
        result, free = storage.create_tensor(*sizes, filters), [*points, f]
    reduction_axes, inner = (
        ([contraction], taps) if builder.draw_bool(0.6) else ([contraction, *taps], [])
    )
    return build_loops(
        builder, storage, Contraction(result, free, reduction_axes, weight, image, window=inner)
    )


def build_complex_product(builder: Builder, storage: Storage) -> Block:
    if builder.is_fortran:
        builder.use_element(builder.pick_one(*FLOATS))
    math, (m, n, p) = builder.math, (builder.create_extent() for _ in range(3))
    i, j, k = builder.create_axis(m), builder.create_axis(n), builder.create_axis(p)
    left, right, result = (storage.create_tensor(*s, fields="xy") for s in ((m, p), (p, n), (m, n)))
    if builder.is_fortran and builder.draw_bool(0.7):
        factor = left(i.index, k.index)
        if builder.draw_bool(0.3):
            factor = tree.Operation("conjg", builder.element, (factor,))
        total = math.add(result(i.index, j.index), math.multiply(factor, right(k.index, j.index)))
        return builder.build_nest(
            builder.shuffle_copy([i, j, k]), result.assign_element([i.index, j.index], total)
        )
    steps = []
    for part, operator, fields in (("x", "-", "xy"), ("y", "+", "yx")):
        terms = [
            math.multiply(left(i.index, k.index, field=f), right(k.index, j.index, field=g))
            for f, g in zip("xy", fields, strict=True)
        ]
        total = math.add(result(i.index, j.index, field=part), math.apply_binary(operator, *terms))
        steps.append(Assign(result.create_access(i.index, j.index, field=part), total))
    return builder.build_nest(builder.shuffle_copy([i, j, k]), *steps)


def build_through_scratch(builder: Builder, storage: Storage) -> Block:
    """Each row is summed in a scratch row and then replaces its operand."""
    m, n = builder.create_extent(), builder.create_extent()
    i, j, k = builder.create_axis(m), builder.create_axis(n), builder.create_axis(n)
    matrix, row = storage.create_tensor(m, n), storage.create_scratch_row(n)
    right = _create_operand(builder, storage, (k.index, n), (j.index, n))
    step = row.assign_element(
        [j.index], draw_update(builder, row(j.index), matrix(i.index, k.index), right)
    )
    return builder.build_nest(
        [i],
        *builder.build_nest([j], row.assign_element([j.index], builder.math.create_literal(0))),
        *builder.build_nest(builder.shuffle_copy([j, k]), step),
        *builder.build_nest(
            [j],
            builder.pick_one(matrix, storage.create_tensor(m, n)).assign_element(
                [i.index, j.index], row(j.index)
            ),
        ),
    )
