"""Simple nests whose floating-point expressions exercise contraction and speculation."""

from collections.abc import Callable

from .builder import Builder
from .ctype import F32, F64, I32
from .tensors import Storage
from .tree import ALPHA, BETA, Arith, Assign, Block, Condition, Const, If, Index, Operation, Value


class _Nest:
    """Loops over independent results, around one sequential loop along `step`."""

    def __init__(self, builder: Builder, storage: Storage) -> None:
        builder.use_element(builder.pick_one(F32, F64, F64))
        self.builder, self.storage = builder, storage
        self.result_extents = [builder.create_extent() for _ in range(builder.pick_one(1, 1, 1, 2))]
        self.step_extent = builder.create_extent()
        self.result_axes = [builder.create_axis(extent) for extent in self.result_extents]
        self.result_subscripts = [axis.index for axis in self.result_axes]
        self.step = builder.create_axis(self.step_extent)
        self._operand_count = 0

    def create_operand(self, may_be_vector: bool = True) -> Callable[[int], Value]:
        """Returns a function from an offset along `step`, 0 or 1, to an element of a new array."""
        builder, extent, step = self.builder, self.step_extent + 1, self.step.index
        dimension = self._operand_count % len(self.result_axes)
        self._operand_count += 1
        if may_be_vector and builder.draw_bool(0.3):
            vector = self.storage.create_tensor(extent)
            return lambda offset: vector(step + offset)
        direction = builder.pick_one(1, -1)
        matrix = self.storage.create_tensor(*[self.result_extents[dimension], extent][::direction])
        row = self.result_subscripts[dimension]
        return lambda offset: matrix(*[row, step + offset][::direction])

    def load_operands(self) -> tuple[Value, Value, Value]:
        first = self.create_operand(may_be_vector=False)(0)
        second = self.create_operand()(0)
        third = (
            self.builder.pick_one(first, ALPHA)
            if self.builder.draw_bool(0.5)
            else self.create_operand()(0)
        )
        return first, second, third

    def build_reduction(self, accumulators: list[Value], body: Block) -> Block:
        """Runs `body` along `step` with `accumulators` starting at zero, and stores them."""
        builder = self.builder
        return builder.build_nest(
            self.result_axes,
            *(Assign(accumulator, builder.math.create_literal(0)) for accumulator in accumulators),
            *builder.build_nest([self.step], *body),
            *(
                self.storage.create_tensor(*self.result_extents).assign_element(
                    self.result_subscripts, accumulator
                )
                for accumulator in accumulators
            ),
        )

    def build_consumer(self, prefix: Block, term: Value) -> Block:
        """Runs `prefix` in each iteration, and then sums `term` or stores it."""
        builder, axes = self.builder, [*self.result_axes, self.step]
        if builder.draw_bool(0.55):
            total = builder.create_scalar()
            update = Assign(
                total, builder.math.apply_binary(builder.pick_one("+", "+", "-"), total, term)
            )
            return self.build_reduction([total], (*prefix, update))
        if len(axes) == 2 and builder.draw_bool(0.5):
            output = self.storage.create_tensor(self.step_extent, *self.result_extents)
            store = output.assign_element([self.step.index, *self.result_subscripts], term)
        else:
            output = self.storage.create_tensor(*self.result_extents)
            subscripts = self.result_subscripts
            store = output.assign_element(subscripts, builder.math.add(output(*subscripts), term))
        return builder.build_nest(builder.shuffle_copy(axes), *prefix, store)


def _test_parity(index: Index) -> Condition:
    return Condition("==", (Arith("%", index, Const(2)), Const(0)))


