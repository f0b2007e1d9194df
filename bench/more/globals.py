"""Globals: tasks that share a seed, a queue and counters at the top of the file."""

import sys

seed = 1
queue: list[int] = []
buckets = [0] * 16
stats = {"seen": 0, "largest": 0}


def next_number() -> int:
    global seed
    seed = seed * 48271 % 2147483647
    return seed % 1000


def record(amount: int) -> None:
    queue.append(amount)
    buckets[amount % 16] += 1
    stats["seen"] += 1
    stats["largest"] = max(stats["largest"], amount)


def main(rounds: int) -> int:
    global queue
    total = 0
    for r in range(rounds):
        queue = []
        for _ in range(1000):
            record(next_number())
        total += queue[r % 1000] + buckets[r % 16]
    return total + stats["seen"] + stats["largest"]


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 3500
print(main(SIZE))
