"""Times the builds of one job against each other, and checks their results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tooling import progress
from tooling.process import CommandTimeout, ToolError
from tooling.rounds import interleave_runs

from .builds import Builder, Job, Program
from .driver import Case, run_cases

# A program calls its kernel for this long in each round.
ROUND_SECONDS = 0.2
# A build that takes longer than this for one call runs in the first round only.
SLOW_SECONDS = 1.0
# A slowdown exceeds the baseline's time by both this factor and this difference. System load can
# cause the same, so the rounds are then repeated, up to `MAX_REPEATS` times.
SLOWDOWN_FACTOR, SLOWDOWN_SECONDS, MAX_REPEATS = 1.05, 5e-9, 5
# When the baseline is not timed, bits are compared with it at no more than this many operations.
CHECK_WORK = 3e8
# How far rounding may move the driver's `direction`, which is of the order of 1.
TOLERANCE = 1e-3


@dataclass
class Timing:
    compile_seconds: float
    rounds: list[float] = field(default_factory=list)
    digests: set[str] = field(default_factory=set)
    direction: float = math.nan

    @property
    def seconds(self) -> float:
        return min(self.rounds)


@dataclass
class Measurement:
    job: Job
    timings: dict[str, Timing] = field(default_factory=dict)
    failures: dict[str, ToolError] = field(default_factory=dict)
    compiled: set[str] = field(default_factory=set)

    def get_speed(self, build: str) -> float:
        """Returns the speed of `build` in GFLOP/s."""
        return self.job.kernel.count_operations(self.job.shape) / self.timings[build].seconds / 1e9

    def is_slowdown(self) -> bool:
        """Whether Tessera is slower than the baseline in most rounds."""
        if not {"clang", "tessera"} <= self.timings.keys():
            return False
        pairs = zip(self.timings["clang"].rounds, self.timings["tessera"].rounds, strict=False)
        slowdowns = [new > max(old * SLOWDOWN_FACTOR, old + SLOWDOWN_SECONDS) for old, new in pairs]
        return 2 * sum(slowdowns) > len(slowdowns)


@dataclass(frozen=True)
class CheckResult:
    text: str
    passed: bool = True


def measure_job(
    builder: Builder, job: Job, builds: Sequence[str], rounds: int, seconds: float = ROUND_SECONDS
) -> Measurement:
    result = Measurement(job)
    programs: dict[str, Program] = {}
    for name in builds:
        progress.show_step(f"compiling {name}")
        try:
            programs[name] = builder.build_program(name, job)
            result.timings[name] = Timing(programs[name].compile_seconds)
            result.compiled.add(name)
        except ToolError as failure:
            result.failures[name] = failure

    case = Case(job.shape, seconds=seconds)
    time_rounds(result, programs, case, rounds)
    for _ in range(MAX_REPEATS):
        if seconds and result.is_slowdown():
            time_rounds(result, programs, case, rounds)
    return result


def time_rounds(result: Measurement, programs: dict[str, Program], case: Case, rounds: int) -> None:
    job = result.job
    for name in interleave_runs(result.timings, rounds):
        timing = result.timings[name]
        if timing.rounds and timing.seconds > SLOW_SECONDS:
            continue
        try:
            [output] = run_cases(
                programs[name].path, job.kernel, [case], job.threads, march=job.target.march
            )
        except ToolError as failure:
            result.failures[name] = failure
            del result.timings[name]
            continue
        timing.rounds.append(float(output["seconds"]))
        timing.digests.add(output["digest"])
        timing.direction = float(output["direction"])


def check_results(builder: Builder, result: Measurement) -> CheckResult:
    """Tessera must match the baseline's bits, and the other builds match within `TOLERANCE`."""
    for name, failure in result.failures.items():
        if name != "polly":
            return CheckResult(f"{name} {describe_failure(failure)}", passed=False)
    timings = result.timings
    if "tessera" in timings and "clang" not in timings:
        check_result = check_reduced_size(builder, result.job)
    elif "tessera" in timings:
        same = timings["tessera"].digests == timings["clang"].digests
        check_result = CheckResult("identical" if same else "DIFFERENT", same)
    else:
        check_result = CheckResult("-")

    reference = timings.get("clang") or timings.get("tessera")
    if check_result.passed and reference:
        for name, timing in timings.items():
            if name != "peak" and not abs(timing.direction - reference.direction) <= TOLERANCE:
                return CheckResult(
                    f"{check_result.text}; {name} exceeds the tolerance", passed=name == "polly"
                )
    return check_result


def check_reduced_size(builder: Builder, job: Job) -> CheckResult:
    shape = job.kernel.reduce_shape(job.shape, CHECK_WORK)
    result = measure_job(
        builder, job._replace(shape=shape), ("clang", "tessera"), rounds=1, seconds=0
    )
    check_result = check_results(builder, result)
    return (
        check_result
        if shape == job.shape
        else CheckResult(f"{check_result.text} at {shape}", check_result.passed)
    )


def describe_failure(failure: ToolError) -> str:
    return "timeout" if isinstance(failure, CommandTimeout) else "failed"
