"""Integer loops: a counted loop of arithmetic, then Euclid's algorithm in a `while`."""

import sys


def main(n: int) -> int:
    total = 0
    for i in range(1, n + 1):
        for j in range(1, 1001):
            total = total + i * j - j * 3
            if total > 1000000007:
                total -= 1000000007
        for j in range(1, 201):
            a, b = i * 31, j * 17
            while b != 0:
                a, b = b, a % b
            total += a
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 11000
print(main(SIZE))
