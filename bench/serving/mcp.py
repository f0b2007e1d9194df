"""A tool's call and its answer, in MCP 2026-07-28."""

import json
from collections.abc import Mapping

from . import clients

VERSION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
}
HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": VERSION,
    "Mcp-Method": "tools/call",
}


def call(number: int, tool: str, arguments: Mapping[str, object]) -> bytes:
    params = {"name": tool, "arguments": arguments, "_meta": META}
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}).encode()


def post(tool: str, message: bytes, headers: Mapping[str, str]) -> bytes:
    return clients.post("/mcp", {**HEADERS, "Mcp-Name": tool, **headers}, message)


def serve_flags(port: int) -> list[str]:
    return ["--mcp-http", f"127.0.0.1:{port}", "--url", url(port)]


def url(port: int) -> str:
    return f"http://127.0.0.1:{port}/mcp"


def result(message: bytes) -> tuple[int, str] | None:
    """The id and the text of an answer, unless it is a failure."""
    answer = json.loads(message)
    if "result" not in answer or answer["result"].get("isError"):
        return None
    return answer["id"], answer["result"]["content"][0]["text"]
