"""Closures: made, captured and called through map, filter and reduce."""

import sys
from collections.abc import Callable
from functools import reduce


def affine(factor: int, offset: int) -> Callable[[int], int]:
    return lambda x: x * factor + offset


def make_counter() -> Callable[[int], int]:
    n = 0

    def bump(amount: int) -> int:
        nonlocal n
        n += amount
        return n

    return bump


def main(rounds: int) -> int:
    xs = list(range(100))
    total = 0
    for r in range(rounds):
        divisor = r % 5 + 2
        scaled = list(map(affine(r % 7 + 1, r), xs))
        kept = list(filter(lambda x: x % divisor != 0, scaled))
        running = list(map(make_counter(), kept))
        total = reduce(lambda acc, x: (acc + x) % 1000000007, running, total)
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 28000
print(main(SIZE))
