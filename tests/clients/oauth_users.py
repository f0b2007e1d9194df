"""Has the official MCP clients use one server as two people, while a real OpenID provider changes its key.

The provider and the TypeScript client are in `node`, and must have been built.
"""

import asyncio
import json
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import httpx2
import jwt
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from servers import mcp_over_http

Mode = Literal["auto", "legacy"]

HERE = Path(__file__).resolve().parent
MODES: dict[str, Mode] = {"2026-07-28": "auto", "2025-11-25": "legacy"}
PATIENCE_SECONDS = 120


@dataclass
class Person:
    id: str
    claims: dict[str, Any]
    """What the provider adds to this person's tokens."""
    tools: list[str]
    """What the toolbox's policy gives this person."""


PEOPLE = [Person(**fields) for fields in json.loads((HERE / "oauth/people.json").read_text())]


class User:
    """One person's login. The client is given only the server's URL, and learns the rest from the refusal."""

    client: Client

    def __init__(self, person: Person) -> None:
        self.person = person
        self.algorithm = ""

    @asynccontextmanager
    async def connect(self, url: str, version: str) -> AsyncIterator[None]:
        auth = BrowserAuth("test", open_url=self.browse)
        async with (
            httpx2.AsyncClient(auth=auth, event_hooks={"request": [self.note_token]}, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=MODES[version]) as self.client,
        ):
            assert self.client.protocol_version == version
            yield

    async def browse(self, url: str) -> None:
        async with httpx2.AsyncClient(headers={"Person": self.person.id}, trust_env=False) as browser:
            (await browser.get(url, follow_redirects=True)).raise_for_status()

    async def note_token(self, request: httpx2.Request) -> None:
        if header := request.headers.get("Authorization"):
            self.algorithm = jwt.get_unverified_header(header.removeprefix("Bearer "))["alg"]

    async def check(self) -> None:
        names = [tool.name for tool in (await self.client.list_tools()).tools]
        assert names == [*self.person.tools, "permissions"], names

        (block,) = (await self.client.call_tool("whoami", {})).content
        assert isinstance(block, TextContent), block
        assert json.loads(block.text) == {"id": self.person.id, **self.person.claims}, block

        takings = await self.client.call_tool("takings", {})
        assert takings.is_error == ("takings" not in self.person.tools), takings


async def check_all(users: list[User], algorithm: str) -> None:
    await asyncio.gather(*(user.check() for user in users))
    assert all(user.algorithm == algorithm for user in users)


async def use_as_two_people(url: str, issuer: str, version: str) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS), AsyncExitStack() as stack:

        async def sign_in() -> list[User]:
            users = [User(person) for person in PEOPLE]
            for user in users:
                await stack.enter_async_context(user.connect(url, version))
            return users

        early = await sign_in()
        await check_all(early, "RS256")

        httpx2.post(f"{issuer}/change-key", trust_env=False).raise_for_status()
        await check_all(await sign_in(), "ES256")

        # The server has now dropped the old key, so the early clients must renew their tokens to go on.
        await check_all(early, "ES256")


def python_client(url: str, issuer: str, version: str) -> None:
    asyncio.run(use_as_two_people(url, issuer, version))


def typescript_client(url: str, issuer: str, version: str) -> None:
    subprocess.run(["node", HERE / "node/out/client.js", url, issuer, version], timeout=PATIENCE_SECONDS, check=True)


@contextmanager
def provider() -> Iterator[str]:
    """Gives the issuer's URL."""
    with subprocess.Popen(["node", HERE / "node/out/provider.js"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def main() -> None:
    for language, client in [("Python", python_client), ("TypeScript", typescript_client)]:
        for version in MODES:
            with provider() as issuer, mcp_over_http(HERE / "oauth/tools", "--issuer", issuer) as url:
                client(url, issuer, version)
            print(f"{language}, MCP {version}: ok")


if __name__ == "__main__":
    main()
