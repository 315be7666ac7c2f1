"""Compiles a kernel, and links it with the driver."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tooling.paths import LLVM
from tooling.process import ProcessResult, ToolError, run_compiler

from .paths import DRIVER

COMPILERS = {
    ".c": ("clang",),
    ".cpp": ("clang++", "-std=c++20"),
    ".f90": ("flang", "-cpp"),
}
REALS = ("double", "float")
ELEMENTS = (*REALS, "int")
# Front-end flags that leave loop optimisation to a later run of opt.
FRONT_END_FLAGS = ("-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-emit-llvm")
LIBOMP = ("-fopenmp", f"-Wl,-rpath,{LLVM / 'lib'}")

Arguments = tuple[str, ...]


@dataclass(frozen=True)
class Object:
    path: Path
    compiler: str
    element: str
    seconds: float
    diagnostics: str


class Toolchain:
    """Builds in `directory`. `support` lists the C sources that are linked with the driver."""

    def __init__(self, directory: Path, support: Sequence[Path], timeout: float) -> None:
        self._directory = directory
        self._driver = [DRIVER / "main.c", DRIVER / "data.c", *support]
        self._timeout = timeout
        self._serial = itertools.count()
        self._objects: dict[tuple[Path, str, Arguments, Arguments], Object | ToolError] = {}
        self._programs: dict[tuple[Path, Arguments], Path] = {}

    def compile_source(
        self, source: Path, element: str, flags: Sequence[str], opt: Sequence[str] = ()
    ) -> Object:
        """Compiles once for each set of arguments, whether or not that succeeds.

        If `opt` is not empty, that tool optimises the loops with those arguments.
        """
        key = (source, element, tuple(flags), tuple(opt))
        if key not in self._objects:
            try:
                self._objects[key] = self._compile_uncached(*key)
            except ToolError as failure:
                self._objects[key] = failure
        outcome = self._objects[key]
        if isinstance(outcome, ToolError):
            raise outcome
        return outcome

    def link_program(self, kernel: Object, flags: Sequence[str]) -> Path:
        key = (kernel.path, tuple(flags))
        if key not in self._programs:
            self._programs[key] = self._link_uncached(kernel, flags)
        return self._programs[key]

    def _link_uncached(self, kernel: Object, flags: Sequence[str]) -> Path:
        driver = [self.compile_source(source, kernel.element, ["-O2"]) for source in self._driver]
        objects = [str(part.path) for part in (kernel, *driver)]
        program = self._create_path(kernel.path.stem)
        self._run_tool(
            kernel.compiler, ["-fuse-ld=lld", *objects, *flags, "-lm", "-o", str(program)]
        )
        return program

    def _compile_uncached(
        self, source: Path, element: str, flags: Arguments, opt: Arguments
    ) -> Object:
        compiler, *language = COMPILERS[source.suffix]
        path = self._create_path(f"{source.stem}.o")
        common = [f"-I{DRIVER}", f"-DREAL={element}", f"-DREAL_KIND=c_{element}"]
        arguments = [*language, *common, *flags, "-c", str(source)]
        steps = [(compiler, [*arguments, "-o", str(path)])]
        if opt:
            early, late = f"{path}.early.bc", f"{path}.late.bc"
            steps = [
                (compiler, [*arguments, *FRONT_END_FLAGS, "-o", early]),
                ("opt", [*opt, early, "-o", late]),
                ("llc", ["-filetype=obj", "-relocation-model=pic", late, "-o", str(path)]),
            ]
        results = [self._run_tool(*step) for step in steps]
        seconds = sum(step.seconds for step in results)
        return Object(path, compiler, element, seconds, "".join(s.diagnostics for s in results))

    def _create_path(self, name: str) -> Path:
        return self._directory / f"{next(self._serial)}-{name}"

    def _run_tool(self, compiler: str, arguments: Sequence[str]) -> ProcessResult:
        return run_compiler(
            [str(LLVM / "bin" / compiler), *arguments], self._timeout, self._directory
        )
