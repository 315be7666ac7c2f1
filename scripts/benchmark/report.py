"""The table of results, printed a row at a time."""

import statistics
from collections.abc import Sequence

from .builds import COMPILED, Job
from .measure import CheckResult, Measurement, describe_failure

COLUMN_WIDTH = 9
UNITS = (("ns", 1e9), ("us", 1e6), ("ms", 1e3))


def format_duration(seconds: float) -> str:
    unit, scale = next((unit for unit in UNITS if seconds * unit[1] < 9999), ("s", 1))
    return f"{seconds * scale:.4g} {unit}"


class Report:
    def __init__(self, jobs: Sequence[Job], builds: Sequence[str], times: bool) -> None:
        self._builds = builds
        self._times = times
        self._compiled = [name for name in builds if name in COMPILED]
        compared_builds = (
            [name for name in builds if name != "tessera"] if "tessera" in builds else []
        )
        self._ratios: dict[str, list[float]] = {name: [] for name in compared_builds}
        self._name_width = max(len("kernel"), *(len(job.kernel.name) for job in jobs))
        self._size_width = max(len("size"), *(len(str(job.shape)) for job in jobs))
        targets = {str(job.target) for job in jobs}
        self._target_width = max(map(len, targets)) if len(targets) > 1 else 0
        self._groups = [
            ("time" if times else "GFLOP/s", list(builds)),
            ("speed-up", [f"/{name}" for name in compared_builds]),
            ("compile, s", self._compiled),
        ]
        self._row_count = self._slowdown_count = 0

    def print_header(self) -> None:
        self._print_line(
            self._format_label(), [[title] for title, _ in self._groups], "result against"
        )
        label = self._format_label("kernel", "type", "size", "threads", "target")
        self._print_line(label, [columns for _, columns in self._groups], "the baseline")

    def print_row(self, result: Measurement, check_result: CheckResult) -> None:
        job, timings = result.job, result.timings
        entries = [
            [self._format_speed(result, name) for name in self._builds],
            [self._record_ratio(result, name) for name in self._ratios],
            [f"{timings[n].compile_seconds:.2f}" if n in timings else "-" for n in self._compiled],
        ]
        label = self._format_label(job.kernel.name, *map(str, job[1:]))
        self._print_line(
            label, entries, check_result.text + (", slower" if result.is_slowdown() else "")
        )
        self._row_count += 1
        self._slowdown_count += result.is_slowdown()

    def print_footer(self) -> None:
        if self._row_count < 2 or not self._ratios:
            return
        for title, summarise in (("geometric mean", statistics.geometric_mean), ("minimum", min)):
            entries = [f"{summarise(r):.2f}x" if r else "-" for r in self._ratios.values()]
            self._print_line(title.ljust(len(self._format_label())), [[], entries, []], "")
        if "clang" in self._ratios:
            print(f"{self._slowdown_count} of {self._row_count} rows are slower than the baseline")

    def _format_speed(self, result: Measurement, name: str) -> str:
        if name not in result.timings:
            return describe_failure(result.failures[name]) if name in result.failures else "-"
        if self._times:
            return format_duration(result.timings[name].seconds)
        return f"{result.get_speed(name):.2f}"

    def _record_ratio(self, result: Measurement, build: str) -> str:
        if not {build, "tessera"} <= result.timings.keys():
            return "-"
        ratio = result.timings[build].seconds / result.timings["tessera"].seconds
        self._ratios[build].append(ratio)
        return f"{ratio:.2f}x"

    def _format_label(
        self, name: str = "", element: str = "", size: str = "", threads: str = "", target: str = ""
    ) -> str:
        label = f"{name:{self._name_width}} {element:6} {size:>{self._size_width}} {threads:>7}"
        return f"{label} {target:{self._target_width}}" if self._target_width else label

    def _print_line(self, label: str, groups: Sequence[Sequence[str]], last_column: str) -> None:
        parts = [
            " ".join(entry.rjust(COLUMN_WIDTH) for entry in entries).rjust(
                (COLUMN_WIDTH + 1) * len(columns)
            )
            for entries, (_, columns) in zip(groups, self._groups, strict=True)
            if columns
        ]
        print(" |".join([label, *parts, f" {last_column}"]).rstrip(), flush=True)
