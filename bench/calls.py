"""Recursive calls: Fibonacci (one argument) and Takeuchi (three)."""

import sys


def fib(n: int) -> int:
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def tak(x: int, y: int, z: int) -> int:
    if y >= x:
        return z
    return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))


def main(rounds: int) -> int:
    total = 0
    for r in range(rounds):
        total += fib(22 + r % 3) + tak(18, 12, 5 + r % 3)
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 90
print(main(SIZE))
