"""The throwaway PostgreSQL cluster of `scripts/with-postgres`."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Literal

WITH_POSTGRES = Path(__file__).resolve().parents[2] / "scripts/with-postgres"


def ensure() -> None:
    """Runs this script again beside a new cluster, unless it has one."""
    if "POSTGRES_CTL" not in os.environ:
        os.execv(WITH_POSTGRES, [str(WITH_POSTGRES), *sys.orig_argv])


def url() -> str:
    return os.environ["POSTGRES_URL"]


def store_variables(toolbox: str) -> dict[str, str]:
    return {"SYNSEMA_STORE": url(), "SYNSEMA_TOOLBOX": toolbox}


def stop(mode: Literal["fast", "immediate"]) -> None:
    """`immediate` is a crash: sessions are cut, and the next start replays the write-ahead log."""
    control("stop", "--mode", mode)


def start(*, fsync: bool = False) -> None:
    control("start", "--options", f"-c fsync={fsync}")


def control(*arguments: str) -> None:
    # The cluster's owner may not be able to enter our folder.
    subprocess.run([*shlex.split(os.environ["POSTGRES_CTL"]), *arguments], cwd="/", check=True)


def psql(statement: str) -> list[str]:
    """The command that runs a statement."""
    return ["psql", "--quiet", "--no-psqlrc", "--command", statement, url()]
