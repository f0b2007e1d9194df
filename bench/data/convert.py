"""Reads a JSON or CSV file. Shows some of it, or writes it all again and compares."""

import csv
import io
import json
import sys


def csv_text(rows: list[dict[str, str]]) -> str:
    written = io.StringIO()
    writer = csv.DictWriter(written, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return written.getvalue()


def main(form: str, action: str) -> None:
    with open(f"orders.{form}", encoding="utf-8", newline="") as file:
        rows = json.load(file) if form == "json" else list(csv.DictReader(file))
        if action == "read":
            print(json.dumps([len(rows), rows[0], rows[-1]]))
        else:
            file.seek(0)
            print(json.dumps((json.dumps(rows) if form == "json" else csv_text(rows)) == file.read()))


main(*sys.argv[1:])
