"""Interval analysis that proves a call free of undefined behaviour and within its iteration limit.

Conditions other than null tests are ignored, so every result is an over-approximation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce

from . import tree
from .ctype import CType, get_common_type

Interval = tuple[int, int]


class Rejected(Exception):
    """The call may have undefined behaviour, or is too large."""


def require_valid(condition: bool) -> None:
    if not condition:
        raise Rejected


def join_intervals(left: Interval, right: Interval) -> Interval:
    return min(left[0], right[0]), max(left[1], right[1])


def _fits_type(interval: Interval, type_: CType) -> bool:
    return type_.minimum <= interval[0] and interval[1] <= type_.maximum


def _convert_interval(interval: Interval, type_: CType) -> Interval:
    shift = (interval[0] - type_.minimum) >> type_.bits << type_.bits
    low, high = interval[0] - shift, interval[1] - shift
    return (low, high) if high <= type_.maximum else (type_.minimum, type_.maximum)


def _apply_operator(operator: str, left: Interval, right: Interval) -> Interval:
    (a, b), (c, d) = left, right
    require_valid(operator not in "/%" or 0 < c == d)
    match operator:
        case "+":
            return a + c, b + d
        case "-":
            return a - d, b - c
        case "*":
            corners = a * c, a * d, b * c, b * d
            return min(corners), max(corners)
        case "/":
            return (a // c if a >= 0 else -(-a // c)), (b // c if b >= 0 else -(-b // c))
        case "%":
            return max(min(a, 0), 1 - c), min(max(b, 0), c - 1)
        case "min":
            return min(a, c), min(b, d)
        case "max":
            return max(a, c), max(b, d)
    raise ValueError(operator)


def evaluate_interval(expression: tree.Index, known: Mapping[str, Interval]) -> Interval:
    match expression:
        case tree.Var():
            require_valid(expression.name in known)
            return known[expression.name]
        case tree.Const():
            return expression.value, expression.value
        case tree.Cast():
            return _convert_interval(evaluate_interval(expression.operand, known), expression.type)
        case tree.Arith():
            type_ = expression.ctype
            left = _convert_interval(evaluate_interval(expression.left, known), type_)
            right = _convert_interval(evaluate_interval(expression.right, known), type_)
            exact = _apply_operator(expression.operator, left, right)
            require_valid(not type_.signed or _fits_type(exact, type_))
            return _convert_interval(exact, type_)
    raise TypeError(expression)


@dataclass
class Footprint:
    """The memory that a call may access."""

    # Offsets from the base in elements; from each row's start for row pointers.
    element_ranges: dict[str, Interval] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    # The source and destination of each memcpy, which must not overlap.
    disjoint_pairs: set[frozenset[str]] = field(default_factory=set)


def compute_footprint(
    kernel: tree.Kernel, integers: Mapping[str, int], nulls: frozenset[str], iteration_limit: int
) -> Footprint:
    analysis = _Analysis({name: (v, v) for name, v in integers.items()}, nulls, iteration_limit)
    for array in kernel.arrays:
        require_valid(
            all(evaluate_interval(extent, analysis.known)[0] > 0 for extent in array.shape)
        )
    analysis.visit_block(kernel.body, 1)
    element_ranges = analysis.footprint.element_ranges
    for names in analysis.swap_groups:
        element_ranges.update(
            dict.fromkeys(
                names, reduce(join_intervals, (element_ranges.get(n, (0, 0)) for n in names))
            )
        )
    return analysis.footprint


@dataclass
class _Analysis:
    known: dict[str, Interval]
    nulls: frozenset[str]
    iteration_limit: int
    guard: tree.Node | None = None  # The condition of the innermost enclosing `if`.
    footprint: Footprint = field(default_factory=Footprint)
    swap_groups: list[list[str]] = field(default_factory=list)

    def visit_block(self, block: tree.Block, repeats: int) -> None:
        for statement in block:
            match statement:
                case tree.Assign(target, value):
                    self.visit_expression(target)
                    self.visit_expression(value)
                case tree.BulkTransfer():
                    self.visit_transfer(statement)
                case tree.If(tree.Present(array), body, otherwise):
                    self.visit_block(otherwise if array.name in self.nulls else body, repeats)
                case tree.If(condition, body, otherwise):
                    self.visit_expression(condition)
                    outer_guard, self.guard = self.guard, condition
                    self.visit_block(body, repeats)
                    self.guard = outer_guard
                    self.visit_block(otherwise, repeats)
                case tree.BufferSwap(arrays):
                    self.swap_groups.append([array.name for array in arrays])
                case tree.For():
                    self.visit_loop(statement, repeats)

    def visit_expression(self, node: tree.Node) -> None:
        match node:
            case tree.Index():
                evaluate_interval(node, self.known)
            case tree.Access():
                self.record_access(node)
            case tree.PointerVariable():
                evaluate_interval(node.iterator, self.known)
            case tree.Operation("truncate"):
                require_valid(self.guard == node.range_check)
            case tree.Operation() | tree.Condition():
                for operand in node.operands:
                    self.visit_expression(operand)

    def visit_transfer(self, transfer: tree.BulkTransfer) -> None:
        minimum, maximum = evaluate_interval(transfer.count, self.known)
        require_valid(minimum >= 0)
        reach = 0, max(maximum - 1, 0)
        self.record_access(transfer.target, reach)
        if transfer.source:
            self.record_access(transfer.source, reach)
            pair = frozenset((transfer.target.array.name, transfer.source.array.name))
            require_valid(len(pair) == 2)
            self.footprint.disjoint_pairs.add(pair)

    def visit_loop(self, loop: tree.For, repeats: int) -> None:
        first = evaluate_interval(loop.first, self.known)
        limit = evaluate_interval(loop.limit, self.known)
        strict = loop.comparison not in ("<=", ">=")
        if loop.step > 0:
            low, high = first[0], limit[1] - strict
            reaches_limit = first[1] <= limit[0]
        else:
            low, high = limit[0] + strict, first[1]
            reaches_limit = first[0] >= limit[1]
        require_valid(loop.comparison != "!=" or (reaches_limit and abs(loop.step) == 1))

        trip_count = max(high - low + 1, 0)
        require_valid(repeats * trip_count <= self.iteration_limit)
        iterator_range = (
            join_intervals(first, (low + loop.step, high + loop.step)) if trip_count else first
        )
        compared = get_common_type(loop.iterator.type, loop.limit.ctype)
        require_valid(
            _fits_type(iterator_range, loop.iterator.type)
            and _fits_type(join_intervals(iterator_range, limit), compared)
        )

        for pointer in loop.pointers:
            step = evaluate_interval(pointer.step, self.known)
            self.record_access(pointer.start, _apply_operator("*", step, (0, trip_count)))
        if trip_count:
            self.known[loop.iterator.name] = low, high
            self.visit_block(loop.body, repeats * trip_count)
            del self.known[loop.iterator.name]

    def record_access(self, access: tree.Access, reach: Interval = (0, 0)) -> None:
        array = access.array
        require_valid(array.name not in self.nulls)
        intervals = [evaluate_interval(subscript, self.known) for subscript in access.subscripts]
        intervals[-1] = join_intervals(intervals[-1], _apply_operator("+", intervals[-1], reach))
        if array.row_pointers:
            low, high = intervals.pop(0)
            require_valid(low >= 0)
            rows = self.footprint.rows
            rows[array.name] = max(rows.get(array.name, 0), high + 1)
        offset = intervals[0]
        for extent, interval in zip(array.shape, intervals[1:], strict=True):
            size = evaluate_interval(extent, self.known)
            require_valid(interval[0] >= 0 and interval[1] < size[0])
            offset = _apply_operator("+", _apply_operator("*", offset, size), interval)
        require_valid(not array.is_on_stack or (offset[0] >= 0 and offset[1] < tree.STACK_ELEMENTS))
        element_ranges = self.footprint.element_ranges
        element_ranges[array.name] = join_intervals(element_ranges.get(array.name, (0, 0)), offset)
