"""The arithmetic types of C on an LP64 target."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class CType:
    name: str
    bits: int
    signed: bool = True
    floating: bool = False

    @property
    def size(self) -> int:
        return self.bits // 8

    @cached_property
    def minimum(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @cached_property
    def maximum(self) -> int:
        return self.minimum + (1 << self.bits) - 1


I8 = CType("signed char", 8)
U8 = CType("unsigned char", 8, signed=False)
I16 = CType("short", 16)
U16 = CType("unsigned short", 16, signed=False)
I32 = CType("int", 32)
U32 = CType("unsigned", 32, signed=False)
I64 = CType("long", 64)
U64 = CType("unsigned long", 64, signed=False)
F32 = CType("float", 32, floating=True)
F64 = CType("double", 64, floating=True)

INTEGERS = (I8, U8, I16, U16, I32, U32, I64, U64)
FLOATS = (F32, F64)


def get_common_type(left: CType, right: CType) -> CType:
    """The usual arithmetic conversions, for integers."""
    return max(I32, left, right, key=lambda type_: (type_.bits, not type_.signed))
