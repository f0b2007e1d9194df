"""Graphs: search a map of named stops breadth first, with a queue and a map of distances."""

import sys


def network(count: int) -> dict[str, list[str]]:
    links: dict[str, list[str]] = {}
    for i in range(count):
        for step in (1, 7, 31):
            links.setdefault(f"stop-{i}", []).append(f"stop-{(i * 3 + step) % count}")
    return links


def total_distance(links: dict[str, list[str]], start: str) -> int:
    distances, queue, head, total = {start: 0}, [start], 0, 0
    while head < len(queue):
        here = queue[head]
        head += 1
        total += distances[here]
        for target in links[here]:
            if target not in distances:
                distances[target] = distances[here] + 1
                queue.append(target)
    return total


def main(rounds: int) -> int:
    links = network(2003)
    total = 0
    for r in range(rounds):
        total += total_distance(links, f"stop-{r % 2003}")
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 500
print(main(SIZE))
