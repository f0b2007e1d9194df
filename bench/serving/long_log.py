"""Lengthens an audit log with copies of a real call's entries, which takes far less time than making the calls."""

import hashlib
import json
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing

from . import cluster
from .toolbox import Toolbox

Row = tuple[int, str, str, int | None, int | None, str | None, str | None, str | None]
"""An entry's number, text and hash, and the columns by which it is found."""


def further_rows(toolbox: Toolbox, entries: int) -> Iterator[Row]:
    """Continues the chain to at least this many entries. The log must end with a call and its outcome."""
    *_, call, outcome = toolbox.log()
    digest: str = outcome.pop("hash")
    del call["hash"]
    user = call["from"] and call["from"]["id"].lower()
    for number in range(outcome["seq"] + 1, entries + 1, 2):
        for entry in (call | {"seq": number}, outcome | {"seq": number + 1, "call": number}):
            text = json.dumps(entry)
            digest = hashlib.sha256((digest + text).encode()).hexdigest()
            if entry["call"] is None:
                yield number, text, digest, None, number, entry["caller"], entry["tool"], user
            else:
                yield number + 1, text, digest, number, None, None, None, None


def lengthen_in_sqlite(toolbox: Toolbox, entries: int) -> None:
    with closing(sqlite3.connect(toolbox.variables["SYNSEMA_STORE"])) as database, database:
        database.executemany("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)", further_rows(toolbox, entries))


def lengthen_in_postgres(toolbox: Toolbox, entries: int) -> None:
    table = f'"synsema_{toolbox.variables["SYNSEMA_TOOLBOX"]}".audit'
    with subprocess.Popen(cluster.psql(f"COPY {table} FROM STDIN"), stdin=subprocess.PIPE, text=True) as copy:
        assert copy.stdin
        for row in further_rows(toolbox, entries):
            cells = (r"\N" if cell is None else str(cell).replace("\\", "\\\\") for cell in row)
            copy.stdin.write("\t".join(cells) + "\n")
    if copy.returncode != 0:
        raise SystemExit("the entries could not be copied")
    # Otherwise autovacuum would do it during the measurements.
    subprocess.run(cluster.psql(f"VACUUM ANALYZE {table}"), check=True)
