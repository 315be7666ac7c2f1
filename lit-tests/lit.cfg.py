"""lit's configuration. `--param plugin=PATH` tests a plugin other than the release build."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import lit.formats

TESTS = Path(__file__).resolve().parent
sys.path.insert(0, str(TESTS.parent / "scripts"))

from tooling.paths import LLVM, PLUGIN, TARGET  # noqa: E402

BIN = LLVM / "bin"
# The macro that clang defines for the host if it can run each x86-64 level.
LEVELS = {"sse2": "__SSE2__", "avx2": "__AVX2__", "avx512": "__AVX512VL__"}

plugin = Path(lit_config.params.get("plugin", PLUGIN)).resolve()
if not plugin.exists():
    lit_config.fatal(f"{plugin} is missing: run `cargo build --release`")

config.name = "Tessera"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = str(TESTS)
config.test_exec_root = str(TARGET / "lit")

config.environment["PATH"] = f"{BIN}{os.pathsep}{config.environment['PATH']}"
config.environment["LLVM_SYS_221_PREFIX"] = str(LLVM)
# Tests run more threads than there are cores, so a waiting thread must not spin.
config.environment["OMP_WAIT_POLICY"] = "passive"

# Applied in order, so a name comes before any name that it starts with.
config.substitutions += [
    ("%plugin", str(plugin)),
    ("%clangxx", str(BIN / "clang++")),
    ("%clang", str(BIN / "clang")),
    ("%flang", str(BIN / "flang")),
    ("%tessera", f"-fpass-plugin={plugin}"),
    ("%opt", f"{BIN / 'opt'} -load-pass-plugin={plugin}"),
]

if platform.machine() == "x86_64":
    macros = subprocess.check_output(
        [BIN / "clang", "-march=native", "-dM", "-E", "-x", "c", os.devnull], text=True
    ).split()
    config.available_features.update(name for name, macro in LEVELS.items() if macro in macros)
