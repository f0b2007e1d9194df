"""What a run of calls came to, and the promises that every server must keep."""

import time
from statistics import median, quantiles

from .toolbox import Server, Toolbox

MAX_GROWTH = 1.1
MEMORY_SAMPLES = 200
MIN_CALLS = 10


class Tally:
    def __init__(self, server: Server, calls: int) -> None:
        self.server = server
        self.wrong = 0
        self.waits: list[float] = []
        self.megabytes: list[float] = []
        self.calls_per_sample = max(1, calls // MEMORY_SAMPLES)
        self.began = self.ended = time.perf_counter()

    def add(self, sent: float, *, is_right: bool) -> None:
        """Notes the answer to a call that was sent at this `time.perf_counter`."""
        self.ended = time.perf_counter()
        self.waits.append((self.ended - sent) * 1e3)
        self.wrong += not is_right
        if len(self.waits) % self.calls_per_sample == 0:
            self.megabytes.append(self.server.megabytes())

    def calls_per_second(self) -> float:
        return len(self.waits) / (self.ended - self.began)

    def finish(self, toolbox: Toolbox) -> dict[str, bool]:
        """Stops the server, prints the figures, and says which promises were kept."""
        keeps_no_worker = self.server.has_at_most(1)
        self.server.stop()

        tenth = len(self.megabytes) // 10
        early = median(self.megabytes[tenth : 2 * tenth])
        late = median(self.megabytes[-tenth:])
        p99 = quantiles(self.waits, n=100, method="inclusive")[-1]
        print(f"{self.calls_per_second():.0f} calls per second, {self.wrong} wrong answers")
        print(f"{median(self.waits):.1f} ms median, {p99:.1f} ms p99, {max(self.waits):.1f} ms at worst")
        print(f"{early:.1f} MB in the second tenth of the calls, {late:.1f} MB in the last")
        return {
            "every answer is right": self.wrong == 0,
            "the log verifies": toolbox.run("audit", "--verify").returncode == 0,
            "memory is flat": late <= early * MAX_GROWTH,
            "an idle server keeps at most its warm process": keeps_no_worker,
            "no process outlives the server": self.server.has_at_most(0),
            "SIGTERM ends the server with status 0": self.server.returncode == 0,
        }


def report(promises: dict[str, bool]) -> bool:
    """Prints each promise, and tells whether all were kept."""
    for promise, is_kept in promises.items():
        print(f"{'ok' if is_kept else 'FAILED':8}{promise}")
    return all(promises.values())
