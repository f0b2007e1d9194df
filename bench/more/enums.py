"""Enums: make a day of account events, then apply each with `match`."""

import sys

Event = tuple[str, int] | tuple[str, int, int] | str


def event_for(seed: int) -> Event:
    match seed % 4:
        case 0:
            return ("deposit", seed % 5000)
        case 1:
            return ("transfer", seed % 3000, seed % 7)
        case 2:
            return "interest"
    return "audit"


def settle(balance: int, event: Event) -> int:
    match event:
        case ("deposit", cents):
            return balance + cents
        case ("transfer", cents, fee) if cents + fee <= balance:
            return balance - cents - fee
        case "interest":
            return balance + balance % 100
    return balance


def main(days: int) -> int:
    balance, seed = 0, 1
    for _ in range(days):
        events = []
        for _ in range(1000):
            seed = seed * 48271 % 2147483647
            events.append(event_for(seed))
        for event in events:
            balance = settle(balance, event)
    return balance


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 1800
print(main(SIZE))
