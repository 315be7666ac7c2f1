"""Derives the language, target, compiler flags and plugin options from a seed."""

import platform
from dataclasses import dataclass
from random import Random

from .tree import Language

# Each aligned range of this many seeds shares its settings, and so one compilation.
BATCH_SIZE = 20

X86_TARGETS = ("x86-64", "x86-64-v3", "native")
AARCH64 = "aarch64"
IS_X86_HOST = platform.machine() == "x86_64"
TARGETS = (*(X86_TARGETS if IS_X86_HOST else ("native",)), AARCH64)
AARCH64_CPUS = ("generic", "neoverse-n1", "neoverse-v2", "ampere1")

CONTRACTION_MODES = ("default", "off", "on", "fast")
CONTRACTION_WEIGHTS = {Language.C: (45, 15, 10, 30), Language.FORTRAN: (75, 14, 3, 8)}
DEFAULT_OPTIONS_SHARE = 0.25


@dataclass(frozen=True)
class Settings:
    language: Language
    target: str  # One of `TARGETS`.
    contraction: str  # One of `CONTRACTION_MODES`.
    level: str
    flags: tuple[str, ...]
    # If false, the plugin also gets `ignore-profitability`. It always gets `trace`.
    has_default_options: bool
    options: tuple[str, ...]
    thread_count: int  # Zero compiles without OpenMP.

    @property
    def is_emulated(self) -> bool:
        return self.target == AARCH64

    @property
    def has_fast_contraction(self) -> bool:
        is_fortran_default = self.language is Language.FORTRAN and self.contraction == "default"
        return is_fortran_default or self.contraction == "fast"


def derive_settings(seed: int) -> Settings:
    batch = seed // BATCH_SIZE
    rng = Random(f"settings {batch}")
    # Fixed patterns with coprime periods give every long range of seeds the same shares: 11 of
    # 50 batches are Fortran and 1 of 9 is AArch64. The first three batches include one of each.
    language = Language.FORTRAN if (batch - 1) * 11 % 50 < 11 else Language.C
    if batch % 9 == 2:
        target, flags = AARCH64, [f"-mcpu={rng.choice(AARCH64_CPUS)}"]
    elif IS_X86_HOST:
        [target] = rng.choices(X86_TARGETS, (1, 2, 1))
        flags = [f"-march={target}"]
    else:
        target, flags = "native", ["-mcpu=native"]
    [contraction] = rng.choices(CONTRACTION_MODES, CONTRACTION_WEIGHTS[language])
    if language is Language.C and rng.random() < 0.2:
        flags.append("-fno-strict-aliasing")
    has_default_options = rng.random() < DEFAULT_OPTIONS_SHARE
    return Settings(
        language=language,
        target=target,
        contraction=contraction,
        level=rng.choice(("-O2", "-O3")),
        flags=tuple(flags),
        has_default_options=has_default_options,
        options=() if has_default_options else _draw_options(rng),
        thread_count=rng.choice((1, 2, 3, 7)) if rng.random() < 0.35 else 0,
    )


def _draw_options(rng: Random) -> tuple[str, ...]:
    options = ["identity"] if rng.random() < 0.12 else []
    if rng.random() < 0.45:
        rows, columns = rng.randint(1, 4), rng.choice((1, 2, 4, 4, 8, 8, 16))
        options.append(f"register-tile={rows}x{columns}")
    if rng.random() < 0.35:
        options.append("cache-tile=" + "x".join(str(rng.randint(1, 12)) for _ in range(3)))
    if rng.random() < 0.8:
        size = rng.choice((256, 384, 512, 1024, 4096))
        for cache in ("l1", "l2", "l3"):
            options.append(f"{cache}-size={size}")
            size *= rng.choice((1, 2, 4, 8))
    if rng.random() < 0.5:
        options.append(f"vector-bits={rng.choice((64, 128, 256, 512))}")
    return tuple(options)
