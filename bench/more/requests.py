"""A tool's chores: parse a query into a map, merge it with defaults, clean it and write a reply."""

import sys

DEFAULTS = {"lang": "en", "limit": "20", "sort": "date", "token": ""}


def parse_query(query: str) -> dict[str, str]:
    fields = {}
    for pair in query.split("&"):
        halves = pair.split("=")
        fields[halves[0].strip().lower()] = halves[1].replace("+", " ")
    return fields


def answer(query: str) -> str:
    options = DEFAULTS | parse_query(query)
    del options["token"]
    lines = [name + ": " + options[name] for name in sorted(options)]
    lines.append("next: " + str(int(options.get("page", "0")) + int(options["limit"])))
    return "\n".join(lines)


def main(calls: int) -> int:
    total = 0
    for i in range(calls):
        reply = answer(f"Q=green+tea+{i}& Page={i % 40}&limit={i % 90 + 10}&token=t{i * 7919}&City =San+Jose")
        total = (total * 31 + len(reply)) % 1000000007
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 45000
print(main(SIZE))
