"""Allocation: many short-lived binary trees beside one that stays alive."""

import sys

Tree = tuple[int, None, None] | tuple[int, "Tree", "Tree"]


def build(depth: int, label: int) -> Tree:
    if depth == 0:
        return (label, None, None)
    return (label, build(depth - 1, label * 2), build(depth - 1, label * 2 + 1))


def weigh(node: Tree) -> int:
    if node[1] is None:
        return node[0]
    return node[0] + weigh(node[1]) + weigh(node[2])


def main(rounds: int) -> int:
    kept = build(15, 1)
    total = 0
    for r in range(rounds):
        total = (total + weigh(build(4 + r % 7, r))) % 1000000007
    return total + weigh(kept)


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 3500
print(main(SIZE))
