"""Starts servers for the scripts in this folder. It runs the `synsema` on the PATH."""

import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def free_port() -> int:
    """A server must be told its URL before it listens, so it cannot choose a port itself."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def mcp_over_http(toolbox: Path, *flags: str) -> Iterator[str]:
    """Approves a toolbox in a new store, serves it, and gives the endpoint's URL."""
    address = f"127.0.0.1:{free_port()}"
    url = f"http://{address}/mcp"
    tools = ["synsema", "tools", "--dir", str(toolbox)]
    with tempfile.TemporaryDirectory() as state:
        variables = os.environ | {"SYNSEMA_STATE_DIR": state}
        status = subprocess.run([*tools, "status", "--json"], env=variables, stdout=subprocess.PIPE, check=False)
        digest = json.loads(status.stdout)["digest"]
        subprocess.run([*tools, "approve", "--expect", digest], env=variables, stdout=subprocess.DEVNULL, check=True)

        serve = [*tools, "serve", "--mcp-http", address, "--url", url, *flags]
        with subprocess.Popen(serve, env=variables, stderr=subprocess.PIPE, text=True) as server:
            assert server.stderr
            try:
                greeting = server.stderr.readline()
                assert greeting.startswith("listening on"), greeting
                yield url
            finally:
                server.terminate()
                print(server.stderr.read(), end="")
        assert server.returncode == 0
