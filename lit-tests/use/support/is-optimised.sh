#!/usr/bin/env bash
# is-optimised.sh PROGRAM
# A build of the example must contain generated code, and print what the baseline build prints.
set -euo pipefail
examples=$(dirname "$0")/../../../examples

llvm-nm "$1" | grep '\.tessera$'
clang -O2 "$examples"/{main,product}.c -o "$1.plain"
diff <("$1.plain") <("$1")
