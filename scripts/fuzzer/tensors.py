"""Logical arrays, and the source forms in which they are stored and indexed."""

from collections.abc import Sequence
from dataclasses import replace

from . import tree
from .bounds import evaluate_interval
from .builder import Builder
from .tree import Access, Array, DummyKind, Index, Location, Role, Value


class Storage:
    """Creates the tensors of one kernel, most of them in the same style."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._style = self._draw_style()
        # LLVM drops stores through a restrict pointer that only a longjmp would reveal.
        self._restrict = builder.draw_bool(0.5) and not builder.checks_bounds
        self._parents: list[Array] = []
        self._dummy_kind = builder.pick_one(
            DummyKind.EXPLICIT_SHAPE, DummyKind.ASSUMED_SHAPE, *DummyKind
        )

    def create_tensor(self, *extents: Index, fields: str = "", optional: bool = False) -> "Tensor":
        builder = self.builder
        style = self._draw_style() if builder.draw_variation(0.15) else self._style
        row_pointers = len(extents) == 2 and builder.draw_c_variation(0.04)
        shift = (
            builder.create_integer("at", Role.SHIFT) if builder.draw_variation(0.05) else tree.ZERO
        )
        padding = shift + 2 * builder.is_perturbed
        inner = [
            self._create_leading_extent(style, n + padding)
            for n in (() if row_pointers else extents[1:])
        ]
        flat = style.startswith("flat") and not row_pointers
        shape = () if flat else tuple(inner)
        # Only parameters and locals can have a variably modified type.
        location = Location.PARAMETER if "variable" in style and shape else builder.pick_location()
        array = Array(
            name=builder.create_name("A", location),
            element=builder.pick_other_element()
            if builder.draw_variation(0.06) and not (fields and builder.is_fortran)
            else builder.element,
            location=location,
            shape=shape,
            row_pointers=row_pointers,
            fields=fields
            or (builder.pick_one("xy", "xyz") if builder.draw_c_variation(0.04) else ""),
            restrict=location is Location.PARAMETER
            and self._restrict
            and not builder.draw_variation(0.1),
            optional=optional,
            dummy_kind=builder.pick_one(*DummyKind)
            if builder.draw_variation(0.1)
            else self._dummy_kind,
        )
        if not (row_pointers or optional):
            array = self._draw_view(array)
        strides = self._create_strides(inner) if flat else []
        return Tensor(builder, array, strides, shift)

    def create_scratch_row(self, extent: Index) -> "Tensor":
        if self.builder.draw_bool(0.5):
            return self.create_tensor(extent)
        array = Array(self.builder.create_name("row"), self.builder.element, Location.LOCAL)
        return Tensor(self.builder, array, [], tree.ZERO)

    def _draw_style(self) -> str:
        styles = "fixed", "variable", "variable padded", "flat", "flat padded"
        return self.builder.pick_one(*styles, *["variable"] * (4 * self.builder.is_fortran))

    def _create_leading_extent(self, style: str, extent: Index) -> Index:
        if style == "fixed":
            known = {
                var.name: (self._get_upper_bound(var),) * 2
                for var in tree.find_named(extent, tree.Var)
            }
            return tree.Const(max(evaluate_interval(extent, known)[1], 1))
        return (
            self.builder.create_integer("ld", Role.PADDED, extent) if "padded" in style else extent
        )

    def _get_upper_bound(self, var: tree.Var) -> int:
        if var.role is not Role.EXTENT:
            return 2
        return evaluate_interval(var.nominal, {})[1] or self.builder.max_extent

    def _create_strides(self, inner: Sequence[Index]) -> list[Index]:
        builder = self.builder
        strides: list[Index] = [tree.ONE]
        if builder.draw_variation(0.06):
            strides = [
                builder.create_integer("inc", Role.EXACT, tree.Const(builder.pick_one(1, 1, 2)))
            ]
        for extent in reversed(inner):
            stride = strides[0] * extent
            free = builder.draw_variation(0.15)
            strides.insert(
                0, builder.create_integer("stride", Role.PADDED, stride) if free else stride
            )
        return strides

    def _draw_view(self, array: Array) -> Array:
        if self._parents and self.builder.draw_c_variation(0.06):
            parent = self.builder.pick_one(*self._parents)
            return replace(array, location=Location.LOCAL, restrict=False, parent=parent)
        self._parents.append(array)
        return array


class Tensor:
    def __init__(self, builder: Builder, array: Array, strides: list[Index], shift: Index) -> None:
        self._builder = builder
        self.array = array
        self._strides = strides
        self._shift = shift
        # In Fortran, an access without a field is to the whole complex number.
        has_field = array.fields and not builder.is_fortran
        self._field = builder.rng.choice(array.fields) if has_field else ""

    def clone_layout(self) -> "Tensor":
        """Returns another tensor of the same type and layout."""
        array = replace(self.array, name=self._builder.create_name("A", self.array.location))
        return Tensor(self._builder, array, self._strides, self._shift)

    def create_access(self, *subscripts: Index, field: str = "") -> Access:
        if self._builder.draw_perturbation():
            subscripts = self._perturb_subscripts(subscripts)
        subscripts = tuple(subscript + self._shift for subscript in subscripts)
        if self._strides:
            terms = (s * stride for s, stride in zip(subscripts, self._strides, strict=True))
            subscripts = (sum(terms, tree.to_index(0)),)
        return Access(self.array, subscripts, field or self._field)

    def _perturb_subscripts(self, subscripts: tuple[Index, ...]) -> tuple[Index, ...]:
        """Increments one of `subscripts`, replaces it with another, or reverses them all."""
        builder = self._builder
        n = builder.rng.randrange(len(subscripts))
        perturbed = builder.pick_one(
            subscripts[n] + 1, subscripts[n] + 1, builder.pick_one(*subscripts)
        )
        return (
            subscripts[::-1]
            if builder.draw_bool(0.2)
            else (*subscripts[:n], perturbed, *subscripts[n + 1 :])
        )

    def __call__(self, *subscripts: Index, field: str = "") -> Value:
        """Returns the element at `subscripts`, converted to the kernel's element type."""
        element = self.create_access(*subscripts, field=field)
        same = self.array.element == self._builder.element
        return element if same else self._builder.math.convert(element)

    def assign_element(self, subscripts: Sequence[Index], value: Value) -> tree.Statement:
        return tree.Assign(self.create_access(*subscripts), value)
