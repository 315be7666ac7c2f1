"""Checks a sequence of seeds in batches."""

import shutil
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .commands import Commands
from .harness import BatchError, ProgramResult, check_programs, write_files
from .program import Program, generate_program
from .report import Statistics
from .settings import BATCH_SIZE

PROGRESS_INTERVAL = 1000


@dataclass(frozen=True)
class Campaign:
    commands: Commands
    family_filter: str
    output_directory: Path

    def check_seeds(self, seeds: Sequence[int], job_count: int) -> Statistics:
        """Prints each failure as it is found, and keeps its files in `output_directory`."""
        batches = [list(batch) for _, batch in groupby(seeds, lambda seed: seed // BATCH_SIZE)]
        statistics = Statistics()
        with ThreadPoolExecutor(job_count) as pool:
            for number, results in enumerate(pool.map(self._check_batch, batches), 1):
                for result in results:
                    statistics.add_result(result)
                    for line in format_failures(self.commands, result):
                        print(line, flush=True)
                if number % (PROGRESS_INTERVAL // BATCH_SIZE) == 0:
                    print(statistics.format_summary(), file=sys.stderr)
        return statistics

    def _check_batch(self, seeds: list[int]) -> list[ProgramResult]:
        return self._check_or_bisect([generate_program(seed, self.family_filter) for seed in seeds])

    def _check_or_bisect(self, programs: list[Program]) -> list[ProgramResult]:
        """Bisects `programs` only if a failure, such as a compiler crash, names no program."""
        first, last = programs[0], programs[-1]
        name = str(first.seed) if first is last else f"{first.seed}-{last.seed}"
        directory = self.output_directory / name
        try:
            results = check_programs(self.commands, programs, first.settings, directory)
        except BatchError as error:
            middle = len(programs) // 2
            results = self._check_or_bisect(programs[:middle])
            results += self._check_or_bisect(programs[middle:])
            if not any(error.kind in result.failures for result in results):
                results[0].failures[error.kind] = f"only in the batch {directory}: {error.detail}"
                return results
        else:
            failed = [result.program for result in results if result.failures]
            if failed and first is last:
                return results
            for program in failed:
                program_directory = self.output_directory / str(program.seed)
                write_files(self.commands, [program], program.settings, program_directory)
        shutil.rmtree(directory)
        return results


def format_failures(commands: Commands, result: ProgramResult) -> list[str]:
    program = result.program
    flags = commands.format_settings(program.settings)
    return [
        f"FAIL seed {program.seed} ({program.family}): {kind}: {detail} [{flags}]"
        for kind, detail in result.failures.items()
    ]
