#!/usr/bin/env python3
"""Copies the repository's programs into a new folder, and prints the path of each that `synsema` can parse.

Usage: collect_programs.py FOLDER
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# A section of a conformance case that holds source, up to the next section or case.
SOURCE_SECTION = re.compile(rb"^--- (?:program|file .*\.syn)\n((?:(?!--- |=== ).*\n)*)", re.MULTILINE)


def programs() -> Iterator[tuple[str, bytes]]:
    """Gives each program with a name that says where it came from."""
    for folder in ["bench", "examples", "tests/conformance"]:
        for path in sorted(Path(folder).rglob("*.syn")):
            yield str(path), path.read_bytes()
    for path in sorted(Path("tests/conformance").rglob("*.cases")):
        cases = path.read_bytes()
        for section in SOURCE_SECTION.finditer(cases):
            line = cases.count(b"\n", 0, section.start()) + 1
            yield f"{path}/line-{line}.syn", section[1]


def parses(source: bytes) -> bool:
    """The formatter refuses a syntax error, and follows no `use`."""
    return subprocess.run(["synsema", "fmt", "-"], input=source, capture_output=True, check=False).returncode == 0


def main() -> None:
    folder = Path(sys.argv[1])
    for name, source in programs():
        if not parses(source):
            continue
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source)
        print(path)
    if not folder.exists():
        sys.exit("no program parses")


if __name__ == "__main__":
    main()
