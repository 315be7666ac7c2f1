// `only` and `max-nests` choose what is optimised.
// RUN: %ir %s > %t.ll
// DEFINE: %{check} = FileCheck %s --implicit-check-not='define internal {{.*}}.tessera('
// RUN: %opt -passes=tessera -S %t.ll | %{check} --check-prefixes=FIRST,SECOND
// RUN: %opt -passes='tessera<only=second>' -S %t.ll | %{check} --check-prefix=SECOND
// RUN: %opt -passes='tessera<max-nests=1>' -S %t.ll | %{check} --check-prefix=FIRST

// FIRST: define internal void @first.tessera(
#define product first
#include "../Inputs/product.c"
#undef product

// SECOND: define internal void @second.tessera(
#define product second
#include "../Inputs/product.c"
