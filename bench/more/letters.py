"""One character at a time: make a slug by slicing, and count digits by indexing."""

import sys


def slug(title: str) -> str:
    out = ""
    for i in range(len(title)):
        c = title[i : i + 1]
        if c in "abcdefghijklmnopqrstuvwxyz0123456789":
            out += c
        elif c == " ":
            out += "-"
    return out


def count_digits(line: str) -> int:
    found = 0
    for i in range(len(line)):
        c = line[i]
        if "0" <= c <= "9":
            found += 1
    return found


def main(rounds: int) -> int:
    total = 0
    for r in range(rounds):
        title = f"order {r}: two boxes of green tea (500 g), for delivery on day {r % 365}!"
        total += len(slug(title)) * count_digits(title)
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
print(main(SIZE))
