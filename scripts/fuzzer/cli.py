"""The command line."""

import argparse
import itertools
import os
import shutil
import sys
from pathlib import Path

from tooling.paths import PLUGIN, TARGET
from tooling.process import ToolError

from .campaign import Campaign, format_failures
from .commands import COMPILERS, EMULATOR, SOURCE_NAMES, Commands
from .floors import find_floor_violations
from .harness import ProgramResult, check_programs
from .program import Program, find_families, generate_program
from .settings import CONTRACTION_MODES, TARGETS, derive_settings
from .shrink import shrink_program
from .tree import Language

OUTPUT_DIRECTORY = TARGET / "fuzz"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Compare generated C and Fortran programs with and without the plugin: "
        "result bits, errno and floating-point exception flags. Each failure leaves its source "
        "and commands under target/fuzz/SEED/."
    )
    add = parser.add_argument
    add("--programs", type=int, default=200, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="FIRST", help="default: %(default)s")
    add("--family", default="", metavar="NAME", help="only families with this in their name")
    add("--jobs", type=int, default=os.cpu_count(), help="default: one for each CPU")
    add("--plugin", type=Path, default=PLUGIN)
    add(
        "--sanitize",
        action="store_true",
        help="test the C generator: use ASan and UBSan instead of the plugin",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--replay", type=int, metavar="SEED", help="check one program and keep its files")
    add("--shrink", type=int, metavar="SEED", help="reduce a failing program")
    add = parser.add_argument_group(
        "seed filters", "Seeds with other settings are skipped, and do not count as programs."
    ).add_argument
    add("--language", choices=[language.value for language in Language])
    add("--target", choices=TARGETS)
    add("--contraction", choices=CONTRACTION_MODES, help="the value of -ffp-contract")
    add("--options", choices=("default", "ignore-profitability"), help="the plugin's options")

    args = parser.parse_args()
    if min(args.programs, args.jobs) < 1:
        parser.error("--programs and --jobs must be positive")
    if min(args.seed, args.replay or 0, args.shrink or 0) < 0:
        parser.error("a seed cannot be negative")
    if not find_families(args.family):
        parser.error(f"no family matches '{args.family}': {', '.join(find_families(''))}")
    if args.language and not find_families(args.family, Language(args.language)):
        parser.error(f"no family that matches '{args.family}' generates {args.language}")
    if args.sanitize and (args.language == "fortran" or args.target == "aarch64"):
        parser.error("--sanitize supports only C on the host")
    if not args.sanitize and not args.plugin.is_file():
        parser.error(f"{args.plugin} does not exist; run cargo build --release")
    return args


def _is_selected(args: argparse.Namespace, seed: int) -> bool:
    settings = derive_settings(seed)
    options = "default" if settings.has_default_options else "ignore-profitability"
    return (
        args.language in (None, settings.language.value)
        and args.target in (None, settings.target)
        and args.contraction in (None, settings.contraction)
        and args.options in (None, options)
        and bool(find_families(args.family, settings.language))
        and not (args.sanitize and (settings.is_emulated or settings.language is not Language.C))
    )


def _prepare_tools(commands: Commands, seeds: list[int]) -> None:
    """Checks that the tools for `seeds` are installed, and builds their drivers."""
    all_settings = {derive_settings(seed) for seed in seeds}
    tools = {str(COMPILERS[Language.C]), *(str(COMPILERS[s.language]) for s in all_settings)}
    tools |= {EMULATOR for settings in all_settings if settings.is_emulated}
    if missing := sorted(tool for tool in tools if not shutil.which(tool)):
        raise ToolError(f"cannot find {', '.join(missing)}; run scripts/setup --tests")
    for is_emulated in {settings.is_emulated for settings in all_settings}:
        commands.build_driver(is_emulated)


def _replay_program(commands: Commands, program: Program, directory: Path) -> ProgramResult:
    source = directory / SOURCE_NAMES[program.settings.language]
    print(f"Source and commands: {source}, {directory / 'run.sh'}")
    [result] = check_programs(commands, [program], program.settings, directory)
    for reason in result.missed_remarks:
        print(f"missed: {reason}")
    if result.failures:
        print(*format_failures(commands, result), sep="\n")
    else:
        outcome = "ran" if result.is_transformed else "did not run"
        print(f"seed {program.seed} ({program.family}) passes; the optimised version {outcome}")
    return result


def _shrink_program(commands: Commands, program: Program, kind: str, directory: Path) -> None:
    def has_same_failure(candidate: Program) -> bool:
        [result] = check_programs(commands, [candidate], candidate.settings, directory)
        return kind in result.failures

    print("Shrinking...", file=sys.stderr)
    _replay_program(commands, shrink_program(program, has_same_failure), directory)
    for name in (SOURCE_NAMES[program.settings.language], "calls.txt"):
        print((directory / name).read_text())


def _check_one_seed(args: argparse.Namespace, commands: Commands, seed: int) -> bool:
    if not _is_selected(args, seed):
        raise ToolError(f"the settings of seed {seed} do not match the other flags")
    _prepare_tools(commands, [seed])
    program = generate_program(seed, args.family)
    result = _replay_program(commands, program, OUTPUT_DIRECTORY / str(seed))
    if result.failures and args.shrink is not None:
        kind = next(iter(result.failures))
        _shrink_program(commands, program, kind, OUTPUT_DIRECTORY / f"{seed}-shrunk")
    return not result.failures


def _run_campaign(args: argparse.Namespace, commands: Commands) -> bool:
    selected = (seed for seed in itertools.count(args.seed) if _is_selected(args, seed))
    seeds = list(itertools.islice(selected, args.programs))
    _prepare_tools(commands, seeds)
    statistics = Campaign(commands, args.family, OUTPUT_DIRECTORY).check_seeds(seeds, args.jobs)
    print(statistics.format_report())
    violations = []
    if commands.plugin:
        violations = find_floor_violations(statistics.forced_shares, statistics.default_shares)
    for violation in violations:
        print(f"FAIL floor of {violation}")
    return not (statistics.failed_count or violations)


def main() -> int:
    args = _parse_arguments()
    commands = Commands(None if args.sanitize else args.plugin.resolve(), OUTPUT_DIRECTORY)
    seed = args.shrink if args.replay is None else args.replay
    try:
        if seed is None:
            return 0 if _run_campaign(args, commands) else 1
        return 0 if _check_one_seed(args, commands, seed) else 1
    except ToolError as error:
        print(f"fuzz: {error}", file=sys.stderr)
        return 2
