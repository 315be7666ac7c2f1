#!/usr/bin/env bash
# same.sh PLUGIN SCRATCH COMPILER ARGUMENT...
# The program must print the same with the plugin as without, and must run generated code.
# $OPTIONS holds further options for the plugin, and $RUNNER an emulator.
set -euo pipefail
plugin=$1 scratch=$2
shift 2

"$@" -o "$scratch.plain"
"$@" -o "$scratch.tessera" -fpass-plugin="$plugin" -mllvm -tessera-options="trace;${OPTIONS-}" \
  -x c "$(dirname "$0")/trace.c"
for build in plain tessera; do
  timeout 120 ${RUNNER-} "$scratch.$build" >"$scratch.$build.out"
done
grep -q '^traced$' "$scratch.tessera.out" || { echo "no new code ran" >&2 && exit 1; }
grep -v '^traced$' "$scratch.tessera.out" | diff "$scratch.plain.out" -
