"""Default and named arguments: quote a parcel in four ways. Lua passes nil for those left out."""

import sys


def quote(grams: int, zone: int = 1, express: bool = False, discount: int = 0) -> int:
    cents = 300 + grams * zone
    if express:
        cents *= 2
    return cents - discount


def main(rounds: int) -> int:
    total = 0
    for r in range(rounds):
        for grams in range(1000):
            total += quote(grams) + quote(grams, 3)
            total += quote(grams, express=True) + quote(grams, discount=r % 50, zone=2)
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 1800
print(main(SIZE))
