"""Kills replicas and restarts their database under load, and then holds the steps and answers against the log."""

import time
from collections import Counter
from typing import Any, Literal

from serving import cluster

from .load import Answer, Load
from .mocks import Payments
from .waiting import eventually

PAUSE_SECONDS = 1.5
OUTAGE_SECONDS = 1


class Faults:
    def __init__(self, load: Load, payments: Payments) -> None:
        self.load = load
        self.payments = payments
        self.killed_orders: list[str] = []
        self.outages: list[tuple[float, float]] = []

    def run(self) -> None:
        with self.load.running():
            self.await_service()
            self.kill_replicas()
            self.restart_database("fast")
            self.await_service()
            self.kill_replicas()
            # The steps that are under way must have entries that outlast the crash.
            with self.payments.holding():
                self.restart_database("immediate")
            self.await_service()
            self.kill_replicas()

    def kill_replicas(self) -> None:
        """Kills one in the middle of a step, and then each wherever it happens to be."""
        with self.payments.holding() as order:
            victim = self.load.last_sent_to[order]
            victim.kill()
            self.killed_orders.append(order)
        victim.start()
        self.await_service()
        for replica in self.load.replicas:
            replica.kill()
            replica.start()
            self.await_service()

    def restart_database(self, mode: Literal["fast", "immediate"]) -> None:
        began = time.monotonic()
        cluster.stop(mode)
        for replica in self.load.replicas:
            assert (replica.probe("/healthz")[0], replica.probe("/readyz")[0]) == (200, 503)
        time.sleep(OUTAGE_SECONDS)
        cluster.start()
        self.outages.append((began, time.monotonic()))

    def await_service(self) -> None:
        """Every replica must pay again with no help. Then the load runs on for a while."""
        now = time.monotonic()
        eventually("every replica to serve", lambda: self.load.serving_since(now) == set(self.load.replicas))
        time.sleep(PAUSE_SECONDS)

    def check(self) -> None:
        verdict = self.load.toolbox.run("audit", "--verify")
        assert verdict.returncode == 0, verdict
        log = list(self.load.toolbox.log())
        self.check_steps(log)
        self.check_answers(log)
        print(f"the chain of {len(log)} entries verifies")

    def check_steps(self, log: list[Any]) -> None:
        taken = Counter(self.payments.orders)
        logged = Counter(order_of(entry) for entry in log if entry["event"] == "change" and entry["action"] == "POST")
        assert not (twice := [order for order, count in (taken | logged).items() if count > 1]), twice
        assert not (unlogged := taken - logged), unlogged

        # The faults did meet what they were meant to.
        assert set(self.killed_orders) <= set(self.load.replayed), "a killed call was not sent again"
        commits = sum(order.startswith("c-") for order in taken)
        assert commits > 0
        print(f"{len(taken)} steps, {commits} of them in commits, each taken once and with its entry")

    def check_answers(self, log: list[Any]) -> None:
        started = {order_of(entry) for entry in log if entry["event"] in ("call", "refusal")}
        ended = {order_of(entry) for entry in log if entry["event"] in ("outcome", "refusal")}
        paid = set(self.payments.orders)
        for answer in self.load.answers:
            if answer.is_paid():
                assert answer.body["output"]["order"] == answer.order and answer.order in paid, answer
            # A call whose database goes away may fail, and its end may go unlogged.
            if not self.met_outage(answer):
                assert "error" not in answer.body or "plan" in answer.body, answer
                assert answer.order in started and answer.order in ended, answer
            elif answer.order not in started:
                # With no database, not even a refusal can be logged.
                assert "nothing was done" in answer.body["error"] and answer.order not in paid, answer
        print(
            f"{len(self.load.answers)} answers agree with the log, and {len(self.load.replayed)} replays were refused"
        )

    def met_outage(self, answer: Answer) -> bool:
        return any(answer.sent < end and start < answer.received for start, end in self.outages)


def order_of(entry: Any) -> str:
    return str(entry["from"]["order"])
