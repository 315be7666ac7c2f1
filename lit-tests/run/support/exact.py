"""Checks that kernels from bench/ match the baseline and are optimised as their settings say."""

import argparse
import itertools
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cases

from benchmark.driver import Case, run_cases
from benchmark.kernels import Kernel, Shape, find_kernels
from benchmark.toolchain import ELEMENTS, LIBOMP, REALS, Toolchain
from tooling.process import ToolError, get_plugin_flags

SUPPORT = [Path(__file__).with_name(name) for name in ("guarded.c", "probe.c", "watch-run.c")]
WRAP = "-Wl,--wrap=run"
THREADS = (1, 2, 3, 7)
BRIEF_THREADS = {"libomp": (1, 3), "libgomp": (2,)}
TIMEOUT = 120

Output = dict[str, str]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="+")
    add("--plugin", type=Path, required=True)
    add("--scratch", type=Path, required=True)
    add("--types", nargs="+", choices=ELEMENTS, default=REALS)
    add("--march", default="native")
    add("--level", default="3", help="of optimisation")
    add("--tiles", nargs=2, metavar=("ROWSxCOLUMNS", "MCxKCxNC"), help="(default: the model's)")
    add("--options", default="", help="further options for the plugin")
    add("--remark", action="append", default=[], help="a required remark besides the kernel's")
    add("--threads", action="store_true", help=f"run on {THREADS} threads, with both runtimes")
    add("--brief", action="store_true", help=f"of those, only {BRIEF_THREADS}")
    add("--every-edge", action="store_true", help="thousands of sizes, instead of a sample")
    return parser.parse_args()


def find_libgomp() -> str:
    """LLVM's library directory has a libgomp.so that is really libomp, so ask GCC."""
    return subprocess.check_output(["g++", "-print-file-name=libgomp.so"], text=True).strip()


def find_mismatch(
    kernel: Kernel, case: Case, expected: Output, actual: Output, threads: int
) -> str | None:
    if actual["digest"] != expected["digest"]:
        return "the bits differ"
    if 0 < kernel.traced_from <= min(case.shape) and actual["traces"] == "0":
        return "the optimised version did not run"
    if actual["leaks"] != "0":
        return "a buffer leaked"
    if int(actual["threads"]) > threads:
        return f"{actual['threads']} threads were started"
    return None


class Checker:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        arguments.scratch.mkdir(parents=True, exist_ok=True)
        self.toolchain = Toolchain(arguments.scratch, SUPPORT, TIMEOUT)

    def group_shapes(self, kernel: Kernel) -> list[list[Shape]]:
        """Returns a list of shapes for each build of `kernel`."""
        if kernel.fixed:
            return [[shape] for shape in cases.FIXED]
        if not kernel.name.startswith("product/"):
            return [cases.sample_kernel_shapes(kernel)]
        if self.arguments.tiles:
            shapes = cases.sample_explicit_tiles(
                *map(int, "x".join(self.arguments.tiles).split("x"))
            )
        else:
            shapes = cases.sample_default_tiles()
        return [
            cases.list_corner_shapes()
            + shapes
            + (cases.list_partial_tiles() if self.arguments.every_edge else [])
        ]

    def get_plugin_flags(self) -> list[str]:
        options = ["ignore-profitability", "trace", self.arguments.options]
        if self.arguments.tiles:
            register, cache = self.arguments.tiles
            options += [f"register-tile={register}", f"cache-tile={cache}"]
        plugin_flags = get_plugin_flags(self.arguments.plugin, ";".join(filter(None, options)))
        flags = [*plugin_flags, "-Rpass=tessera", "-Rpass-missed=tessera"]
        return [*flags, *(["-fopenmp"] if self.arguments.threads else [])]

    def list_runtimes(self, kernel: Kernel) -> Iterator[tuple[str, list[str]]]:
        if not self.arguments.threads and not kernel.openmp:
            yield "none", []
            return
        yield "libomp", list(LIBOMP)
        # clang compiles the program's own directives to calls that only libomp has.
        if not kernel.openmp:
            yield "libgomp", [find_libgomp()]

    def get_thread_counts(self, runtime: str) -> Sequence[int]:
        if not self.arguments.threads:
            return [1]
        return BRIEF_THREADS[runtime] if self.arguments.brief else THREADS

    def check_kernel(self, kernel: Kernel, element: str, shapes: list[Shape]) -> None:
        flags = [f"-O{self.arguments.level}", f"-march={self.arguments.march}"]
        flags += kernel.get_flags(shapes[0])
        inputs = cases.create_cases(shapes)
        if kernel.traced_from > max(map(min, shapes)):
            raise ToolError(f"no case has every extent at {kernel.traced_from} or more")

        baseline = self.toolchain.compile_source(kernel.source, element, flags)
        program = self.toolchain.link_program(baseline, [WRAP, *(LIBOMP if kernel.openmp else [])])
        expected = run_cases(program, kernel, inputs, 1, TIMEOUT)

        optimised = self.toolchain.compile_source(
            kernel.source, element, flags + self.get_plugin_flags()
        )
        remarks = [line for line in optimised.diagnostics.splitlines() if "remark" in line]
        listing = "\n".join(remarks)
        if "internal error" in listing:
            raise ToolError(listing)
        for text, count in Counter(kernel.remarks + self.arguments.remark).items():
            if sum(text in remark for remark in remarks) < count:
                raise ToolError(f"expected {count} remarks with '{text}'\n{listing}")

        # Only the packed version of a product needs a buffer.
        is_packed = any("packed" in text for text in kernel.remarks)
        for runtime, libraries in self.list_runtimes(kernel):
            program = self.toolchain.link_program(optimised, [WRAP, *libraries])
            for threads in self.get_thread_counts(runtime):
                where = f"{program}, runtime {runtime}, {threads} threads"
                actual = run_cases(program, kernel, inputs, threads, TIMEOUT)
                for case, baseline_output, output in zip(inputs, expected, actual, strict=True):
                    if problem := find_mismatch(kernel, case, baseline_output, output, threads):
                        raise ToolError(f"{problem} at {case} ({where})")
                # A program's own threads each get a smaller product.
                is_whole = threads == 1 or not kernel.openmp
                if (
                    is_packed
                    and is_whole
                    and all(output["acquisitions"] == "0" for output in actual)
                ):
                    raise ToolError(f"no case was packed ({where})")
                if kernel.threaded and threads > 1 and actual[-1]["threads"] == "1":
                    raise ToolError(f"no thread was started ({where})")
                if kernel.threaded and threads > 1 and actual[-1]["runtime"] != runtime:
                    raise ToolError(f"linked with {actual[-1]['runtime']} ({where})")


def main() -> int:
    arguments = parse_arguments()
    checker = Checker(arguments)
    status = 0
    for kernel, element in itertools.product(find_kernels(arguments.patterns), arguments.types):
        try:
            for shapes in checker.group_shapes(kernel):
                checker.check_kernel(kernel, element, shapes)
        except ToolError as failure:
            print(f"{kernel.name}, {element}: {failure}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
