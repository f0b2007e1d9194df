"""Float maths: the spectral norm of an n by n matrix, by the power method."""

import math
import sys


def entry(i: int, j: int) -> float:
    k = i + j
    return 1.0 / (k * (k + 1) * 0.5 + i + 1)


def multiply(v: list[float], n: int, transposed: bool) -> list[float]:
    out = []
    for i in range(n):
        total = 0.0
        if transposed:
            for j in range(n):
                total += entry(j, i) * v[j]
        else:
            for j in range(n):
                total += entry(i, j) * v[j]
        out.append(total)
    return out


def main(n: int) -> int:
    u = v = [1.0] * n
    for _ in range(10):
        v = multiply(multiply(u, n, False), n, True)
        u = multiply(multiply(v, n, False), n, True)
    uv = vv = 0.0
    for i in range(n):
        uv += u[i] * v[i]
        vv += v[i] * v[i]
    return math.floor(math.sqrt(uv / vv) * 1000000000000.0)


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 500
print(main(SIZE))
