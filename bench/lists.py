"""List indexing: a sieve of Eratosthenes, then an insertion sort."""

import sys


def count_primes(n: int) -> int:
    prime = [True] * (n + 1)
    found = 0
    for i in range(2, n + 1):
        if prime[i]:
            found += 1
            for j in range(i * i, n + 1, i):
                prime[j] = False
    return found


def insertion_sort(xs: list[int]) -> list[int]:
    for i in range(1, len(xs)):
        x, j = xs[i], i
        while j > 0 and xs[j - 1] > x:
            xs[j] = xs[j - 1]
            j -= 1
        xs[j] = x
    return xs


def main(rounds: int) -> int:
    total, seed = 0, 1
    for r in range(rounds):
        xs = []
        for _ in range(700):
            seed = seed * 48271 % 2147483647
            xs.append(seed % 10000)
        for x in insertion_sort(xs):
            total = (total * 31 + x) % 1000000007
        total += count_primes(50000 + r)
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 90
print(main(SIZE))
