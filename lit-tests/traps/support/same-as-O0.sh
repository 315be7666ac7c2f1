#!/usr/bin/env bash
# same-as-O0.sh SOURCE SCRATCH PLUGIN-FLAG
# With the plugin, SOURCE must compile within the timeout, print what it prints at -O0, and pass
# its EXPECT_VERSION assertions (see trap.h).
set -euo pipefail
source=$1 scratch=$2 plugin=$3
export OMP_NUM_THREADS=3

clang -O0 -DWITH_PLUGIN=0 -DIGNORES_PROFITABILITY=0 "$source" -o "$scratch"
"$scratch" >"$scratch.expected"

# check_build IGNORES-PROFITABILITY FLAG...
check_build() {
  local options=trace
  [ "$1" = 0 ] || options+=";ignore-profitability"
  echo "${*:2} $options"
  timeout 60 clang "${@:2}" -DWITH_PLUGIN=1 -DIGNORES_PROFITABILITY="$1" "$plugin" \
    -mllvm -tessera-options="$options" -Rpass-missed=tessera "$source" -o "$scratch" \
    2>"$scratch.remarks" || { cat "$scratch.remarks"; exit 1; }
  if grep 'internal error' "$scratch.remarks"; then exit 1; fi
  timeout 120 "$scratch" | diff "$scratch.expected" -
}

# These builds cover every pair of values of optimisation level, OpenMP and profitability.
check_build 0 -O2
check_build 1 -O2 -fopenmp
check_build 0 -O3 -march=native -fopenmp
check_build 1 -O3 -march=native
