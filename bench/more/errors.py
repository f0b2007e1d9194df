"""Errors: validate orders inside `try`, where one in three is refused two calls down."""

import sys


def checked(quantity: int) -> int:
    if quantity == 0:
        raise ValueError("the quantity is missing")
    if quantity > 8:
        raise ValueError(f"only 8 are in stock, not {quantity}")
    return quantity


def price(quantity: int, cents: int) -> int:
    return checked(quantity) * cents + 250


def main(batches: int) -> int:
    total, seed = 0, 1
    for _ in range(batches):
        for _ in range(1000):
            seed = seed * 48271 % 2147483647
            try:
                total += price(seed % 12, seed % 997)
            except ValueError as problem:
                total += len(str(problem))
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 1800
print(main(SIZE))
