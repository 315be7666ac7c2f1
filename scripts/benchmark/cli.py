"""The command line of scripts/bench."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from tooling import progress
from tooling.paths import PLUGIN
from tooling.process import CommandTimeout, ToolError
from tooling.rounds import parse_positive_int

from . import contractions, grid, prerequisites
from .builds import BUILDS, DEFAULT_BUILDS, ROUTES, Builder, Job, is_applicable
from .chart import write_chart
from .kernels import find_kernels, parse_shape
from .measure import ROUND_SECONDS, SLOW_SECONDS, check_results, measure_job
from .paths import BENCH, DRIVER
from .report import Report
from .toolchain import ELEMENTS, Toolchain

T = TypeVar("T")


def create_list_parser(parse: Callable[[str], T]) -> Callable[[str], list[T]]:
    def parse_list(text: str) -> list[T]:
        return list(dict.fromkeys(parse(item) for item in text.split(",")))

    return parse_list


def create_choice_parser(choices: Sequence[str]) -> Callable[[str], str]:
    def parse_choice(text: str) -> str:
        if text not in choices:
            raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(choices)}")
        return text

    return parse_choice


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Compare Tessera with the baseline clang or flang, Polly, OpenBLAS and einsum. "
        "Lists are separated by commas."
    )
    add = parser.add_argument
    add("patterns", nargs="*", help="families, or parts of kernel names (default: all)")
    add("--list", action="store_true", help="print the kernels' names and stop")
    add(
        "--builds",
        type=create_list_parser(create_choice_parser(BUILDS)),
        default=DEFAULT_BUILDS,
        help=f"of {','.join(BUILDS)}",
    )
    add(
        "--types",
        type=create_list_parser(create_choice_parser(ELEMENTS)),
        default=["double"],
        help="of double,float,int",
    )
    add(
        "--sizes",
        type=create_list_parser(parse_shape),
        help="each N or MxNx... (default: the kernel's own)",
    )
    add(
        "--contractions",
        type=parse_positive_int,
        metavar="N",
        help="run N random tensor contractions",
    )
    add("--seed", type=int, default=0, help="of the contractions or the sample (default: 0)")
    add(
        "--threads",
        type=create_list_parser(parse_positive_int),
        default=[1],
        help="thread counts (default: 1)",
    )
    add(
        "--march",
        type=create_list_parser(str),
        default=["native"],
        help="target CPUs (default: native)",
    )
    add(
        "--levels",
        type=create_list_parser(create_choice_parser(["2", "3"])),
        default=["3"],
        help="of 2,3 (default: 3)",
    )
    add(
        "--routes",
        type=create_list_parser(create_choice_parser(ROUTES)),
        default=["driver"],
        help="of driver,opt",
    )
    add(
        "--sample",
        type=parse_positive_int,
        metavar="N",
        help="of all those settings, N for each kernel",
    )
    add(
        "--work",
        type=float,
        metavar="FACTOR",
        help="limit the work to this multiple of the default",
    )
    add("--options", default="", help="Tessera's options, such as 'register-tile=6x8'")
    add(
        "--rounds",
        type=parse_positive_int,
        default=3,
        help=f"best of this many (default: 3); a build slower than {SLOW_SECONDS:g} s runs once",
    )
    add("--seconds", type=float, default=ROUND_SECONDS, help="of one round (default: %(default)s)")
    add(
        "--compile-timeout",
        type=parse_positive_int,
        default=60,
        metavar="SECONDS",
        help="(default: 60)",
    )
    add("--times", action="store_true", help="print the time of a call instead of GFLOP/s")
    add("--chart", type=Path, metavar="FILE.svg", help="also draw the speeds as a bar chart")
    add("--plugin", type=Path, help="use this plugin, and do not run cargo")
    add(
        "--openblas",
        type=Path,
        default=prerequisites.OPENBLAS,
        metavar="PREFIX",
        help="of OpenBLAS and numpy (default: install them under target/ with micromamba)",
    )
    arguments = parser.parse_args()
    if arguments.chart and (arguments.chart.is_dir() or not arguments.chart.parent.is_dir()):
        parser.error(f"--chart needs a file in a directory that exists, not '{arguments.chart}'")
    return arguments


def run_jobs(builder: Builder, jobs: Sequence[Job], arguments: argparse.Namespace) -> bool:
    report = Report(jobs, arguments.builds, arguments.times)
    report.print_header()
    passed = True
    results = []
    for number, job in enumerate(jobs, 1):
        progress.start_job(f"[{number}/{len(jobs)}] {job.kernel.name}")
        builds = [name for name in arguments.builds if is_applicable(name, job.kernel)]
        result = measure_job(builder, job, builds, arguments.rounds, arguments.seconds)
        check_result = check_results(builder, result)
        progress.clear_line()
        for failure in result.failures.values():
            if not isinstance(failure, CommandTimeout):
                print(failure, file=sys.stderr)
        report.print_row(result, check_result)
        results.append(result)
        passed &= check_result.passed
    report.print_footer()
    if arguments.chart:
        write_chart(results, arguments.compile_timeout, arguments.chart)
    return passed


def run_benchmark(arguments: argparse.Namespace) -> bool:
    count = arguments.contractions
    root = contractions.write_family(count, arguments.seed) if count else BENCH
    kernels = find_kernels(arguments.patterns, root)
    arguments.builds = [b for b in arguments.builds if any(is_applicable(b, k) for k in kernels)]
    if arguments.list:
        print("\n".join(kernel.name for kernel in kernels))
        return True

    plugin, openblas = (arguments.plugin or PLUGIN).resolve(), arguments.openblas.resolve()
    prerequisites.install_packages()
    if "tessera" in arguments.builds and not arguments.plugin:
        prerequisites.build_plugin()
    for library in prerequisites.REFERENCE_LIBRARIES:
        if library in arguments.builds:
            prerequisites.install_reference_library(library, openblas)

    jobs = [job for kernel in kernels for job in grid.create_jobs(kernel, arguments)]
    if not jobs:
        raise ToolError("none of these kernels runs on integers")
    with tempfile.TemporaryDirectory(prefix="tessera-bench-") as directory:
        toolchain = Toolchain(Path(directory), [DRIVER / "heap.c"], arguments.compile_timeout)
        builder = Builder(toolchain, plugin, arguments.options, openblas)
        return run_jobs(builder, jobs, arguments)


def main() -> int:
    try:
        return 0 if run_benchmark(parse_arguments()) else 1
    except (ToolError, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        progress.clear_line()
        return 130
