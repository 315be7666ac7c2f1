"""Prints kernels as C that needs no header."""

from collections.abc import Iterator

from . import tree
from .ctype import U32, U64, CType
from .tree import Array, Kernel, Location

PRELUDE = """\
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
union argument { long integer; double real; void *pointer; };
_Noreturn void fuzz_fail(void);

"""


def format_kernel(kernel: Kernel) -> str:
    """Returns the definitions for `kernel`, which must follow `PRELUDE`."""
    return "\n".join(
        [*_format_declarations(kernel), *_format_function(kernel), *_format_entry(kernel), "\n"]
    )


def _format_operation(operator: str, type_: CType, operands: list[str]) -> str:
    match operator, operands:
        case "convert" | "truncate", [x]:
            return f"({type_.name}){x}"
        case "negate", [x]:
            return f"(-{x})"
        case "halve", [x]:
            return f"({x} >> 1)"
        case "select", [condition, if_true, if_false]:
            return f"({condition} ? {if_true} : {if_false})"
        case "min" | "max", [x, y]:
            return f"{operator}({x}, {y})"
        case "+" | "-" | "*" | "/", [x, y] if type_.floating:
            return f"({x} {operator} {y})"
        case "+" | "-" | "*" | "/" | "&" | "|" | "^", [x, y]:
            # Unsigned arithmetic cannot overflow.
            wide = (U64 if type_.bits == 64 else U32).name
            text = f"({wide}){x} {operator} ({wide}){y}"
            if operator == "/":
                text = f"({wide}){y} ? {text} : 1"
            return f"({type_.name})({text})"
    return f"__builtin_{operator}{'f' * (type_.bits == 32)}({', '.join(operands)})"


def _format_reference(item: tree.Var | Array) -> str:
    return f"env->{item.name}" if item.location is Location.STRUCT else item.name


def _format_expression(node: tree.Node) -> str:
    match node:
        case tree.Const(value):
            return str(value)
        case tree.Var():
            return _format_reference(node)
        case tree.Scalar(name):
            return name
        case tree.Arith("min" | "max" as function, left, right):
            return f"{function}({_format_expression(left)}, {_format_expression(right)})"
        case tree.Arith(operator, left, right):
            return f"({_format_expression(left)} {operator} {_format_expression(right)})"
        case tree.Cast(type_, operand):
            return f"({type_.name}){_format_expression(operand)}"
        case tree.Access(array, subscripts, field):
            brackets = "".join(f"[{_format_expression(s)}]" for s in subscripts)
            return _format_reference(array) + brackets + (field and f".{field}")
        case tree.PointerVariable(name):
            return f"(*{name})"
        case tree.Present(array):
            return f"({_format_reference(array)})"
        case tree.Literal(type_, value):
            return f"({type_.name}){value}"
        case tree.Operation(operator, type_, operands):
            return _format_operation(operator, type_, [_format_expression(x) for x in operands])
        case tree.Condition("bit", (value, position)):
            return f"({_format_expression(value)} & 1 << {_format_expression(position)})"
        case tree.Condition(operator, (left, right)):
            return f"({_format_expression(left)} {operator} {_format_expression(right)})"
    raise TypeError(node)


def _format_block(block: tree.Block) -> Iterator[str]:
    return (f"  {line}" for statement in block for line in _format_statement(statement))


def _format_statement(statement: tree.Statement) -> Iterator[str]:
    match statement:
        case tree.Assign(target, value):
            yield f"{_format_expression(target)} = {_format_expression(value)};"
        case tree.BulkTransfer(target, count, source):
            function = "memcpy" if source else "memset"
            filling = f"&{_format_expression(source)}" if source else "0"
            size = f"{_format_expression(count)} * sizeof({target.array.element.name})"
            yield f"__builtin_{function}(&{_format_expression(target)}, {filling}, {size});"
        case tree.BufferSwap(arrays):
            names = [_format_reference(array) for array in arrays]
            moves = (f"{a} = {b};" for a, b in zip(names, [*names[1:], "spare"], strict=True))
            yield f"{{ void *spare = {names[0]}; {' '.join(moves)} }}"
        case tree.Fail():
            yield "fuzz_fail();"
        case tree.If(condition, body, otherwise):
            yield f"if {_format_expression(condition)} {{"
            yield from _format_block(body)
            if otherwise:
                yield "} else {"
                yield from _format_block(otherwise)
            yield "}"
        case tree.For(iterator, first, comparison, limit, step, body, hint):
            steps = [f"{iterator.name} {'+=' if step > 0 else '-='} {abs(step)}"]
            for pointer in statement.pointers:
                element = pointer.start.array.element.name
                yield f"{element} *{pointer.name} = &{_format_expression(pointer.start)};"
                steps.append(f"{pointer.name} += {_format_expression(pointer.step)}")
            start = f"{iterator.type.name} {iterator.name} = {_format_expression(first)}"
            test = f"{iterator.name} {comparison} {_format_expression(limit)}"
            if hint:
                yield f"#pragma clang loop {hint}"
            yield f"for ({start}; {test}; {', '.join(steps)}) {{"
            yield from _format_block(body)
            yield "}"


