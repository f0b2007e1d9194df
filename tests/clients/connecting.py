"""Follows docs/connecting.md in an empty folder. It runs the `synsema`, `python` and `node` on the PATH.

A block that opens with a file's name in a comment is saved under that name. Each line of an `sh` block is run, and must
print what its comment says. The argument is a `node_modules` folder that holds the MCP client.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

from servers import free_port

PAGE = Path(__file__).resolve().parents[2] / "docs/connecting.md"
PORTS = ["8700", "8701"]
PATIENCE_SECONDS = 120


def save(code: str) -> None:
    _, name = code.splitlines()[0].split()
    Path(name).write_text(code)


def approve() -> None:
    """There is no person here to answer the question."""
    status = subprocess.run(["synsema", "tools", "status", "--json"], stdout=subprocess.PIPE, check=False)
    digest = json.loads(status.stdout)["digest"]
    subprocess.run(["synsema", "tools", "approve", "--expect", digest], stdout=subprocess.DEVNULL, check=True)


def start(command: list[str], servers: ExitStack) -> None:
    server = servers.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    servers.callback(server.terminate)
    assert server.stderr
    greeting = server.stderr.readline()
    assert greeting.startswith("listening on"), greeting


def run(line: str, servers: ExitStack) -> None:
    command, _, shown = line.partition(" # ")
    match shlex.split(command):
        case ["pip" | "npm", "install", *_]:
            pass  # CI has installed fixed versions.
        case ["export", assignment]:
            name, value = assignment.split("=")
            os.environ[name] = value
        case ["synsema", "tools", "approve"]:
            approve()
        case ["synsema", "tools", "serve", *_] as words:
            start(words, servers)
        case _:
            printed = subprocess.check_output(command, shell=True, text=True, timeout=PATIENCE_SECONDS)
            assert printed.strip() == shown, (command, printed)
            print(f"ok: {command.strip()}")


def main() -> None:
    node_modules = Path(sys.argv[1]).resolve()
    page = PAGE.read_text()
    for port in PORTS:
        page = page.replace(f":{port}", f":{free_port()}")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    assert blocks

    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        # The clients pass on `HOME` and no other variable that could name a store.
        os.environ["HOME"] = home
        os.environ.pop("SYNSEMA_STATE_DIR", None)
        os.environ.pop("XDG_STATE_HOME", None)
        Path(home, "node_modules").symlink_to(node_modules)
        Path(home, "shop").mkdir()
        stack.enter_context(chdir(Path(home, "shop")))
        for language, code in blocks:
            if language == "sh":
                for line in code.splitlines():
                    run(line, stack)
            else:
                save(code)


if __name__ == "__main__":
    main()
