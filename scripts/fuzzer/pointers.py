"""Rewrites the flat subscripts in a loop as pointer induction variables."""

from dataclasses import replace

from . import tree
from .ctype import I64
from .tree import Index, Node, Var


def introduce_pointers(loop: tree.For, stem: str) -> tree.For:
    pointers: dict[tree.Access, tree.PointerVariable] = {}

    def replace_access(node: Node) -> Node | None:
        if not isinstance(node, tree.Access):
            return node if isinstance(node, tree.PointerVariable) else None
        if len(node.subscripts) > 1 or node.field or node.array.is_on_stack:
            return node
        coefficient = _get_coefficient(node.subscripts[0], loop.iterator)
        if coefficient is None or coefficient == tree.ZERO:
            return node
        start = tree.substitute_variable(node, loop.iterator, loop.first)
        step = tree.Cast(I64, coefficient) * loop.step
        pointer = tree.PointerVariable(f"{stem}_{len(pointers)}", loop.iterator, start, step)
        return pointers.setdefault(node, pointer)

    body = (
        tree.rewrite_nodes(s, replace_access) if isinstance(s, tree.Assign) else s
        for s in loop.body
    )
    return replace(loop, body=tuple(body))


def _get_coefficient(subscript: Index, iterator: Var) -> Index | None:
    """Returns the coefficient of `iterator`, or None if `subscript` is not linear in it."""
    if subscript == iterator:
        return tree.ONE
    if iterator not in tree.find_named(subscript, Var):
        return tree.ZERO
    if not isinstance(subscript, tree.Arith):
        return None
    left, right = (
        _get_coefficient(subscript.left, iterator),
        _get_coefficient(subscript.right, iterator),
    )
    if left is None or right is None:
        return None
    match subscript.operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*" if right == tree.ZERO:
            return left * subscript.right
    return None
