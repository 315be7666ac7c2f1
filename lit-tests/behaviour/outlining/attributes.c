// Every generated function has its parent's section, and its hardening and sanitizer attributes.
// DEFINE: %{attributes} =
// DEFINE: %{flags} =
// DEFINE: %{check} = %clang -O2 %{flags} %tessera -mllvm -tessera-options=parallel -S -emit-llvm %s -o %t.ll \
// DEFINE:   && grep '^define .*@multiply.tessera' %t.ll \
// DEFINE:   && not grep -P '^define (?!.*(san\.module_ctor|section ".text.hot_path"))' %t.ll \
// DEFINE:   && for name in %{attributes}; do \
// DEFINE:     not grep -P "^attributes (?!.*$name).*tessera-generated" %t.ll || exit 1; done

// REDEFINE: %{flags} = --target=x86_64-linux-gnu -fstack-protector-all -mspeculative-load-hardening
// REDEFINE: %{attributes} = sspreq speculative_load_hardening
// RUN: %{check}
// REDEFINE: %{flags} = --target=x86_64-linux-gnu -mno-red-zone -fstack-clash-protection \
// REDEFINE:   -fzero-call-used-regs=all -mfunction-return=thunk-extern -fsanitize=safe-stack
// REDEFINE: %{attributes} = noredzone probe-stack zero-call-used-regs fn_ret_thunk_extern safestack
// RUN: %{check}
// REDEFINE: %{flags} = --target=aarch64-linux-gnu -mbranch-protection=standard -ffixed-x18 \
// REDEFINE:   -fsanitize=shadow-call-stack
// REDEFINE: %{attributes} = sign-return-address branch-target-enforcement shadowcallstack
// RUN: %{check}
#include "kernels.h"

__attribute__((section(".text.hot_path"))) DEFINE_PRODUCT(multiply)
