"""A state machine: run a postfix program on a stack, choosing each step by its name."""

import sys
from typing import Any


def run(program: list[dict[str, Any]], x: int) -> int:
    stack: list[int] = []
    for instruction in program:
        name = instruction["name"]
        if name == "push":
            stack.append(instruction["value"])
        elif name == "load":
            stack.append(x)
        else:
            right = stack.pop()
            if name == "add":
                stack[-1] = (stack[-1] + right) % 10007
            else:
                stack[-1] = stack[-1] * right % 10007
    return stack[0]


def main(rounds: int) -> int:
    program: list[dict[str, Any]] = [{"name": "load"}]
    for i in range(100):
        program += [{"name": "push", "value": i + 2}, {"name": "load"}, {"name": "add"}, {"name": "multiply"}]
    checksum = 0
    for x in range(rounds):
        checksum = (checksum * 31 + run(program, x)) % 1000000007
    return checksum


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 12000
print(main(SIZE))
