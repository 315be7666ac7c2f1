"""Installs the packages and libraries that the selected builds need."""

import shutil
import subprocess
import sys
from pathlib import Path

from tooling.paths import ROOT, TARGET
from tooling.process import ToolError

OPENBLAS = TARGET / "openblas"
# For each reference library, a file that exists if it is installed, and its conda-forge packages.
REFERENCE_LIBRARIES = {
    "openblas": ("lib/libopenblas.so", ["openblas=0.3.34"]),
    "einsum": ("lib/python3*/site-packages/numpy", ["numpy", "libblas=*=*openblas"]),
}


def _run_installer(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode != 0:
        raise ToolError(f"{command[0]} failed")


def install_packages() -> None:
    _run_installer(ROOT / "scripts" / "setup")


def build_plugin() -> None:
    _run_installer("cargo", "build", "--release")


def install_reference_library(build: str, prefix: Path) -> None:
    """Installs the library for `build` if it is missing, but only into the default prefix."""
    marker_file, packages = REFERENCE_LIBRARIES[build]
    if any(prefix.glob(marker_file)):
        return
    if prefix != OPENBLAS.resolve():
        raise ToolError(f"{prefix} has no {marker_file}")
    if not shutil.which("micromamba"):
        raise ToolError(
            f"{packages[0]} is missing: install micromamba, pass --openblas PREFIX, "
            f"or leave {build} out of --builds"
        )
    packages = list(dict.fromkeys(REFERENCE_LIBRARIES["openblas"][1] + packages))
    print(f"Installing {' '.join(packages)} from conda-forge into {prefix}", file=sys.stderr)
    action = "install" if (prefix / "conda-meta").exists() else "create"
    _run_installer("micromamba", action, "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages)
