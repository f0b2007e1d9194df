"""Sends `tools serve --http` calls that `http-message-signatures` signed, and asks Lampson's SDK about each too."""

import json
import os
import runpy
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import requests
from http_message_signatures import HTTPMessageSigner, HTTPSignatureKeyResolver, algorithms
from lampson import Lampson, verify_tool_request  # type: ignore[import-untyped]

MANUAL = Path(__file__).resolve().parents[2] / "docs/serving.md"
URL, SECRET = "https://shop.example/lampson/tools", "whsec_" + secrets.token_hex(16)
COMPONENTS = ("@method", "@target-uri", "content-digest")
TOOL = 'intent: "Hours for a weekday."\nexport task opening_hours(day: text)\n    give `{day}: 7 to 14`\n'


def opening_hours(day: str) -> str:
    """Hours for a weekday."""
    return f"{day}: 7 to 14"


class Key(HTTPSignatureKeyResolver):
    def __init__(self, secret: str) -> None:
        self.secret = secret

    def resolve_private_key(self, key_id: str) -> bytes:
        return self.secret.encode()


def signed(body: bytes = b"", *, secret: str = SECRET, url: str = URL, **changes: Any) -> requests.PreparedRequest:
    """A new call in Lampson's profile, but for `changes`."""
    call = {"call_id": secrets.token_hex(8), "name": "opening_hours", "args": {"day": "sábado"}, "ctx": {}}
    body = body or json.dumps(call, ensure_ascii=False).encode()
    request = requests.Request("POST", url, data=body).prepare()
    signer = HTTPMessageSigner(signature_algorithm=algorithms.HMAC_SHA256, key_resolver=Key(secret))
    profile: dict[str, Any] = {"key_id": "k1234abcd", "label": "sig1", "covered_component_ids": COMPONENTS}
    signer.sign(request, body=body, **profile | changes)
    return request


def tampered(request: requests.PreparedRequest) -> requests.PreparedRequest:
    assert isinstance(request.body, bytes)
    request.body = request.body.replace(b"bado", b"BADO")
    return request


def approve() -> None:
    status = subprocess.run(["synsema", "tools", "status", "--json"], capture_output=True, check=False)
    digest = json.loads(status.stdout)["digest"]
    subprocess.run(["synsema", "tools", "approve", "--expect", digest], capture_output=True, check=True)


@contextmanager
def serving() -> Iterator[str]:
    """Gives the URL at which the server really listens."""
    command = ["synsema", "tools", "serve", "--http", "127.0.0.1:0", "--url", URL, "--secret-env", "SIGNING"]
    with subprocess.Popen(command, env=os.environ | {"SIGNING": SECRET}, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield "http://" + server.stderr.readline().split()[-1]
        finally:
            server.terminate()
    assert server.returncode == 0


def check(title: str, request: requests.PreparedRequest, status: int, address: str, sdk: Lampson) -> None:
    """Both receivers must give this status, and for a 200 the same answer."""
    headers, body = dict(request.headers), request.body
    assert bool(verify_tool_request("POST", URL, headers, body, SECRET)) == (status != 401), title
    their_status, theirs = sdk.handle_tool_request("POST", headers, body)
    with requests.Session() as session:
        session.trust_env = False  # A proxy must not come between.
        ours = session.post(address, data=body, headers=headers, timeout=90)
    assert (ours.status_code, their_status) == (status, status), (title, ours.text, theirs)
    assert ours.json() == theirs if status == 200 else ours.json().keys() == {"error"}, (title, ours.text, theirs)
    print(status, title)


def check_calls() -> None:
    # The SDK is only asked to judge requests, so it connects to nothing.
    sdk = Lampson(url="https://lampson.example", key="lk_example", tools_url=URL, tools_secret=SECRET)
    sdk.tool(opening_hours)
    call, now = signed(), datetime.now(UTC)
    with serving() as address:
        for title, request, status in [
            ("a signed call", call, 200),
            ("its replay", call, 409),
            ("a date four minutes ago", signed(created=now - timedelta(minutes=4)), 200),
            ("a date six minutes ago", signed(created=now - timedelta(minutes=6)), 401),
            ("a date six minutes ahead", signed(created=now + timedelta(minutes=6)), 401),
            ("a changed body", tampered(signed()), 401),
            ("a wrong secret", signed(secret="whsec_" + secrets.token_hex(16)), 401),
            ("the address in place of the URL", signed(url=address), 401),
            ("another label", signed(label="sig2"), 401),
            ("another order", signed(covered_component_ids=COMPONENTS[::-1]), 401),
            ("a further parameter", signed(nonce="1"), 401),
            ("a body that is not JSON", signed(b"{"), 400),
            ("a body that is no object", signed(b"[]"), 400),
        ]:
            check(title, request, status, address, sdk)
    with serving() as address:
        check("a replay after a restart", call, 409, address, sdk)


def check_the_manuals_tool_list() -> None:
    Path("example.py").write_text(MANUAL.read_text().split("```python\n")[1].split("```")[0])
    example = runpy.run_path("example.py")
    parameters = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}
    wanted = {"name": "opening_hours", "description": "Hours for a weekday.", "parameters": parameters, "timeout": 120}
    assert example["tools"] == [wanted], example["tools"]
    print("the manual's tool list is right")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["SYNSEMA_STATE_DIR"] = f"{scratch}/state"
        Path(".lampson/tools").mkdir(parents=True)
        Path(".lampson/tools/opening_hours.syn").write_text(TOOL)
        approve()
        check_calls()
        check_the_manuals_tool_list()


if __name__ == "__main__":
    main()
