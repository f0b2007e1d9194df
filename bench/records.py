"""Records: build a page of orders, filter it, group it by customer and total each group."""

import sys
from typing import TypedDict

STATUSES = ["paid", "open", "paid", "refunded", "paid"]


class Order(TypedDict):
    id: int
    customer: str
    status: str
    quantity: int
    cents: int


class Row(TypedDict):
    customer: str
    orders: int
    cents: int


def fetch_page(page: int, customers: list[str]) -> list[Order]:
    orders: list[Order] = []
    seed = page + 1
    for i in range(500):
        seed = seed * 48271 % 2147483647
        orders.append(
            {
                "id": page * 500 + i,
                "customer": customers[seed % 41],
                "status": STATUSES[seed % 5],
                "quantity": seed % 7 + 1,
                "cents": seed % 9973,
            }
        )
    return orders


def totals_by_customer(orders: list[Order]) -> list[Row]:
    groups: dict[str, list[Order]] = {}
    for order in [o for o in orders if o["status"] == "paid" and o["cents"] >= 500]:
        groups.setdefault(order["customer"], []).append(order)
    rows: list[Row] = []
    for customer, group in groups.items():
        cents = 0
        for order in group:
            cents += order["quantity"] * order["cents"]
        rows.append({"customer": customer, "orders": len(group), "cents": cents})
    return rows


def main(pages: int) -> int:
    customers = [f"customer-{i}" for i in range(41)]
    total = 0
    for page in range(pages):
        for row in totals_by_customer(fetch_page(page, customers)):
            total = (total + row["cents"] * row["orders"] + len(row["customer"])) % 1000000007
    return total


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 1600
print(main(SIZE))
