"""Word counting: a few common words and a long tail, about 4,000 distinct keys."""

import sys

SYLLABLES = ["Ka", "lo", "mi", "ren", "Tu", "sha", "vel", "o", "pri", "dan", "e", "Zor", "qui", "bas", "nu", "thy"]


def make_lines() -> list[str]:
    vocabulary = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
    lines, seed = [], 7
    for _ in range(2000):
        words = []
        for j in range(12):
            seed = seed * 48271 % 2147483647
            words.append(vocabulary[seed % (61 if j % 2 == 0 else 4093)])
        lines.append(" ".join(words))
    return lines


def count_words(lines: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for line in lines:
        for word in line.lower().split(" "):
            counts[word] = counts.get(word, 0) + 1
    return counts


def main(rounds: int) -> int:
    lines = make_lines()
    total = 0
    for r in range(rounds):
        for word, n in count_words(lines).items():
            total = (total + n * (n + r) * len(word)) % 1000000007
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 110
print(main(SIZE))
