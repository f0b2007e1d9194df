"""One server, which can be killed and started again."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

from serving import signed
from serving.toolbox import Toolbox

from .waiting import PATIENCE_SECONDS, eventually


class Replica:
    def __init__(self, toolbox: Toolbox, log: Path, flags: Sequence[str]) -> None:
        self.toolbox = toolbox
        self.log = log
        self.flags = flags
        self.ports: dict[str, int] = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.kill()

    def start(self) -> None:
        with self.log.open("ab") as log:
            earlier = log.tell()
            self.server = self.toolbox.serve("--ops", "127.0.0.1:0", *self.flags, log=log)

        def port_after(words: str) -> int | None:
            said = self.log.read_bytes()[earlier:].decode()
            assert self.server.poll() is None, said
            found = re.search(rf"{words} \D*127\.0\.0\.1:(\d+)\D", said)
            return int(found[1]) if found else None

        self.ports = {
            "calls": eventually("a replica to listen", lambda: port_after("listening on")),
            "ops": eventually("a replica to answer probes", lambda: port_after("answering probes on")),
        }

    def kill(self) -> None:
        """Sends SIGKILL to the server alone, so its workers must end by themselves."""
        self.ports = {}
        with self.server:
            self.server.kill()

    def stop(self) -> None:
        self.ports = {}
        with self.server:
            self.server.stop()
        assert self.server.returncode == 0

    def ask(self, listener: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> tuple[int, str]:
        # Another program may be given the port of a replica that is down.
        port = self.ports.get(listener)
        if port is None:
            raise ConnectionRefusedError
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def probe(self, path: str) -> tuple[int, str]:
        return self.ask("ops", path, None, {})

    def pay(self, user: str, order: str) -> tuple[int, Any]:
        """The order is also the call's id, and is in `from`, which every entry of the call then holds."""
        body = signed.call(order, "pay", {"order": order}, {"id": user, "order": order})
        status, answer = self.ask("calls", "/", body, signed.sign(body))
        return status, json.loads(answer)
