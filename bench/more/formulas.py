"""A tree of enum values: build a formula once, then evaluate it again and again with `match`."""

import sys
from typing import Any

Formula = tuple[Any, ...]


def build(depth: int, seed: int) -> Formula:
    if depth == 0:
        return ("input",) if seed % 3 == 0 else ("constant", seed % 10)
    left = build(depth - 1, seed * 7 % 1009)
    match seed % 5:
        case 0:
            return ("negation", left)
        case 1:
            return ("product", left, build(depth - 1, seed * 11 % 1009))
    return ("total", left, build(depth - 1, seed * 13 % 1009))


def evaluate(formula: Formula, x: int) -> int:
    match formula:
        case ("constant", value):
            return int(value)
        case ("input",):
            return x
        case ("negation", operand):
            return 10007 - evaluate(operand, x)
        case ("total", left, right):
            return (evaluate(left, x) + evaluate(right, x)) % 10007
        case ("product", left, right):
            return evaluate(left, x) * evaluate(right, x) % 10007
    raise ValueError(formula)


def main(rounds: int) -> int:
    formula = build(14, 2)
    checksum = 0
    for x in range(rounds):
        checksum = (checksum * 31 + evaluate(formula, x)) % 1000000007
    return checksum


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 600
print(main(SIZE))
