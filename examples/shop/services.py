#!/usr/bin/env python3
"""Mocks of the shop's payment service, carrier, login and help desk, on loopback."""

import json
import secrets
import threading
import time
from email import message_from_bytes
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

# One for each service, in that order. Any of them answers for all four.
PORTS = [8761, 8762, 8763, 8764]
PAYMENT_KEY = "payment-key"
DESK_CLIENT_SECRET = "desk-secret"
PLACES = {"A0": "delivered", "A1": "on the van", "A2": "at the depot", "A3": "at the depot", "B1": "delivered"}

Answer = tuple[HTTPStatus, Any]

keys_seen: set[str] = set()
refunds: dict[str, dict[str, Any]] = {}
tokens: set[str] = set()
tickets: list[dict[str, Any]] = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send(*self.route())

    def do_POST(self) -> None:
        self.send(*self.route())

    def route(self) -> Answer:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        url = urlsplit(self.path)
        match self.command, url.path.split("/")[1:]:
            case "GET", ["parcels", parcel] if parcel in PLACES:
                time.sleep(1)
                return HTTPStatus.OK, {"place": PLACES[parcel]}
            case "GET", ["v1", "charges", charge] if bearer == PAYMENT_KEY:
                paid = [refund["cents"] for refund in refunds.values() if refund["charge"] == charge]
                return HTTPStatus.OK, {"refunded_cents": sum(paid)}
            case "POST", ["v1", "refunds"] if bearer == PAYMENT_KEY:
                return pay(self.headers["Idempotency-Key"], json.loads(body))
            case "POST", ["token"] if parse_qs(body.decode()).get("client_secret") == [DESK_CLIENT_SECRET]:
                token = secrets.token_hex()
                tokens.add(token)
                return HTTPStatus.OK, {"access_token": token, "token_type": "Bearer"}
            case "GET", ["tickets"] if bearer in tokens:
                customers = parse_qs(url.query).get("customer", [])
                return HTTPStatus.OK, [ticket for ticket in tickets if ticket["customer"] in customers]
            case "POST", ["tickets"] if bearer in tokens:
                return open_ticket(self.headers["Content-Type"], body)
        return HTTPStatus.FORBIDDEN, {"error": "no such route, or the wrong credential"}

    def send(self, status: HTTPStatus, answer: object) -> None:
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        print(self.command, repr(self.path)[1:-1], int(code), flush=True)


def pay(key: str, payment: dict[str, Any]) -> Answer:
    """Turns each key away once, as a busy service would, and then pays once for it."""
    if key not in keys_seen:
        keys_seen.add(key)
        return HTTPStatus.TOO_MANY_REQUESTS, {}
    return HTTPStatus.CREATED, refunds.setdefault(key, {"id": f"R-{len(refunds) + 1}", **payment})


def open_ticket(content_type: str, body: bytes) -> Answer:
    ticket: dict[str, Any] = {"id": f"T-{len(tickets) + 1}"}
    upload = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    for part in upload.walk():
        if name := part.get_param("name", header="Content-Disposition"):
            ticket[str(name)] = part.get_filename() or part.get_payload()
    tickets.append(ticket)
    return HTTPStatus.CREATED, {"id": ticket["id"]}


if __name__ == "__main__":
    for port in PORTS:
        threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever).start()
