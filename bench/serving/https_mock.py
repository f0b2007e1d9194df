"""An HTTPS server on loopback, which answers a GET of `/TEXT` with `TEXT`."""

import socket
import ssl
import threading
from contextlib import suppress
from pathlib import Path

HOST = "post.localhost"
CERTIFICATES = Path(__file__).resolve().parents[2] / "tests/certificates"


def start() -> int:
    """Gives its port. It runs in this process, whose CPU is not counted, and ends with it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(CERTIFICATES / "post.pem", CERTIFICATES / "post.key")
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=serve, args=(listener, context), daemon=True).start()
    return int(listener.getsockname()[1])


def serve(listener: socket.socket, context: ssl.SSLContext) -> None:
    while True:
        link, _ = listener.accept()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The tool whose request failed reports it.
        with suppress(OSError, IndexError), context.wrap_socket(link, server_side=True) as secured:
            text = secured.recv(65536).split()[1].removeprefix(b"/")
            secured.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(text), text))


def roots() -> str:
    """The system's root certificates and the mock's, so that loading them costs what it does in real use."""
    system = ssl.get_default_verify_paths().cafile
    if system is None:
        raise SystemExit("the system's root certificates were not found; name their file in SSL_CERT_FILE")
    return Path(system).read_text() + "\n" + (CERTIFICATES / "authority.pem").read_text()
