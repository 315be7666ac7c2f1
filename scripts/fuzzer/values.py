"""Arithmetic on a kernel's data that is defined for all operands."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from .ctype import CType
from .tree import Condition, Language, Literal, Node, Operation, Value


@dataclass(frozen=True)
class Arithmetic:
    """Operations whose result has type `element`."""

    rng: Random
    element: CType
    language: Language

    def convert(self, operand: Node) -> Value:
        return Operation("convert", self.element, (operand,))

    def create_literal(self, value: float) -> Value:
        return Literal(self.element, value)

    def draw_constant(self) -> Value:
        choices = (0.2, 0.5, -0.3, 1.5, 2) if self.element.floating else (1, 2, 3, 5, -7)
        return self.create_literal(self.rng.choice(choices))

    def apply_binary(self, operator: str, left: Value, right: Value) -> Value:
        """`operator` is one of + - * / min max, or & | ^ on integers."""
        if operator in ("min", "max"):
            return self._apply_extremum(operator, left, right)
        return Operation(operator, self.element, (left, right))

    def negate(self, operand: Value) -> Value:
        if self.element.floating:
            return Operation("negate", self.element, (operand,))
        return self.subtract(self.create_literal(0), operand)

    def add(self, left: Value, right: Value) -> Value:
        return self.apply_binary("+", left, right)

    def subtract(self, left: Value, right: Value) -> Value:
        return self.apply_binary("-", left, right)

    def multiply(self, left: Value, right: Value) -> Value:
        return self.apply_binary("*", left, right)

    def take_absolute(self, operand: Value) -> Value:
        if self.element.floating:
            return self.call_libm("fabs", operand)
        zero = self.create_literal(0)
        negative = Condition("<", (operand, zero))
        return self.select(negative, self.subtract(zero, operand), operand)

    def take_root(self, operand: Value) -> Value:
        if not self.element.floating:
            return Operation("halve", self.element, (operand,))
        # NaNs are kept rare, because they would hide every later difference.
        # Fortran does not allow a negative argument.
        may_be_negative = self.language is Language.C and self.rng.random() < 0.3
        return self.call_libm("sqrt", operand if may_be_negative else self.take_absolute(operand))

    def select(self, condition: Condition, chosen: Value, other: Value) -> Value:
        return Operation("select", self.element, (condition, chosen, other))

    def draw_comparison(self, left: Value, right: Value) -> Condition:
        operator = self.rng.choice(("<", ">", "<=", ">=", "!="))
        return Condition(operator, (left, right))

    def draw_operator(self) -> str:
        bitwise = () if self.element.floating else ("^", "^", "&", "|")
        return self.rng.choice(("+",) * 6 + ("-", "*") * 3 + ("/", "min", "max") + bitwise)

    def combine_operands(self, operands: Sequence[Value]) -> Value:
        """Returns a random expression that uses all of `operands`."""
        if len(operands) > 1:
            split = self.rng.randrange(1, len(operands))
            left, right = (
                self.combine_operands(operands[:split]),
                self.combine_operands(operands[split:]),
            )
            if self.rng.random() < 0.05:
                return self.select(self.draw_comparison(left, self.draw_constant()), left, right)
            return self.apply_binary(self.draw_operator(), left, right)
        match self.rng.randrange(30):
            case 0:
                return self.take_absolute(operands[0])
            case 1:
                return self.take_root(operands[0])
            case 2 | 3 | 4:
                return self.multiply(self.draw_constant(), operands[0])
            case 5:
                return self.negate(operands[0])
        return operands[0]

    def _apply_extremum(self, function: str, left: Value, right: Value) -> Value:
        if self.element.floating and self.language is Language.C and self.rng.random() < 0.25:
            # fmin(-0, +0) may be either zero; adding +0 makes it +0.
            return self.add(self.call_libm(f"f{function}", left, right), self.create_literal(0))
        return Operation(function, self.element, (left, right))

    def call_libm(self, function: str, *operands: Value) -> Value:
        return Operation(function, self.element, operands)
