"""Tell a customer where an order is and what it cost."""

import json
import os

STEPS = ["received", "baking", "on its way", "delivered"]


def order_status(id: str, with_lines: bool = False) -> dict[str, object]:
    wanted = id.strip().upper()
    if not wanted.startswith("P-"):
        return {"error": "an order id looks like P-101"}
    with open("data/orders.json", encoding="utf-8") as file:
        order = next((o for o in json.load(file) if o["id"] == wanted), None)
    if order is None:
        return {"error": f"there is no order {wanted}"}
    cents = sum(line["quantity"] * line["cents"] for line in order["lines"])
    reply: dict[str, object] = {"id": wanted, "status": STEPS[order["step"]], "cents": cents}
    if with_lines:
        reply["lines"] = [f"{line['quantity']} x {line['product']}" for line in order["lines"]]
    return reply


print(json.dumps(order_status(**json.loads(os.environ["LAMPSON_TOOL_ARGS"]))))