def _format_declarator(kernel: Kernel, item: tree.Var | Array) -> str:
    if isinstance(item, tree.Var):
        return f"{item.type.name} {item.name}"
    element_type = f"struct {kernel.name}_{item.name}" if item.fields else item.element.name
    pointer = "*" * (1 + item.row_pointers) + "restrict " * item.restrict + item.name
    shape = "".join(f"[{_format_expression(extent)}]" for extent in item.shape)
    return f"{element_type} ({pointer}){shape}" if shape else f"{element_type} {pointer}"


def _list_inputs(kernel: Kernel) -> list[tree.Var | Array]:
    """Returns the inputs in the order of `memory.format_call`."""
    return [*kernel.integers, *kernel.arrays]


def _format_declarators(kernel: Kernel, location: Location) -> list[str]:
    return [
        _format_declarator(kernel, item)
        for item in _list_inputs(kernel)
        if item.location is location
    ]


def _format_declarations(kernel: Kernel) -> Iterator[str]:
    for array in kernel.arrays:
        if array.fields:
            members = f"{array.element.name} {', '.join(array.fields)};"
            yield f"struct {kernel.name}_{array.name} {{ {members} }};"
    if fields := _format_declarators(kernel, Location.STRUCT):
        yield f"struct {kernel.name}_env {{ {'; '.join(fields)}; }};"
    yield from (f"{declarator};" for declarator in _format_declarators(kernel, Location.GLOBAL))


def _format_function(kernel: Kernel) -> Iterator[str]:
    element = kernel.element.name
    views = [(array, array.parent) for array in kernel.arrays if array.parent]
    parameters = [f"{element} {scalar.name}" for scalar in tree.COEFFICIENTS]
    if _format_declarators(kernel, Location.STRUCT):
        parameters.append(f"struct {kernel.name}_env *env")
    parameters += _format_declarators(kernel, Location.PARAMETER)
    parameters += [f"long {view.name}_offset" for view, _ in views]

    yield f"__attribute__((noinline)) void {kernel.name}({', '.join(parameters)}) {{"
    for view, parent in views:
        address = f"(char *){_format_reference(parent)} + {view.name}_offset"
        yield f"  {_format_declarator(kernel, view)} = (void *)({address});"
    for array in tree.find_named(kernel, Array):
        if array.is_on_stack:
            yield f"  {array.element.name} {array.name}[{tree.STACK_ELEMENTS}] = {{0}};"
    for scalar in tree.find_named(kernel, tree.Scalar):
        if scalar not in tree.COEFFICIENTS:
            yield f"  {element} {scalar.name} = 1;"
    yield from _format_block(kernel.body)
    yield "}"


def _format_entry(kernel: Kernel) -> Iterator[str]:
    """Formats the function through which the driver passes its arguments."""
    given: dict[Location, list[str]] = {location: [] for location in Location}
    for slot, item in enumerate(_list_inputs(kernel), len(tree.COEFFICIENTS)):
        member = "pointer" if isinstance(item, Array) and not item.parent else "integer"
        target = f"{item.name} = " if item.location is Location.GLOBAL else ""
        given[item.location].append(f"{target}a[{slot}].{member}")
    via = "" if kernel.element.floating else "(long)"
    arguments = [f"{via}a[{slot}].real" for slot in range(len(tree.COEFFICIENTS))]
    if fields := given[Location.STRUCT]:
        arguments.append(f"&(struct {kernel.name}_env){{{', '.join(fields)}}}")
    arguments += given[Location.PARAMETER] + given[Location.LOCAL]

    yield f"__attribute__((optnone)) void call_{kernel.name}(union argument *a) {{"
    yield from (f"  {assignment};" for assignment in given[Location.GLOBAL])
    yield f"  {kernel.name}({', '.join(arguments)});"
    yield "}"