def build_fusable_products(builder: Builder, storage: Storage) -> Block:
    """Expressions in which the compiler chooses whether, or which, multiplication is fused."""
    nest = _Nest(builder, storage)
    math, (x, y, z) = builder.math, nest.load_operands()
    product, other = math.multiply(x, y), math.multiply(z, builder.pick_one(x, y, z, BETA))
    if builder.draw_bool(0.15):
        shared, first, second = (
            builder.create_scalar(),
            builder.create_scalar(),
            builder.create_scalar(),
        )
        second_use = builder.pick_one(
            math.subtract(second, shared), math.apply_binary("max", second, shared)
        )
        body = Assign(shared, product), Assign(first, math.add(first, shared))
        return nest.build_reduction([first, second], (*body, Assign(second, second_use)))

    sign = builder.pick_one("+", "-")
    doubled = math.multiply(math.create_literal(builder.pick_one(2, 2, -2, -1)), x)
    condition = builder.pick_one(
        _test_parity(nest.step.index), math.draw_comparison(z, math.create_literal(0))
    )
    terms = (
        product,
        product,
        math.apply_binary(sign, product, other),
        math.apply_binary(sign, product, other),
        math.apply_binary(sign, *builder.shuffle_copy([doubled, math.multiply(y, z)])),
        math.multiply(doubled, y),
        math.apply_binary(sign, math.negate(product), builder.pick_one(z, other)),
        math.select(
            condition,
            product,
            builder.pick_one(math.negate(product), other, math.create_literal(0)),
        ),
        math.apply_binary(sign, product, math.take_root(z)),
        math.apply_binary(sign, math.multiply(x, x), y),
        math.multiply(math.add(product, z), product),
        math.multiply(math.add(x, y), z),
    )
    temporary, term = builder.create_scalar(), builder.pick_one(*terms)
    # A temporary separates the product from the addition, which matters to `-ffp-contract=on`.
    if builder.draw_bool(0.3):
        return nest.build_consumer((Assign(temporary, term),), temporary)
    return nest.build_consumer((), term)


def build_carried_products(builder: Builder, storage: Storage) -> Block:
    """A product that is added one or two iterations after it is computed."""
    nest = _Nest(builder, storage)
    math, (x, y, _) = builder.math, nest.load_operands()
    total, newer, older = builder.create_scalar(), builder.create_scalar(), builder.create_scalar()
    gain = builder.pick_one(math.create_literal(0.7), math.create_literal(-0.3), ALPHA)
    match builder.rng.randrange(4):
        case 0:
            return nest.build_reduction(
                [total], (Assign(total, math.multiply(math.add(total, x), gain)),)
            )
        case 1:
            body = Assign(total, math.add(total, newer)), Assign(newer, math.multiply(x, y))
            return nest.build_reduction([total, newer], body)
        case 2:
            value = math.add(math.multiply(gain, total), math.multiply(x, y))
            return nest.build_reduction([total], (Assign(total, value),))
    shift = Assign(older, newer), Assign(newer, math.multiply(gain, total))
    return nest.build_reduction([total, newer, older], (Assign(total, math.add(x, older)), *shift))


def build_neighbouring_products(builder: Builder, storage: Storage) -> Block:
    """Two consecutive iterations compute the same product, as in a difference of fluxes."""
    nest = _Nest(builder, storage)
    left = nest.create_operand(may_be_vector=False)
    right = nest.create_operand() if builder.draw_bool(0.7) else lambda _: ALPHA
    products = [
        builder.math.multiply(left(offset), right(offset))
        for offset in builder.shuffle_copy([0, 1])
    ]
    return nest.build_consumer(
        (), builder.math.apply_binary(builder.pick_one("-", "-", "+"), *products)
    )


def build_guarded_operations(builder: Builder, storage: Storage) -> Block:
    """Operations that raise a flag or set errno if they are speculated, or run on padding."""
    nest = _Nest(builder, storage)
    math, (x, y, z) = builder.math, nest.load_operands()
    zero, result = math.create_literal(0), builder.create_scalar()
    is_positive, quotient = Condition(">", (x, zero)), math.apply_binary("/", y, x)
    if builder.draw_bool(0.25):
        ordered = math.select(
            Condition(builder.pick_one("==", "!=", "<", ">="), (x, builder.pick_one(x, y))), y, z
        )
        logarithm = math.call_libm("log", math.add(math.take_absolute(x), math.create_literal(0.5)))
        return nest.build_consumer(
            (), builder.pick_one(quotient, quotient, ordered, ordered, logarithm)
        )

    scaled = math.multiply(x, math.create_literal(builder.pick_one(100, 3e9)))
    conversion = Operation("truncate", I32, (scaled,))
    guard, value = builder.pick_one(
        (Condition("!=", (x, zero)), quotient),
        (is_positive, quotient),
        (Condition(">=", (x, zero)), math.call_libm("sqrt", x)),
        (is_positive, math.apply_binary("/", y, math.call_libm("sqrt", x))),
        (is_positive, math.multiply(x, math.call_libm("log", x))),
        (conversion.range_check, math.convert(conversion)),
        (Condition("==", (x, x)), math.apply_binary("max", x, y)),
    )
    if builder.draw_bool(0.4):
        update = Assign(result, math.add(result, value))
        return nest.build_reduction([result], (If(guard, (update,)),))
    selection = If(guard, (Assign(result, value),), (Assign(result, builder.pick_one(zero, z)),))
    return nest.build_consumer((selection,), result)
