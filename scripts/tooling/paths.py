"""Paths of the checkout, its build output and the LLVM installation."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / "target"
PLUGIN = TARGET / "release" / "libtessera.so"
LLVM = Path(os.environ.get("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22"))
