"""run_page.py PLUGIN SCRATCH PAGE...: runs the `sh` blocks of each page of the manual.

A page's blocks run in order in one shell. It starts in a copy of the checkout, with PLUGIN already
built and installed in ~/.local. A comment on the line before a block changes its meaning:

  <!-- not run: WHY -->  the block is skipped
  <!-- file: NAME -->    the block is saved under this name
  <!-- output -->        the commands before must print each line of it; `…` stands for any text
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def format_script(page: Path) -> str:
    steps = ["set -eo pipefail"]
    for note, language, text in BLOCK.findall(page.read_text()):
        if note == "output":
            for line in text.splitlines():
                pattern = shlex.quote(".*".join(map(re.escape, line.split("…"))))
                message = shlex.quote(f"{page.name}: not printed: {line}")
                steps.append(f"grep -qP -- {pattern} ~/output || {{ echo {message}; exit 1; }}")
        elif note.startswith("file: "):
            steps.append(f"printf %s {shlex.quote(text)} >{shlex.quote(note[len('file: ') :])}")
        elif language == "sh" and not note.startswith("not run: "):
            steps += [f"printf %s {shlex.quote(text)}", f"{{\n{text}}} >~/output 2>&1"]
    return "\n".join(steps)


def run_page(page: Path, plugin: str, home: Path) -> bool:
    shutil.rmtree(home, ignore_errors=True)
    checkout, prefix = home / "tessera", home / ".local"
    shutil.copytree(ROOT, checkout, symlinks=True, ignore=shutil.ignore_patterns("target", ".git"))
    (checkout / "target/release").mkdir(parents=True)
    (checkout / "target/release/libtessera.so").symlink_to(plugin)
    # There is nothing left for cargo to build. The test of a clone does build.
    (prefix / "bin").mkdir(parents=True)
    cargo, real = (
        prefix / "bin/cargo",
        shlex.quote(shutil.which("cargo") or sys.exit("cargo is not on the PATH")),
    )
    cargo.write_text(f'#!/bin/sh\n[ "$1" != metadata ] || exec {real} "$@"\n')
    cargo.chmod(0o755)
    subprocess.run([ROOT / "scripts/install", "--plugin", plugin, "--prefix", prefix], check=True)
    environment = os.environ | {"HOME": str(home), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    if (
        subprocess.run(
            ["bash", "-c", format_script(page)], cwd=checkout, env=environment
        ).returncode
        == 0
    ):
        return True
    print(f"{page.name} failed. Its last commands printed:\n{(home / 'output').read_text()}")
    return False


if __name__ == "__main__":
    plugin, scratch, *pages = sys.argv[1:]
    results = [run_page(Path(page), plugin, Path(scratch) / Path(page).stem) for page in pages]
    sys.exit(0 if results and all(results) else 1)
