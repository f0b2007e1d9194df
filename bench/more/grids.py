"""Lists of lists: multiply two matrices, then fill a table of cheapest paths through the product."""

import sys

N = 64
Grid = list[list[int]]


def matrix(step: int) -> Grid:
    return [[(i * step + j * 7) % 10 for j in range(N)] for i in range(N)]


def multiply(a: Grid, b: Grid) -> Grid:
    out = []
    for i in range(N):
        row = []
        for j in range(N):
            cell = 0
            for k in range(N):
                cell += a[i][k] * b[k][j]
            row.append(cell)
        out.append(row)
    return out


def cheapest_path(cost: Grid) -> int:
    for i in range(1, N):
        for j in range(1, N):
            cost[i][j] += min(cost[i - 1][j], cost[i][j - 1])
    return cost[N - 1][N - 1]


def main(rounds: int) -> int:
    total = 0
    for r in range(rounds):
        total += cheapest_path(multiply(matrix(r + 1), matrix(r + 2)))
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 60
print(main(SIZE))
