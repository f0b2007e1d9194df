"""Many HTTP clients on one thread. They share the machine with the server, so they do as little as they can."""

import selectors
import socket
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass

TIMEOUT_SECONDS = 120


@dataclass
class Response:
    status: int
    body: bytes


Client = Generator[bytes, Response, None]
"""It yields a request, and is sent the response."""


@dataclass
class Exchange:
    client: Client
    link: socket.socket
    received: bytes = b""


def post(path: str, headers: Mapping[str, str], body: bytes) -> bytes:
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{lines}Content-Length: {len(body)}\r\n\r\n".encode() + body


def parse(received: bytes) -> Response | None:
    """There is no response until all of it has come. No body here holds a carriage return."""
    head, gap, body = received.partition(b"\r\n\r\n")
    if not gap:
        return None
    head = head.lower()
    if b"transfer-encoding: chunked" in head:
        if not body.endswith(b"0\r\n\r\n"):
            return None
        body = b"".join(body.split(b"\r\n")[1::2])
    elif len(body) < int(head.partition(b"content-length:")[2].split()[0]):
        return None
    return Response(int(head.split(maxsplit=2)[1]), body)


def run(port: int, clients: Iterable[Client], *, keep_alive: bool) -> None:
    """Runs all the clients at once, to their ends. Without `keep_alive`, each request has a new connection."""
    selector = selectors.DefaultSelector()

    def connect(client: Client, request: bytes) -> None:
        link = socket.socket()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.connect(("127.0.0.1", port))
        link.sendall(request)
        selector.register(link, selectors.EVENT_READ, Exchange(client, link))

    def receive(exchange: Exchange) -> None:
        more = exchange.link.recv(65536)
        if not more:
            raise ConnectionError("the server hung up")
        exchange.received += more
        response = parse(exchange.received)
        if response is None:
            return
        try:
            request = exchange.client.send(response)
        except StopIteration:
            request = None
        if request and keep_alive:
            exchange.received = b""
            exchange.link.sendall(request)
            return
        selector.unregister(exchange.link)
        exchange.link.close()
        if request:
            connect(exchange.client, request)

    with selector:
        for client in clients:
            if request := next(client, None):
                connect(client, request)
        while selector.get_map():
            ready = selector.select(TIMEOUT_SECONDS)
            if not ready:
                raise TimeoutError(f"no answer in {TIMEOUT_SECONDS} s")
            for key, _ in ready:
                receive(key.data)
