"""Conditions on iterators, and conditions that are invariant in a nest."""

from collections.abc import Sequence

from .builder import Builder
from .tree import ALPHA, BETA, Arith, Cast, Condition, Const, Index, Role


def draw_affine(builder: Builder, iterators: Sequence[Index]) -> Condition:
    if builder.draw_bool(0.15):
        return Condition(
            builder.pick_one("&&", "||"),
            (draw_affine(builder, iterators), draw_affine(builder, iterators)),
        )
    left, *others = builder.shuffle_copy(iterators)
    if others and builder.draw_bool(0.5):
        term = others.pop() * builder.pick_one(1, 1, 2, 3)
        left = builder.pick_one(left + term, left - term)
    if builder.draw_bool(0.25):
        divisor = builder.pick_one(2, 2, 3, 4, 5)
        remainder = Arith("%", left, Const(divisor))
        return Condition(
            builder.pick_one("==", "!="), (remainder, Const(builder.rng.randrange(divisor)))
        )
    if builder.draw_bool(0.15):
        left = Arith("/", left, Const(builder.pick_one(2, 3, 4)))
    key = builder.create_integer("key", Role.KEY)
    right = builder.pick_one(key, key, Const(builder.rng.randrange(6)), *others, *others)
    if builder.draw_variation(0.15):
        right = Cast(builder.pick_one(*builder.integer_types), builder.pick_one(key, key + right))
    return Condition(builder.pick_one("<", "<=", ">", ">=", "==", "!="), (left, right))


def draw_invariant(builder: Builder) -> Condition:
    key = builder.create_integer("key", Role.KEY)
    return builder.pick_one(
        Condition("==", (BETA, Const(0))),
        Condition("!=", (ALPHA, Const(1))),
        Condition("<", (ALPHA, BETA)),
        Condition("bit", (key, Const(1))),
        Condition(">", (key * key, Const(30))),
    )
