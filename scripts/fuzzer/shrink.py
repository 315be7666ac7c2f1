"""Greedy reduction of a failing program. Every step is checked to be valid again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from . import memory, tree
from .bounds import Rejected
from .calls import Call, Data
from .program import Program


def shrink_program(case: Program, has_failure: Callable[[Program], bool]) -> Program:
    passes = (_remove_calls, _simplify_settings, _simplify_kernel, _simplify_calls)
    while True:
        before = case
        for candidates in passes:
            # After a success, continue from the same position instead of starting over.
            position = 0
            options = list(candidates(case))
            while position < len(options):
                if _is_valid(options[position]) and has_failure(options[position]):
                    case = options[position]
                    options = list(candidates(case))
                else:
                    position += 1
        if case is before:
            return case


def _is_valid(program: Program) -> bool:
    try:
        for call in program.calls:
            memory.format_call(program.kernel, call)
    except Rejected:
        return False
    return True


def _remove_each(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    return (items[:n] + items[n + 1 :] for n in range(len(items)))


def _remove_calls(program: Program) -> Iterator[Program]:
    for calls in _remove_each(program.calls):
        yield replace(program, calls=calls)


def _simplify_settings(program: Program) -> Iterator[Program]:
    settings = program.settings
    if settings.thread_count:
        yield replace(program, settings=replace(settings, thread_count=0))
    if settings.level != "-O2":
        yield replace(program, settings=replace(settings, level="-O2"))
    for flags in _remove_each(settings.flags):
        yield replace(program, settings=replace(settings, flags=flags))
    for options in _remove_each(settings.options):
        yield replace(program, settings=replace(settings, options=options))


def _simplify_kernel(program: Program) -> Iterator[Program]:
    for kernel in _simplify_descendants(program.kernel):
        yield replace(program, kernel=kernel)


def _simplify_calls(program: Program) -> Iterator[Program]:
    if len(program.calls) == 1:
        for call in _simplify_call(program.calls[0], program.kernel):
            yield replace(program, calls=(call,))


def _simplify_call(call: Call, kernel: tree.Kernel) -> Iterator[Call]:
    if call.overlap:
        yield replace(call, overlap=False)
    if call.data is not Data.MIXED:
        yield replace(call, data=Data.MIXED)
    for var in kernel.integers:
        value = call.integers[var.name]
        for smaller in sorted({1, value // 2, value - 1}):
            if 0 < smaller < value and (value < 100 or smaller < value - 1):
                yield replace(call, integers=call.integers | {var.name: smaller})


def _simplify_descendants(node: tree.N) -> Iterator[tree.N]:
    """Yields copies of `node` in which one descendant is removed or simplified."""
    # Every reference to an input must stay the same.
    if isinstance(node, (tree.Var, tree.Array, tree.PointerVariable)):
        return
    for name, part in tree.get_children(node):
        if isinstance(part, tuple):
            for n, child in enumerate(part):
                for splice in _list_replacements(child):
                    yield tree.replace_fields(node, **{name: part[:n] + splice + part[n + 1 :]})
        else:
            for (child,) in _list_replacements(part):
                yield tree.replace_fields(node, **{name: child})


def _list_replacements(node: tree.Node) -> Iterator[tuple[tree.Node, ...]]:
    if isinstance(node, tree.Statement):
        yield ()
    match node:
        case tree.For():
            yield tuple(tree.substitute_variable(s, node.iterator, node.first) for s in node.body)
        case tree.If():
            yield node.body
            yield node.otherwise
        # Without its `fabs`, a `sqrt` or `log` would be invalid Fortran.
        case tree.Operation(operator) if operator != "fabs":
            yield from ((o,) for o in node.operands if isinstance(o, tree.Value))
        case tree.Condition():
            yield from ((o,) for o in node.operands if isinstance(o, tree.Condition))
        case tree.PointerVariable():
            yield (node.start,)
        case tree.Arith():
            yield from ((node.left,), (node.right,))
        case tree.Cast():
            yield (node.operand,)
    yield from ((smaller,) for smaller in _simplify_descendants(node))
