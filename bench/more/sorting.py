"""Sorting: rank products by a number, by a text and by two fields. No two keys are equal."""

import sys
from typing import TypedDict


class Product(TypedDict):
    code: int
    name: str
    shelf: int


def catalogue(page: int) -> list[Product]:
    products: list[Product] = []
    for i in range(1000):
        code = (i * 7919 + page) % 10007
        products.append({"code": code, "name": f"item-{code * 31 % 10007}", "shelf": code % 13})
    return products


def checksum(total: int, products: list[Product]) -> int:
    for product in products[:50]:
        total = (total * 31 + product["code"]) % 1000000007
    return total


def main(pages: int) -> int:
    total = 0
    for page in range(pages):
        products = catalogue(page)
        total = checksum(total, sorted(products, key=lambda p: p["code"], reverse=True))
        total = checksum(total, sorted(products, key=lambda p: p["name"]))
        total = checksum(total, sorted(products, key=lambda p: (p["shelf"], p["code"])))
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 130
print(main(SIZE))
