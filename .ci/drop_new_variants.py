"""Makes the one exception to the API check: some enums may gain variants.

Usage: drop_new_variants.py OLD NEW

Both files are rustdoc's JSON for one library. NEW is rewritten without the variants that those enums have gained, so
cargo-semver-checks still sees every other change to them. Its own settings can only turn a rule off for all enums.
"""

import json
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

# Patterns for the names of the enums that list syntax, instructions, builtins, capabilities, events or states.
MAY_GROW = {
    "synsema_grammar": ["Lexeme", "StmtKind", "ExprKind", "Pattern", "TemplatePart", "Arithmetic", "Comparison"],
    "synsema_bytecode": ["Instruction", "*Builtin", "Capability"],
    "synsema_runtime": ["Event"],
    "synsema_toolbox": ["PlanState", "State"],
}

Json = dict[str, Any]


def growing_enums(api: Json) -> list[Json]:
    library = api["index"][str(api["root"])]["name"]
    patterns = MAY_GROW.get(library, [])
    enums = [item for item in api["index"].values() if "enum" in item["inner"] and item["visibility"] == "public"]
    return [enum for enum in enums if any(fnmatchcase(enum["name"], pattern) for pattern in patterns)]


def variant_name(api: Json, variant: int) -> str:
    return str(api["index"][str(variant)]["name"])


def drop_new_variants(old: Json, new: Json) -> None:
    old_names = {}
    for enum in growing_enums(old):
        old_names[enum["name"]] = {variant_name(old, variant) for variant in enum["inner"]["enum"]["variants"]}

    for enum in growing_enums(new):
        if enum["name"] not in old_names:
            continue
        body = enum["inner"]["enum"]
        known = old_names[enum["name"]]
        body["variants"] = [variant for variant in body["variants"] if variant_name(new, variant) in known]


def main() -> None:
    old_path, new_path = map(Path, sys.argv[1:])
    new = json.loads(new_path.read_bytes())
    drop_new_variants(json.loads(old_path.read_bytes()), new)
    new_path.write_text(json.dumps(new))


if __name__ == "__main__":
    main()
