"""Nests that use each element of a matrix once or twice."""

from .builder import Builder
from .contractions import Contraction, build_extremum_update, build_loops
from .tensors import Storage
from .tree import ALPHA, ZERO, Assign, Block, If


def build_shared_matrix(builder: Builder, storage: Storage) -> Block:
    """Products of one matrix or its transpose with vectors, which may be earlier results."""
    extents = (
        [builder.create_extent()] * 2
        if builder.draw_bool(0.3)
        else [builder.create_extent(), builder.create_extent()]
    )
    matrix, axes = storage.create_tensor(*extents), [builder.create_axis(n) for n in extents]
    element = [axis.index for axis in axes]
    vectors = [[storage.create_tensor(n)] for n in extents]
    products = []
    for side in builder.pick_one((0, 1), (0, 1), (1, 0), (0, 0), (1, 1), (0, 1, 0)):
        operand = builder.pick_one(*vectors[1 - side])(element[1 - side])
        vectors[side].append(result := storage.create_tensor(extents[side]))
        products.append(
            Contraction(result, [axes[side]], [axes[1 - side]], matrix(*element), operand)
        )

    body: Block = ()
    if builder.draw_bool(0.2):
        outer = builder.math.multiply(vectors[0][0](element[0]), vectors[1][0](element[1]))
        body = builder.build_nest(
            axes, matrix.assign_element(element, builder.math.add(matrix(*element), outer))
        )
    if builder.draw_bool(0.5):
        return body + tuple(
            loop for contraction in products for loop in build_loops(builder, storage, contraction)
        )
    steps = [contraction.build_update(builder) for contraction in products]
    if builder.draw_bool(0.5):
        return body + builder.build_nest(axes, *steps)
    return body + builder.build_nest(
        axes[:1], *(loop for step in steps for loop in builder.build_nest(axes[1:], step))
    )


def build_column_statistics(builder: Builder, storage: Storage) -> Block:
    math, m, n = builder.math, builder.create_extent(), builder.create_extent()
    data, i, j = storage.create_tensor(m, n), builder.create_axis(m), builder.create_axis(n)
    mean, spread, x = storage.create_tensor(n), storage.create_tensor(n), data(i.index, j.index)

    total, summing = builder.build_sum(i, x)
    passes = [
        (*summing, mean.assign_element([j.index], math.apply_binary("/", total, math.convert(m))))
    ]
    gap = math.subtract(x, mean(j.index))
    if builder.draw_bool(0.5):
        squares, summing = builder.build_sum(i, math.multiply(gap, gap))
        passes.append((*summing, spread.assign_element([j.index], math.take_root(squares))))
    else:
        passes.append(
            builder.build_nest(
                [i],
                build_extremum_update(
                    builder,
                    spread.create_access(j.index),
                    spread(j.index),
                    builder.pick_one(x, gap),
                ),
            )
        )
    if builder.draw_bool(0.5):
        passes.append(
            builder.build_nest(
                [i],
                data.assign_element(
                    [i.index, j.index], math.apply_binary("/", gap, spread(j.index))
                ),
            )
        )
    if builder.draw_bool(0.5):
        return builder.build_nest([j], *(statement for part in passes for statement in part))
    return tuple(loop for part in passes for loop in builder.build_nest([j], *part))


def build_transpose(builder: Builder, storage: Storage) -> Block:
    if builder.draw_bool(0.2):
        n, temporary = builder.create_extent(), builder.create_scalar()
        a, i = storage.create_tensor(n, n), builder.create_axis(n)
        j = builder.create_triangular_axis(i.index, n)
        upper, lower = [i.index, j.index], [j.index, i.index]
        swap = (
            Assign(temporary, a(*upper)),
            a.assign_element(upper, a(*lower)),
            a.assign_element(lower, temporary),
        )
        return builder.build_nest([i, j], *builder.pick_one(swap, swap[1:2]))
    rank = builder.pick_one(2, 2, 2, 3)
    builder.limit_extents(37, 700 if rank == 2 else 90)
    loops = [(builder.create_axis(n), n) for n in (builder.create_extent() for _ in range(rank))]
    permuted = [loops[-1], *builder.shuffle_copy(loops[:-1])]
    source, target = (storage.create_tensor(*(n for _, n in order)) for order in (loops, permuted))
    value, element = (
        source(*(axis.index for axis, _ in loops)),
        [axis.index for axis, _ in permuted],
    )
    value = builder.pick_one(
        value, value, builder.math.multiply(ALPHA, value), builder.math.add(target(*element), value)
    )
    return builder.build_nest(
        [axis for axis, _ in builder.shuffle_copy(loops)], target.assign_element(element, value)
    )


def build_reduction(builder: Builder, storage: Storage) -> Block:
    """Reduces an array to a scalar. Floats and observed partial results forbid reordering."""
    if builder.draw_bool(0.8):
        builder.use_element(builder.pick_one(*builder.integer_types))
    rank = builder.pick_one(2, 2, 3)
    builder.limit_extents(37, 700 if rank == 2 else 90)
    math, extents = builder.math, [builder.create_extent() for _ in range(rank)]
    axes = [builder.create_axis(n) for n in extents]
    element = [axis.index for axis in axes]
    term = math.combine_operands(
        [storage.create_tensor(*extents)(*element) for _ in range(builder.pick_one(1, 1, 2))]
    )
    result, scalar = storage.create_tensor(extents[0]), builder.create_scalar()
    in_memory = builder.draw_bool(0.3)
    target, total = (result.create_access(ZERO), result(ZERO)) if in_memory else (scalar, scalar)

    step = Assign(target, math.apply_binary(math.draw_operator(), total, term))
    body: Block = (
        builder.pick_one(step, step, step, build_extremum_update(builder, target, total, term)),
    )
    match builder.rng.randrange(10):
        case 0:
            body = (If(math.draw_comparison(term, ALPHA), body),)
        case 1:
            body += (storage.create_tensor(*extents).assign_element(element, total),)
        case 2:
            body += (Assign(target, math.apply_binary(math.draw_operator(), total, ALPHA)),)
    return builder.build_nest(builder.shuffle_copy(axes), *body) + (
        () if in_memory else (result.assign_element([ZERO], total),)
    )
