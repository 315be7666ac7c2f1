"""The ways of building a kernel that the benchmark compares."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tooling.process import get_plugin_flags

from .kernels import Kernel, Shape
from .paths import BENCH
from .toolchain import LIBOMP, Toolchain

COMPILED = ("clang", "polly", "tessera")
DEFAULT_BUILDS = (*COMPILED, "openblas", "einsum")
BUILDS = (*DEFAULT_BUILDS, "peak")
ROUTES = ("driver", "opt")


def is_applicable(build: str, kernel: Kernel) -> bool:
    is_product = kernel.blas.startswith("product.c")
    return {"openblas": bool(kernel.blas), "einsum": kernel.einsum, "peak": is_product}.get(
        build, True
    )


class Target(NamedTuple):
    """How a kernel is compiled, whichever optimiser is added."""

    march: str = "native"
    level: str = "3"
    route: str = "driver"

    def __str__(self) -> str:
        return f"{self.march} -O{self.level}" + (" opt" if self.route == "opt" else "")


class Job(NamedTuple):
    """One row of the report."""

    kernel: Kernel
    element: str
    shape: Shape
    threads: int
    target: Target = Target()


@dataclass(frozen=True)
class Program:
    path: Path
    compile_seconds: float


@dataclass(frozen=True)
class Builder:
    toolchain: Toolchain
    plugin: Path
    options: str
    openblas: Path

    def build_program(self, name: str, job: Job) -> Program:
        march, level, route = job.target
        opt: list[str] = []
        if name == "openblas":
            source, flags, libraries = self._get_blas_inputs(job.kernel)
        elif name == "einsum":
            source, flags, libraries = self._get_einsum_inputs(job.kernel)
        elif name == "peak":
            source, flags, libraries = BENCH / "blas" / "peak.c", ["-fopenmp"], list(LIBOMP)
        else:
            source, flags = job.kernel.source, list(job.kernel.get_flags(job.shape))
            if route == "opt":
                opt = [f"-passes=default<O{level}>", *self._get_opt_flags(name, job.threads)]
            else:
                flags += self._get_driver_flags(name, job.threads)
            libraries = list(LIBOMP) if job.threads > 1 or job.kernel.openmp else []
        flags = [f"-O{level}", f"-march={march}", *flags]
        kernel = self.toolchain.compile_source(source, job.element, flags, opt)
        return Program(self.toolchain.link_program(kernel, libraries), kernel.seconds)

    def _get_opt_flags(self, name: str, threads: int) -> list[str]:
        if name == "polly":
            return ["-polly", *(["-polly-parallel"] if threads > 1 else [])]
        if name == "tessera":
            options = ("parallel;" if threads > 1 else "") + self.options
            return [f"-load-pass-plugin={self.plugin}", f"-tessera-options={options}"]
        return []

    def _get_driver_flags(self, name: str, threads: int) -> list[str]:
        if name == "polly":
            return [
                word for flag in self._get_opt_flags(name, threads) for word in ("-mllvm", flag)
            ]
        if name == "tessera":
            return [
                *get_plugin_flags(self.plugin, self.options),
                *(["-fopenmp"] if threads > 1 else []),
            ]
        return []

    def _get_blas_inputs(self, kernel: Kernel) -> tuple[Path, list[str], list[str]]:
        source, *flags = kernel.blas.split()
        lib = self.openblas / "lib"
        return (
            BENCH / "blas" / source,
            [*flags, f"-I{self.openblas / 'include'}"],
            [str(lib / "libopenblas.so"), f"-Wl,-rpath,{lib}"],
        )

    def _get_einsum_inputs(self, kernel: Kernel) -> tuple[Path, list[str], list[str]]:
        subscripts = ("".join(array.dimensions) for array in kernel.parse_arrays())
        strings = dict(zip(("RESULT", "LEFT", "RIGHT"), subscripts, strict=True))
        strings |= {"EXTENTS": kernel.extents.replace(" ", ""), "PREFIX": str(self.openblas)}
        headers = next(self.openblas.glob("include/python3*/Python.h")).parent
        lib = self.openblas / "lib"
        return (
            BENCH / "blas" / "einsum.c",
            [*(f'-D{name}="{text}"' for name, text in strings.items()), f"-I{headers}"],
            [str(lib / f"lib{headers.name}.so"), f"-Wl,-rpath,{lib}"],
        )
