"""The two servers that the replicas call: a payment service, and the application that takes notices."""

import json
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

from . import shop
from .waiting import eventually

PAYMENT_SECONDS = 0.05


class Mock(ThreadingHTTPServer):
    """It listens on loopback, and ends with this process."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> tuple[int, object]:
        raise NotImplementedError

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A replica that is killed hangs up.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, answer = self.server.answer(self.path, headers, body)
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class Payments(Mock):
    """A POST to `/ORDER` is the step. Its answer holds a card's number, and repeats the caller's key."""

    def __init__(self) -> None:
        self.orders: list[str] = []
        self.held: list[str] = []
        self.authorizations: set[str] = set()
        self.is_answering = threading.Event()
        self.is_answering.set()
        super().__init__()

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> tuple[int, object]:
        order = path.removeprefix("/")
        self.orders.append(order)
        self.authorizations.add(headers["authorization"])
        time.sleep(PAYMENT_SECONDS)
        if not self.is_answering.is_set():
            self.held.append(order)
            self.is_answering.wait()
        card = shop.OPEN_CARD if order.startswith("auditor") else shop.MASKED_CARD
        receipt = {"order": order, "card": card, "note": f"charged {card} for {headers['authorization']}"}
        return 402 if order.endswith("declined") else 200, receipt

    @contextmanager
    def holding(self) -> Iterator[str]:
        """Answers nothing meanwhile. Gives the order of a till whose step has arrived, and so is under way."""
        self.held.clear()
        self.is_answering.clear()
        try:
            yield eventually("a step", lambda: [it for it in self.held if it.startswith("till")])[0]
        finally:
            self.is_answering.set()


class Application(Mock):
    """It fails half of the time: notices in turn are refused never, once and twice before they are taken."""

    def __init__(self) -> None:
        self.is_down = False
        self.requests: list[str] = []
        self.unverified: list[bytes] = []
        self.attempts: Counter[str] = Counter()
        self.refusals_due: dict[str, int] = {}
        self.taken: list[Any] = []
        self.lock = threading.Lock()
        super().__init__()

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> tuple[int, object]:
        self.requests.append(f"{headers} {body.decode()}")
        try:
            notice = Webhook(shop.SECRETS["NOTICE_SECRET"]).verify(body, headers)
        except WebhookVerificationError:
            self.unverified.append(body)
            return 401, {}

        notice_id = headers["webhook-id"]
        with self.lock:
            self.attempts[notice_id] += 1
            refusals = self.refusals_due.setdefault(notice_id, len(self.refusals_due) % 3)
            if self.is_down or self.attempts[notice_id] <= refusals:
                return 500, {}
            self.taken.append(notice)
        return 200, {}

    def plan_notices(self) -> dict[tuple[str, str], Any]:
        """The data of those that were taken, by their plan's id and their type."""
        return {(it["data"]["id"], it["type"]): it["data"] for it in self.taken if it["type"].startswith("plan.")}
