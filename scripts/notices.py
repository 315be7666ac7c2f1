#!/usr/bin/env python3
"""notices.py DIRECTORY: copies the licence notices of everything linked into the plugin."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice|authors", re.IGNORECASE)
# The C libraries that a crate builds from its own copy of their sources.
BUNDLED = {"isl-rs": {"isl": "isl", "imath": "isl/imath"}}


def read_command_output(*command: str) -> str:
    process = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if process.returncode != 0:
        sys.exit(f"notices: {command[0]} failed. If sources are missing, run `cargo fetch`.")
    return process.stdout.strip()


def find_linked_crates() -> Iterator[dict[str, Any]]:
    """Excludes build dependencies, procedural macros, and crates that only they use."""
    flags = ["--offline", "--locked", "--format-version=1", "--filter-platform=host-tuple"]
    metadata = json.loads(read_command_output("cargo", "metadata", *flags))
    crates = {crate["id"]: crate for crate in metadata["packages"]}
    uses = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    found = [metadata["resolve"]["root"]]
    for user in found:
        for use in uses[user]:
            crate = crates[use["pkg"]]
            is_macro = any("proc-macro" in target["kind"] for target in crate["targets"])
            is_linked = not is_macro and any(each["kind"] is None for each in use["dep_kinds"])
            if is_linked and crate["id"] not in found:
                found.append(crate["id"])
                if crate["source"] is not None:
                    yield crate


def find_source_directories() -> Iterator[tuple[str, Path]]:
    for crate in find_linked_crates():
        directory = Path(crate["manifest_path"]).parent
        yield f"{crate['name']}-{crate['version']}", directory
        for library, inside in BUNDLED.get(crate["name"], {}).items():
            yield library, directory / inside


def copy_notices(notices: list[Path], directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for notice in notices:
        shutil.copyfile(notice, directory / notice.name)


def main(destination: Path) -> None:
    for name, directory in find_source_directories():
        notices = [
            file for file in directory.iterdir() if file.is_file() and NOTICE.match(file.name)
        ]
        if not notices:
            sys.exit(f"notices: {directory} has no licence file")
        copy_notices(notices, destination / name)
    # rustup keeps this here. A distribution's Rust may not.
    standard = Path(
        read_command_output("rustc", "--print=sysroot"), "share/doc/rust/COPYRIGHT-library.html"
    )
    if standard.exists():
        copy_notices([standard], destination / "rust-std")
    else:
        print(f"notices: Rust's own notice is omitted: {standard} is missing", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
