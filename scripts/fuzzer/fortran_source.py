"""Prints a kernel as a `bind(C)` Fortran subroutine that needs no run-time library.

The tree is zero-based and row-major. Subscripts are printed in reverse order, and each `do`
variable is its induction variable plus one. All arguments are passed by reference.
"""

from collections.abc import Iterator

from . import tree
from .ctype import I64, CType
from .tree import Array, DummyKind, Index, Kernel, Role

OPERATORS = {"!=": "/=", "&&": ".and.", "||": ".or."}
INTRINSICS = {"&": "iand", "|": "ior", "^": "ieor", "%": "mod", "fabs": "abs"}
COMPLEX_PARTS = {"": "", "x": "%re", "y": "%im"}
DIRECTIVES = {
    "unroll(disable)": "nounroll",
    "unroll(enable)": "unroll",
    "unroll_count(2)": "unroll 2",
    "unroll_count(3)": "unroll 3",
    "vectorize(disable)": "novector",
    "vectorize(enable)": "vector always",
}


def format_kernel(kernel: Kernel) -> str:
    return "".join(f"{line}\n" for line in _format_subroutine(kernel)) + "\n"


def _format_type(type_: CType) -> str:
    return f"{'real' if type_.floating else 'integer'}({type_.size})"


def _wrap_integer(text: str, type_: CType) -> str:
    """Converts `text` to `type_` modulo its range. `int` alone requires that the value fits."""
    shift = 64 - type_.bits
    wide = f"int({text}, 8)"
    return f"int(shifta(shiftl({wide}, {shift}), {shift}), {type_.size})" if shift else wide


def _format_index(index: Index) -> str:
    match index:
        case tree.Const(value):
            return str(value) if value >= 0 else f"({value})"
        case tree.Var(name):
            return f"({name} - 1)" if index.role is Role.INDUCTION else name
        case tree.Cast(type_, operand):
            return _wrap_integer(_format_index(operand), type_)
        case tree.Arith("min" | "max" | "%" as function, left, right):
            arguments = (
                _format_index(side if side.ctype == index.ctype else tree.Cast(I64, side))
                for side in (left, right)
            )
            return f"{INTRINSICS.get(function, function)}({', '.join(arguments)})"
        case tree.Arith(operator, left, right):
            return f"({_format_index(left)} {operator} {_format_index(right)})"
    raise TypeError(index)


def _split_constant(index: Index) -> tuple[str, int]:
    """Returns `index` as a sum of a term, which may be empty, and a constant."""
    match index:
        case tree.Const(value):
            return "", value
        case tree.Var(name) if index.role is Role.INDUCTION:
            return name, -1
        case tree.Arith("+" | "-" as operator, left, right):
            left_term, left_constant = _split_constant(left)
            right_term, right_constant = _split_constant(right)
            constant = left_constant + (right_constant if operator == "+" else -right_constant)
            return (f"({left_term} {operator} {right_term})" if right_term else left_term), constant
    return _format_index(index), 0


def _format_sum(index: Index, addend: int) -> str:
    """Formats `index + addend` with its constants folded. `index` must be far from overflow."""
    term, constant = _split_constant(index)
    constant += addend
    if not term:
        return str(constant)
    return f"{term} {'+' if constant > 0 else '-'} {abs(constant)}" if constant else term


def _format_access(access: tree.Access, count: Index | None = None) -> str:
    """Formats one element or, with `count`, the section of that length which starts at it."""
    subscripts = [_format_sum(subscript, 1) for subscript in reversed(access.subscripts)]
    if count:
        subscripts[0] += f":{_format_sum(access.subscripts[-1] + count, 0)}"
    return f"{access.array.name}({', '.join(subscripts)}){COMPLEX_PARTS[access.field]}"


def _format_operation(operator: str, type_: CType, operands: list[str]) -> str:
    match operator, operands:
        case "convert", [x]:
            return f"real({x}, {type_.size})" if type_.floating else _wrap_integer(x, type_)
        case "truncate", [x]:
            return f"int({x})"
        case "negate", [x]:
            return f"(-{x})"
        case "halve", [x]:
            return f"shifta({x}, 1)"
        case "select", [condition, if_true, if_false]:
            return f"merge({if_true}, {if_false}, {condition})"
        case "+" | "-" | "*" | "/", [x, y] if type_.floating:
            return f"({x} {operator} {y})"
        # Integer elements have at most 32 bits, so 64-bit arithmetic cannot overflow.
        case "+" | "-" | "*", [x, y]:
            return _wrap_integer(f"int({x}, 8) {operator} {y}", type_)
        case "/", [x, y]:
            return _wrap_integer(f"{x} / merge(int({y}, 8), 1_8, {y} /= 0)", type_)
    return f"{INTRINSICS.get(operator, operator)}({', '.join(operands)})"


