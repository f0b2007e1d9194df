"""Users who call without pause, and people who commit their plans."""

import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from serving.toolbox import Toolbox

from .replica import Replica

TILLS = 6
RETRY_SECONDS = 0.05


@dataclass
class Answer:
    order: str
    replica: Replica
    body: Any
    sent: float
    received: float

    def is_paid(self) -> bool:
        return "error" not in self.body and "plan" not in self.body


class Load:
    def __init__(self, toolbox: Toolbox, replicas: list[Replica]) -> None:
        self.toolbox = toolbox
        self.replicas = replicas
        self.answers: list[Answer] = []
        self.last_sent_to: dict[str, Replica] = {}
        self.replayed: list[str] = []
        self.is_ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        with ThreadPoolExecutor(TILLS + 3) as pool:
            users = [pool.submit(self.till, f"till-{number}") for number in range(TILLS)]
            users.append(pool.submit(self.customer, "c-ana", pool))
            try:
                yield
            finally:
                self.is_ending.set()
                for user in users:
                    user.result()

    def orders(self, user: str) -> Iterator[tuple[int, str]]:
        for number in itertools.count():
            if self.is_ending.is_set():
                return
            yield number, f"{user}-{number}"

    def till(self, user: str) -> None:
        for number, order in self.orders(user):
            self.send(user, order, number)

    def customer(self, user: str, pool: ThreadPoolExecutor) -> None:
        """Each call leaves a plan, which two people then commit at once."""
        for number, order in self.orders(user):
            answer = self.send(user, order, number)
            if answer and "plan" in answer.body:
                commit = ["commit", answer.body["plan"]["id"], "--yes"]
                for person in [pool.submit(self.toolbox.run, *commit) for _ in range(2)]:
                    person.result()

    def send(self, user: str, order: str, first_replica: int) -> Answer | None:
        """Like a careless load balancer, it sends the same call to the next replica whenever one fails."""
        attempts = itertools.count(first_replica)
        while not self.is_ending.is_set():
            replica = self.replicas[next(attempts) % len(self.replicas)]
            self.last_sent_to[order] = replica
            sent = time.monotonic()
            try:
                status, body = replica.pay(user, order)
            except (ConnectionError, HTTPException):
                continue
            if status == 409:
                self.replayed.append(order)
                return None
            if status == 200:
                answer = Answer(order, replica, body, sent, time.monotonic())
                self.answers.append(answer)
                return answer
            assert status == 503, (order, status, body)
            time.sleep(RETRY_SECONDS)
        return None

    def serving_since(self, moment: float) -> set[Replica]:
        """The replicas that have paid for an order which was sent after this `time.monotonic`."""
        return {it.replica for it in self.answers if it.sent > moment and it.is_paid()}
