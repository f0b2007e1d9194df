"""Uses a copy of the bakery through the official MCP client. It runs the `synsema` on the PATH."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Literal

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, TextContent, ToolListChangedNotification

Mode = Literal["auto", "legacy"]

VERSIONS: dict[Mode, str] = {"auto": "2026-07-28", "legacy": "2025-11-25"}
OWN_TOOLS = ["leave_note", "order_status", "read_page", "refund", "search_products", "track_parcel"]
TOOLS = [*OWN_TOOLS, "permissions", "plan_status"]
CHANGING_TOOLS = ["leave_note", "refund"]
NETWORK_TOOLS = ["read_page", "refund", "track_parcel"]
SERVE = ["tools", "serve", "--as", "support", "--ctx", '{"from": {"id": "c-ana"}}']
PATIENCE_SECONDS = 120

CALL_BACK = """intent: "Asks for a call."
require file.write("data/calls")
type Request
    phone: integer
-- @gives Request
export task call_back(number)
    append_file("data/calls", text(number))
    give Request(number)
"""
CALL_BACK_CALLERS = """
[callers.plain]
tools = ["call_back"]
unattended = ["call_back"]

[callers.masked]
tools = ["call_back"]
unattended = ["call_back"]
mask = ["phone"]

[callers.asking]
tools = ["call_back"]
"""


class Bakery:
    """A copy of the project, with a store of its own."""

    def __init__(self, original: Path, scratch: Path) -> None:
        self.folder = scratch / "bakery"
        self.toolbox = self.folder / ".lampson/tools"
        self.variables = {"PATH": os.environ["PATH"], "SYNSEMA_STATE_DIR": str(scratch / "state")}
        shutil.copytree(original, self.folder)

    def tools(self, *arguments: str, check: bool = True) -> Any:
        command = ["synsema", "tools", *arguments, "--json"]
        done = subprocess.run(command, cwd=self.folder, env=self.variables, stdout=subprocess.PIPE, check=check)
        return json.loads(done.stdout)

    def approve(self) -> None:
        self.tools("approve", "--expect", self.tools("status", check=False)["digest"])


def text_of(result: CallToolResult) -> str:
    (block,) = result.content
    assert isinstance(block, TextContent), block
    return block.text


async def names(client: Client) -> list[str]:
    return [tool.name for tool in (await client.list_tools()).tools]


async def check_listing(client: Client, bakery: Bakery) -> None:
    assert client.instructions == (bakery.toolbox / "README.md").read_text()
    assert await names(client) == TOOLS
    hashes = {tool["name"]: tool["hash"] for tool in bakery.tools("status")["tools"]}
    for tool in (await client.list_tools()).tools:
        assert (tool.meta or {}).get("synsema/hash") == hashes.get(tool.name), tool
        # A tool whose host the model chooses is not hinted to be harmless.
        is_read_only = None if tool.name == "read_page" else tool.name not in CHANGING_TOOLS
        assert tool.annotations and tool.annotations.read_only_hint == is_read_only, tool
        assert tool.annotations.open_world_hint == (tool.name in NETWORK_TOOLS), tool
        Draft202012Validator.check_schema(tool.input_schema)


async def check_calls(client: Client, bakery: Bakery) -> None:
    _, opening, orders, closing = text_of(await client.call_tool("order_status", {})).splitlines()
    assert opening.startswith("<untrusted-data-") and closing == opening.replace("<", "</")
    assert [order["id"] for order in json.loads(orders)] == ["P-101", "P-102"]

    foreign = await client.call_tool("order_status", {"id": "P-103"})
    assert foreign.is_error, foreign

    notes = bakery.toolbox / "data/notes.jsonl"
    before = notes.read_text()
    pending = await client.call_tool("leave_note", {"id": "P-102", "note": "Ring twice."})
    assert not pending.is_error and pending.meta, pending
    plan = pending.meta["synsema/plan"]
    assert plan["pending"] and plan["id"] in text_of(pending) and notes.read_text() == before
    assert "pending" in text_of(await client.call_tool("plan_status", {"id": plan["id"]}))

    assert json.loads(text_of(await client.call_tool("permissions", {})))["caller"] == "support"


async def check_structured_results(bakery: Bakery, mode: Mode) -> None:
    """The client raises an error for a result that is no failure, and does not fit its tool's schema."""
    (bakery.toolbox / "call_back.syn").write_text(CALL_BACK)
    policy = bakery.toolbox / "policy.toml"
    policy.write_text(policy.read_text() + CALL_BACK_CALLERS)
    bakery.approve()
    for caller, wanted in [("plain", {"phone": 5550142}), ("masked", {"phone": "***"}), ("asking", None)]:
        arguments = ["tools", "serve", "--as", caller]
        server = StdioServerParameters(command="synsema", args=arguments, cwd=bakery.folder, env=bakery.variables)
        async with asyncio.timeout(PATIENCE_SECONDS), Client(server, mode=mode) as client:
            result = await client.call_tool("call_back", {"number": 5550142})
            assert not result.is_error and result.structured_content == wanted, result
            unfit = await client.call_tool("call_back", {"number": [1]})
            assert unfit.is_error == (caller == "plain"), unfit


async def check(bakery: Bakery, mode: Mode) -> None:
    notices: asyncio.Queue[object] = asyncio.Queue()

    async def on_message(message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            notices.put_nowait(message)

    bakery.approve()
    server = StdioServerParameters(command="synsema", args=SERVE, cwd=bakery.folder, env=bakery.variables)
    async with asyncio.timeout(PATIENCE_SECONDS), AsyncExitStack() as stack:
        client = await stack.enter_async_context(Client(server, mode=mode, message_handler=on_message))
        assert client.protocol_version == VERSIONS[mode]
        subscription = None
        if mode == "auto":
            subscription = await stack.enter_async_context(client.listen(tools_list_changed=True))

        async def list_changed() -> None:
            await (anext(subscription) if subscription else notices.get())

        await check_listing(client, bakery)
        await check_calls(client, bakery)

        edited = bakery.toolbox / "search_products.syn"
        edited.write_text(edited.read_text() + "-- An edit.\n")
        await list_changed()
        assert await names(client) == ["permissions"]
        refused = await client.call_tool("search_products", {"query": "rye"})
        assert refused.is_error and "not approved" in text_of(refused), refused

        bakery.approve()
        await list_changed()
        await check_listing(client, bakery)
        assert "Rye loaf" in text_of(await client.call_tool("search_products", {"query": "rye"}))


def main() -> None:
    for mode, version in VERSIONS.items():
        with tempfile.TemporaryDirectory() as scratch:
            bakery = Bakery(Path(sys.argv[1]), Path(scratch))
            asyncio.run(check(bakery, mode))
            asyncio.run(check_structured_results(bakery, mode))
        print(f"MCP {version}: ok")


if __name__ == "__main__":
    main()
