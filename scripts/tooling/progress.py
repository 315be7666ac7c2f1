"""Progress on standard error: one line rewritten on a terminal, and a line per job elsewhere."""

import shutil
import sys

_job = ""


def start_job(job: str) -> None:
    global _job
    _job = job
    if not sys.stderr.isatty():
        print(job, file=sys.stderr, flush=True)


def show_step(text: str) -> None:
    _rewrite_line((f"{_job}: {text}" if _job else text)[: shutil.get_terminal_size().columns - 1])


def clear_line() -> None:
    _rewrite_line("")


def _rewrite_line(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
