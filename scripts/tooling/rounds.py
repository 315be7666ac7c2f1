"""The order in which the compared builds are timed."""

from collections.abc import Collection, Iterator

from . import progress


def parse_positive_int(text: str) -> int:
    """Parses a command-line argument that must be at least 1."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def interleave_runs(builds: Collection[str], rounds: int) -> Iterator[str]:
    """Yields each of `builds` once per round, so that a change in system load affects all.

    A build that the caller removes from `builds` is not yielded again.
    """
    for number in range(1, rounds + 1):
        for name in list(builds):
            progress.show_step(f"running {name}, round {number} of {rounds}")
            yield name