class _BodyPrinter:
    """Collects the executable statements of a subroutine, and the temporaries that they need."""

    def __init__(self, element: CType) -> None:
        self._element = element
        self._depth = 0
        self.lines: list[str] = []
        self.declarations: list[str] = []

    def print_block(self, block: tree.Block) -> None:
        self._depth += 1
        for statement in block:
            self._print_statement(statement)
        self._depth -= 1

    def _print_line(self, line: str) -> None:
        self.lines.append("  " * self._depth + line)

    def _print_statement(self, statement: tree.Statement) -> None:
        match statement:
            case tree.Assign(target, value):
                if isinstance(target, tree.Access) and target.array.element != self._element:
                    value = tree.Operation("convert", target.array.element, (value,))
                self._print_line(f"{self._format_value(target)} = {self._format_value(value)}")
            case tree.BulkTransfer(target, count, source):
                section = _format_access(source, count) if source else "0"
                self._print_line(f"{_format_access(target, count)} = {section}")
            case tree.If(condition, body, otherwise):
                self._print_line(f"if ({self._format_value(condition)}) then")
                self.print_block(body)
                if otherwise:
                    self._print_line("else")
                    self.print_block(otherwise)
                self._print_line("end if")
            case tree.For(variable, first, comparison, limit, step, body, hint):
                last_offset = 1 if comparison in ("<=", ">=") else 0 if step > 0 else 2
                control = [_format_sum(first, 1), _format_sum(limit, last_offset)]
                control += [str(step)] * (step != 1)
                if hint in DIRECTIVES:
                    self._print_line(f"!dir$ {DIRECTIVES[hint]}")
                self._print_line(f"do {variable.name} = {', '.join(control)}")
                self.print_block(body)
                self._print_line("end do")
            case _:
                raise TypeError(statement)

    def _format_value(self, node: tree.Node) -> str:
        match node:
            case tree.Index():
                return _format_index(node)
            case tree.Scalar(name):
                return name
            case tree.Literal(type_, value):
                text = f"{float(value) if type_.floating else int(value)}_{type_.size}"
                return f"({text})" if text.startswith("-") else text
            case tree.Access():
                return _format_access(node)
            case tree.Present(array):
                return f"present({array.name})"
            case tree.Operation(operator, type_, operands):
                text = _format_operation(operator, type_, list(map(self._format_value, operands)))
                return text if type_.floating else self._assign_temporary(text, type_)
            case tree.Condition("bit", (value, position)):
                return f"btest({self._format_value(value)}, {self._format_value(position)})"
            case tree.Condition(operator, (left, right)):
                operator = OPERATORS.get(operator, operator)
                return f"({self._format_value(left)} {operator} {self._format_value(right)})"
        raise TypeError(node)

    def _assign_temporary(self, text: str, type_: CType) -> str:
        """Flattens integer arithmetic, because flang takes minutes on deeply nested intrinsics."""
        name = f"temporary{len(self.declarations)}"
        self.declarations.append(f"  {_format_type(type_)} :: {name}")
        self._print_line(f"{name} = {text}")
        return name


def _declare_array(array: Array) -> str:
    attributes = [f"complex({array.element.size})" if array.fields else _format_type(array.element)]
    attributes += ["optional"] * array.optional
    attributes += ["contiguous"] * (array.dummy_kind is DummyKind.CONTIGUOUS)
    if array.is_on_stack:
        extents = [str(tree.STACK_ELEMENTS)]
    elif array.dummy_kind is DummyKind.EXPLICIT_SHAPE:
        extents = [*map(_format_index, reversed(array.shape)), f"{array.name}_extent"]
    else:
        extents = [":"] * (len(array.shape) + 1)
    return f"  {', '.join(attributes)} :: {array.name}({', '.join(extents)})"


def _format_subroutine(kernel: Kernel) -> Iterator[str]:
    """The order of the dummy arguments is that of `memory.format_call`."""
    element = _format_type(kernel.element)
    arrays = tree.find_named(kernel, Array)
    local_scalars = [s for s in tree.find_named(kernel, tree.Scalar) if s not in tree.COEFFICIENTS]
    dummies = [scalar.name for scalar in tree.COEFFICIENTS] + [v.name for v in kernel.integers]
    extents = []
    for array in kernel.arrays:
        dummies.append(array.name)
        if array.dummy_kind is DummyKind.EXPLICIT_SHAPE:
            extents.append(f"{array.name}_extent")
            dummies.append(extents[-1])

    yield f"subroutine call_{kernel.name}({', '.join(dummies)}) bind(C)"
    yield "  implicit none"
    yield f"  {element} :: {', '.join(s.name for s in (*tree.COEFFICIENTS, *local_scalars))}"
    for variable in tree.find_named(kernel, tree.Var):
        yield f"  {_format_type(variable.type)} :: {variable.name}"
    if extents:
        yield f"  integer(8) :: {', '.join(extents)}"
    yield from map(_declare_array, arrays)
    body = _BodyPrinter(kernel.element)
    body.print_block(kernel.body)
    yield from body.declarations
    yield from (f"  {array.name} = 0" for array in arrays if array.is_on_stack)
    yield from (f"  {scalar.name} = 1" for scalar in local_scalars)
    yield from body.lines
    yield "end subroutine"
