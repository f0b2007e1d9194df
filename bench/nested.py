"""Nested maps: a stock ledger, handed to a function for every movement."""

import sys
from typing import TypedDict


class Site(TypedDict):
    shortages: int
    stock: dict[str, dict[str, int]]


class Ledger(TypedDict):
    moves: int
    sites: dict[str, Site]


def new_ledger(sites: list[str], skus: list[str]) -> Ledger:
    ledger: Ledger = {"moves": 0, "sites": {}}
    for site in sites:
        ledger["sites"][site] = {"shortages": 0, "stock": {sku: {"units": 20, "sold": 0} for sku in skus}}
    return ledger


def sell(ledger: Ledger, site: str, sku: str, units: int) -> None:
    place = ledger["sites"][site]
    item = place["stock"][sku]
    if item["units"] < units:
        place["shortages"] += 1
        item["units"] = 50
    item["units"] -= units
    item["sold"] += units
    ledger["moves"] += 1


def main(days: int) -> int:
    sites = [f"site-{i}" for i in range(11)]
    skus = [f"SKU-{1000 + i}" for i in range(199)]
    ledger = new_ledger(sites, skus)
    seed = 3
    for _ in range(days):
        for _ in range(1000):
            seed = seed * 48271 % 2147483647
            sell(ledger, sites[seed % 11], skus[seed % 199], seed % 9 + 1)
    total = ledger["moves"]
    for site in ledger["sites"].values():
        for item in site["stock"].values():
            total = (total + item["units"] * item["sold"] + site["shortages"]) % 1000000007
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 3000
print(main(SIZE))
