"""An approved toolbox in a scratch folder, and the processes that serve it."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

START_SECONDS = 60
SETTLE_SECONDS = 2


class Toolbox:
    def __init__(self, binary: str, root: Path, files: Mapping[str, str], variables: Mapping[str, str]) -> None:
        for name, text in files.items():
            file = root / "tools" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        self.command = [binary, "tools", "--dir", str(root / "tools")]
        self.variables = {"SYNSEMA_STATE_DIR": str(root / "state"), **variables}
        digest = json.loads(self.run("status", "--json").stdout)["digest"]
        self.run("approve", "--expect", digest).check_returncode()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([*self.command, *arguments], env=self.variables, capture_output=True, check=False)

    def serve(self, *flags: str, log: IO[bytes] | None = None) -> "Server":
        return Server([*self.command, "serve", *flags], self.variables, log)

    def log(self) -> Iterator[Any]:
        return map(json.loads, self.run("audit", "--json").stdout.splitlines())


class Server(subprocess.Popen[bytes]):
    """It has a session of its own, by which all that it starts can be found."""

    def __init__(self, command: list[str], variables: Mapping[str, str], log: IO[bytes] | None = None) -> None:
        pipe = subprocess.PIPE
        super().__init__(command, env=variables, stdin=pipe, stdout=pipe, stderr=log or pipe, start_new_session=True)

    def __exit__(self, *_exception: object) -> None:
        self.kill()
        super().__exit__(None, None, None)

    def listens_on(self, port: int) -> bool:
        """Waits until it does, or until it exits, as one that lacks a flag does."""
        deadline = time.monotonic() + START_SECONDS
        while self.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                return True
            time.sleep(0.05)
        return False

    def stop(self) -> None:
        self.terminate()
        self.wait()

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        """Its own and its workers'. Read it between calls, since a worker's time moves to its parent when it ends."""
        ticks = 0
        for pid in session(self.pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                # These are utime, stime, cutime and cstime.
                ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def has_at_most(self, descendants: int) -> bool:
        """Those that have ended and were not waited for count too. One that is ending is given a moment."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while len(session(self.pid) - {self.pid}) > descendants:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True


def session(leader: int) -> set[int]:
    members = set()
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == leader:
                members.add(pid)
    return members


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def listening(server: Server, port: int) -> Iterator[Server]:
    """For a server that must start."""
    with server:
        if not server.listens_on(port):
            server.kill()
            raise SystemExit(f"a server did not start: {server.communicate()[1].decode()}")
        yield server
