"""General affine nests."""

from . import conditions, tree
from .builder import Axis, Builder
from .tensors import Storage
from .tree import Arith, Assign, Block, Const, If, Index, Role, Value


def build_general(builder: Builder, storage: Storage) -> Block:
    return _General(builder, storage).build_kernel()


class _General:
    """Random imperfect nests over a few arrays and scalars that they all share."""

    def __init__(self, builder: Builder, storage: Storage) -> None:
        self.builder = builder
        self.storage = storage
        self.extents = [builder.create_extent() for _ in range(builder.pick_one(1, 2, 2))]
        # Large enough for any subscript below.
        self.size = self.extents[0] + self.extents[-1] + 3
        ranks = [2] + [builder.pick_one(1, 1, 2, 2, 2, 3) for _ in range(builder.rng.randint(1, 3))]
        if 3 in ranks:
            builder.limit_extents(10, 48)
        self.tensors = [(storage.create_tensor(*[self.size] * rank), rank) for rank in ranks]
        self.scalars = [builder.create_scalar() for _ in range(builder.pick_one(0, 0, 1, 1, 2))]

    def build_kernel(self) -> Block:
        builder = self.builder
        body: Block = ()
        for _ in range(builder.pick_one(1, 1, 1, 2)):
            body += self.build_loop([], builder.pick_one(2, 2, 2, 3))
        results = self.storage.create_tensor(Const(len(self.scalars)))
        for slot, scalar in enumerate(self.scalars):
            if builder.draw_bool(0.6):
                body += (results.assign_element([Const(slot)], scalar),)
        return body

    def create_axis(self, outer: list[Index]) -> Axis:
        builder, n = self.builder, self.builder.pick_one(*self.extents)
        if not outer or builder.draw_bool(0.65):
            return builder.create_axis(n, builder.pick_one(0, 0, 0, 1))
        return builder.create_triangular_axis(builder.pick_one(*outer), n)

    def build_loop(self, outer: list[Index], depth: int) -> Block:
        builder, axis = self.builder, self.create_axis(outer)
        iterators = [*outer, axis.index]
        if depth == 1:
            parts = [self.build_statement(iterators) for _ in range(builder.pick_one(1, 1, 2))]
        else:
            parts = [self.build_loop(iterators, depth - 1)]
            if builder.draw_bool(0.15):
                parts.append(self.build_loop(iterators, 1))
            if builder.draw_bool(0.35):
                parts.append(self.build_statement(iterators))
            if builder.draw_variation(0.08):
                parts.append(self.build_transfer(iterators))
        body = tuple(statement for part in builder.shuffle_copy(parts) for statement in part)
        if builder.checks_bounds and builder.draw_bool(0.5):
            body = (
                builder.build_bounds_check(axis.index, self.size - builder.pick_one(0, 5)),
                *body,
            )
        if depth > 1 and builder.draw_bool(0.08):
            body = (If(conditions.draw_affine(builder, iterators), body),)
        return builder.build_nest([axis], *body)

    def draw_subscripts(self, iterators: list[Index], rank: int) -> list[Index]:
        builder = self.builder
        chosen = (
            iterators[-rank:] if builder.draw_bool(0.4) else builder.shuffle_copy(iterators)[:rank]
        )
        chosen += [builder.pick_one(*iterators, tree.ZERO) for _ in range(rank - len(chosen))]
        return [self.draw_subscript(i, iterators) for i in chosen]

    def draw_subscript(self, i: Index, iterators: list[Index]) -> Index:
        builder = self.builder
        if not builder.draw_variation(0.12):
            return i + builder.pick_one(0, 0, 0, 0, 1, 2)
        return builder.pick_one(
            i * 2,
            i + builder.pick_one(*iterators),
            self.size - 1 - i,
            i + builder.create_integer("shift", Role.SHIFT),
            Const(builder.pick_one(0, 1)),
            Arith(builder.pick_one("/", "%"), i, Const(builder.pick_one(2, 3))),
        )

    def draw_leaf(self, iterators: list[Index]) -> Value:
        builder = self.builder
        if builder.draw_bool(0.25):
            position = builder.math.convert(builder.pick_one(*iterators))
            return builder.pick_one(tree.ALPHA, position, *self.scalars, *self.scalars)
        tensor, rank = builder.pick_one(*self.tensors)
        return tensor(*self.draw_subscripts(iterators, rank))

    def draw_value(self, iterators: list[Index], *given: Value) -> Value:
        leaves = [self.draw_leaf(iterators) for _ in range(self.builder.pick_one(1, 2, 2, 3))]
        return self.builder.math.combine_operands([*given, *leaves])

    def build_assignment(self, iterators: list[Index], *given: Value) -> tree.Statement:
        builder = self.builder
        value = self.draw_value(iterators, *given)
        if self.scalars and builder.draw_bool(0.3):
            target = old = builder.pick_one(*self.scalars)
        else:
            tensor, rank = builder.pick_one(*self.tensors)
            subscripts = self.draw_subscripts(iterators, rank)
            target, old = tensor.create_access(*subscripts), tensor(*subscripts)
        if builder.draw_bool(0.55):
            value = builder.math.apply_binary(builder.math.draw_operator(), old, value)
        return Assign(target, value)

    def build_statement(self, iterators: list[Index]) -> Block:
        builder = self.builder
        if builder.draw_bool(0.1):
            return self.build_scalar_use(iterators)
        body = (self.build_assignment(iterators),)
        if builder.draw_bool(0.72):
            return body
        on_data = builder.math.draw_comparison(self.draw_leaf(iterators), self.draw_leaf(iterators))
        affine = conditions.draw_affine(builder, iterators)
        test = builder.pick_one(affine, affine, on_data, conditions.draw_invariant(builder))
        return (
            If(test, body, (self.build_assignment(iterators),) if builder.draw_bool(0.3) else ()),
        )

    def build_scalar_use(self, iterators: list[Index]) -> Block:
        """A temporary, an accumulator, or a value carried to the next iteration."""
        builder, scalar = self.builder, self.builder.create_scalar()
        define, use = (
            Assign(scalar, self.draw_value(iterators)),
            self.build_assignment(iterators, scalar),
        )
        if len(iterators) == 3 or builder.draw_bool(0.5):
            return builder.pick_one((define, use), (use, define))
        k = self.create_axis(iterators)
        term = self.draw_value([*iterators, k.index])
        total = builder.math.apply_binary(builder.math.draw_operator(), scalar, term)
        return (define, *builder.build_nest([k], Assign(scalar, total)), use)

    def build_transfer(self, iterators: list[Index]) -> Block:
        builder = self.builder
        rows = [
            tensor.create_access(
                *[builder.pick_one(*iterators) for _ in range(rank - 1)],
                Const(builder.pick_one(0, 1)),
            )
            for tensor, rank in builder.shuffle_copy(self.tensors)
            if not tensor.array.fields and tensor.array.element == builder.element
        ]
        if not rows:
            return ()
        return (
            tree.BulkTransfer(
                rows[0], builder.pick_one(*self.extents), builder.pick_one(None, *rows[1:])
            ),
        )
