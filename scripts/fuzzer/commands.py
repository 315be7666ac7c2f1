"""The command lines that build and run the programs of one `Settings`."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from tooling.paths import LLVM
from tooling.process import get_plugin_flags, run_compiler

from .settings import Settings
from .tree import Language

COMPILERS = {Language.C: LLVM / "bin" / "clang", Language.FORTRAN: LLVM / "bin" / "flang"}
SOURCE_NAMES = {Language.C: "kernels.c", Language.FORTRAN: "kernels.f90"}
LINKER = (str(COMPILERS[Language.C]), "-fuse-ld=lld")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
CROSS_TARGET = "--target=aarch64-linux-gnu"
EMULATOR = "qemu-aarch64"
EMULATOR_FLAGS = ("-L", "/usr/aarch64-linux-gnu", "-cpu", "max,sve128=on,pauth=off")


@dataclass(frozen=True)
class Commands:
    # Without a plugin the candidate is built with sanitizers, which tests the generator.
    plugin: Path | None
    driver_directory: Path

    def build_driver(self, is_emulated: bool) -> None:
        """Replaces the driver atomically, so that concurrent runs can share it."""
        driver = self._get_driver_path(is_emulated)
        temporary = driver.with_suffix(f".{os.getpid()}")
        temporary.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-O2", "-rdynamic", f"-I{LLVM / 'include' / 'flang'}", "-lm"]
        flags += [CROSS_TARGET] if is_emulated else []
        flags += [] if self.plugin else SANITIZERS
        source = Path(__file__).with_name("driver.c")
        run_compiler([*LINKER, str(source), *flags, "-o", str(temporary)], None)
        temporary.replace(driver)

    def get_build_commands(self, settings: Settings, build: str) -> list[list[str]]:
        """Returns the compile and link commands of `build`: "baseline" or "candidate"."""
        compiler = [str(COMPILERS[settings.language]), "-c", SOURCE_NAMES[settings.language]]
        compiler += ["-fPIC", "-Rpass-missed=tessera", *self._get_compiler_flags(settings)]
        if settings.language is Language.C:
            compiler.append("-fno-crash-diagnostics")
        if build == "candidate" and self.plugin:
            compiler += get_plugin_flags(self.plugin, _format_options(settings))
        elif build == "candidate":
            compiler += ["-O0", *SANITIZERS]

        linker = [*LINKER, "-shared", f"{build}.o", "-lm"]
        if settings.is_emulated:
            linker += [CROSS_TARGET, *["-lgomp"] * (settings.thread_count > 0)]
        elif settings.thread_count:
            linker += ["-fopenmp", f"-Wl,-rpath,{LLVM / 'lib'}"]
        return [[*compiler, "-o", f"{build}.o"], [*linker, "-o", f"{build}.so"]]

    def get_run_command(self, settings: Settings, call_timeout: int) -> list[str]:
        """Returns the driver's command. A `call_timeout` of zero seconds means no limit."""
        command = ["env", f"OMP_NUM_THREADS={max(settings.thread_count, 1)}"]
        command += ["OMP_WAIT_POLICY=passive"]
        command += [EMULATOR, *EMULATOR_FLAGS] if settings.is_emulated else []
        driver = str(self._get_driver_path(settings.is_emulated))
        return [*command, driver, "./baseline.so", "./candidate.so", str(call_timeout)]

    def format_script(self, settings: Settings) -> str:
        """Returns a shell script that repeats the builds and the comparison."""
        lines = ["set -ex", 'cd "$(dirname "$0")"']
        for build in ("baseline", "candidate"):
            lines += map(shlex.join, self.get_build_commands(settings, build))
        return "\n".join([*lines, f"{shlex.join(self.get_run_command(settings, 0))} < calls.txt\n"])

    def format_settings(self, settings: Settings) -> str:
        words = [COMPILERS[settings.language].name, *self._get_compiler_flags(settings)]
        words += [f"-tessera-options={_format_options(settings)}"] if self.plugin else []
        threads = f", {settings.thread_count} threads" if settings.thread_count else ""
        return shlex.join(words) + threads

    def _get_compiler_flags(self, settings: Settings) -> list[str]:
        flags = [settings.level, *[CROSS_TARGET] * settings.is_emulated, *settings.flags]
        # Sanitizer instrumentation splits basic blocks, which would change what is fused.
        contraction = settings.contraction if self.plugin else "off"
        if contraction != "default":
            flags.append(f"-ffp-contract={contraction}")
        if settings.thread_count and not settings.is_emulated:
            flags.append("-fopenmp")
        return flags

    def _get_driver_path(self, is_emulated: bool) -> Path:
        if not self.plugin:
            return self.driver_directory / "sanitized-driver"
        return self.driver_directory / ("aarch64-driver" if is_emulated else "driver")


def _format_options(settings: Settings) -> str:
    options = ["trace", *["ignore-profitability"] * (not settings.has_default_options)]
    # The cross toolchain has only libgomp, which needs the option `parallel`.
    options += ["parallel"] * (settings.is_emulated and settings.thread_count > 0)
    return ";".join([*options, *settings.options])
