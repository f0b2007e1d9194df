"""Holds the check of arguments against an independent validator, on random tools and values.

Usage: schema_agreement.py [SEED]

It runs the `synsema` on the PATH. Each call goes through the official MCP client, which validates each structured
result against its schema. The conversions of docs/schemas.md are made here a second time, from the schema alone.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.types import TextContent, Tool

Schema = dict[str, Any]

TOOLS = 30
CALLS_PER_TOOL = 40
WORDS = ["text", "number", "integer", "bool", "list", "map", "any"]
TEXTS = ["", "a", "b", "é", "麦🍞", "late", "5", "2.0", "2.5", "true", "null", "[]", "[1]", "{}", '"a"', "two"]
NUMBERS = [0, 1, 2, 3, -1, -3, 2.0, -0.0, 0.5, 2.5, -1.5, 1e3, 2**53 + 1]
ODD_VALUES: list[Any] = [None, True, False, [], [1], [None], {}, {"f0": 1}, *TEXTS, *NUMBERS]
PYTHON_TYPES = {"number": (int, float), "integer": (int, float), "boolean": bool, "array": list, "object": dict}
UNWANTED_KEYWORDS = {"$ref", "anyOf", "oneOf", "allOf"}


def bounds(rng: random.Random, ends: list[float]) -> str:
    if rng.random() < 0.4:
        return ""
    low, high = (rng.choice([str(end), str(end), ""]) for end in sorted(rng.choices(ends, k=2)))
    return f"({low}..{high})"


def notation(rng: random.Random, depth: int) -> str:
    lengths = bounds(rng, [0, 1, 2, 3])
    values = bounds(rng, [-3, -1.5, 0, 1, 2.5, 3, 2**53])
    choice = " | ".join(json.dumps(text, ensure_ascii=False) for text in rng.sample(TEXTS, 3))
    types = [f"text{lengths}", f"number{values}", f"integer{values}", choice, rng.choice(WORDS), "Inner", "Outer"]
    if depth > 0:
        types += [f"list{lengths} of {notation(rng, depth - 1)}"] * 3
    return rng.choice(types)


def tool_source(rng: random.Random, name: str) -> str:
    """A tool that gives back its arguments."""
    return f"""intent: "Echoes."
export type Inner
    f0: {rng.choice(WORDS)}
    f1: {rng.choice(WORDS)}  -- A field.
export type Outer
    f0: Inner
    f1: {rng.choice(WORDS)}
type Echo
    first: any
    second: any
-- @param first  {notation(rng, 2)}  The first.
-- @param second  {notation(rng, 1)}
-- @gives Echo
export task {name}(first, second = nothing)
    give Echo(first, second)
"""


def nearly_fitting(rng: random.Random, schema: Schema) -> Any:
    chance = rng.random()
    if chance < 0.06:
        return rng.choice(ODD_VALUES)
    if chance < 0.12:
        return json.dumps(nearly_fitting(rng, schema))
    if "properties" in schema:
        members = {name: nearly_fitting(rng, field) for name, field in schema["properties"].items()}
        if chance < 0.2:
            del members[rng.choice(list(members))]
        elif chance < 0.23:
            members["extra"] = 1
        return members
    if "items" in schema:
        return [nearly_fitting(rng, schema["items"]) for _ in range(rng.randrange(4))]
    validator = Draft202012Validator(schema)
    return rng.choice([value for value in ODD_VALUES if validator.is_valid(value)] or ODD_VALUES)


def converted(schema: Schema, value: Any) -> Any:
    kind = schema.get("type")
    if isinstance(value, str) and kind in PYTHON_TYPES:
        try:
            inner = json.loads(value)
        except ValueError:
            return value
        if isinstance(inner, PYTHON_TYPES[kind]):  # type: ignore[arg-type]
            value = inner
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if kind == "array" and isinstance(value, list):
        return [converted(schema["items"], item) for item in value]
    if "properties" in schema and isinstance(value, dict):
        return {name: converted(schema["properties"].get(name, {}), member) for name, member in value.items()}
    return value


def check_schema(schema: Schema) -> None:
    """It is valid, and keeps to the part of JSON Schema that every model API takes."""
    Draft202012Validator.check_schema(schema)
    assert UNWANTED_KEYWORDS.isdisjoint(schema) and isinstance(schema.get("type", ""), str), schema
    if schema.get("type") == "array":
        check_schema(schema["items"])
    for field in schema.get("properties", {}).values():
        check_schema(field)


async def check_call(client: Client, tool: Tool, sent: dict[str, Any]) -> str:
    """Gives the kind of case that it was."""
    # An unknown argument is refused too, though the schema of the arguments does not say so.
    validator = Draft202012Validator({**tool.input_schema, "additionalProperties": False})
    read = converted(tool.input_schema, sent)
    if "second" in read and read["second"] is None:
        del read["second"]

    result = await client.call_tool(tool.name, sent)
    case = f"{json.dumps(tool.input_schema)}\nsent {json.dumps(sent)}\ngot {result}"
    assert result.is_error != validator.is_valid(read), case
    if result.is_error:
        assert not validator.is_valid(sent), case
        return "refused"

    # As texts, 2 and 2.0 differ, and so do 1 and true.
    wanted = json.dumps({"first": read["first"], "second": read.get("second")})
    (block,) = result.content
    assert isinstance(block, TextContent) and json.dumps(json.loads(block.text)) == wanted, case
    assert json.dumps(result.structured_content) == wanted, case
    return "valid" if validator.is_valid(sent) else "converted"


async def check(rng: random.Random, scratch: Path) -> Counter[str]:
    toolbox = scratch / ".lampson/tools"
    toolbox.mkdir(parents=True)
    for name in (f"tool{number}" for number in range(TOOLS)):
        (toolbox / f"{name}.syn").write_text(tool_source(rng, name), encoding="utf-8")

    variables = {"PATH": os.environ["PATH"], "SYNSEMA_STATE_DIR": str(scratch / "state")}

    def synsema(*arguments: str, check: bool = True) -> bytes:
        command = ["synsema", *arguments]
        return subprocess.run(command, cwd=scratch, env=variables, stdout=subprocess.PIPE, check=check).stdout

    # A tag that was ignored would agree with any validator.
    synsema("check", "--deny-notes")
    synsema("tools", "approve", "--expect", json.loads(synsema("tools", "status", "--json", check=False))["digest"])

    cases: Counter[str] = Counter()
    server = StdioServerParameters(command="synsema", args=["tools", "serve"], cwd=scratch, env=variables)
    async with Client(server) as client:
        tools = [tool for tool in (await client.list_tools()).tools if tool.output_schema]
        assert len(tools) == TOOLS
        for tool in tools:
            check_schema(tool.input_schema)
            check_schema(tool.output_schema or {})
            for _ in range(CALLS_PER_TOOL):
                sent = nearly_fitting(rng, tool.input_schema)
                if isinstance(sent, dict):
                    cases[await check_call(client, tool, sent)] += 1
    return cases


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    with tempfile.TemporaryDirectory() as scratch:
        cases = asyncio.run(check(random.Random(seed), Path(scratch)))
    assert all(cases[kind] >= 50 for kind in ["valid", "converted", "refused"]), cases
    print(f"Arguments agree with jsonschema, with seed {seed}: {dict(cases)}")


if __name__ == "__main__":
    main()
