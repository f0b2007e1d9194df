"""Text: write a report line by line, split it back into fields and build a reply from them."""

import sys

CITIES = ["Lisbon", "Quito", "Osaka", "Nairobi", "Montevideo", "Oslo", "Hanoi"]


def write_report(batch: int) -> str:
    lines = []
    for i in range(200):
        n = batch * 200 + i
        lines.append(f"P-{n};{CITIES[n % 7]};{n * 37 % 1000} g;user{n % 97}@shop.example")
    return "\n".join(lines)


def write_reply(report: str) -> str:
    parts = []
    for line in report.split("\n"):
        fields = line.split(";")
        entry = fields[1].upper() + ": " + fields[0][2:]
        if fields[3].startswith("user1"):
            entry += " (" + fields[2] + ")"
        parts.append(entry)
    return ", ".join(parts)


def main(batches: int) -> int:
    total = 0
    for batch in range(batches):
        total = (total * 31 + len(write_reply(write_report(batch)))) % 1000000007
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 900
print(main(SIZE))
