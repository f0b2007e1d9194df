"""Lampson's signed calls."""

import base64
import hashlib
import hmac
import json
import time
from collections.abc import Mapping

URL = "https://shop.example/lampson/tools"
SECRET = "whsec_example"
VARIABLES = {"SIGNING": SECRET}


def call(call_id: str, tool: str, arguments: Mapping[str, object], user: Mapping[str, str]) -> bytes:
    return json.dumps({"call_id": call_id, "name": tool, "args": arguments, "ctx": {"from": user}}).encode()


def sign(body: bytes) -> dict[str, str]:
    digest = f"sha-256=:{base64.b64encode(hashlib.sha256(body).digest()).decode()}:"
    parameters = f'("@method" "@target-uri" "content-digest");created={int(time.time())};keyid="k1";alg="hmac-sha256"'
    base = f'"@method": POST\n"@target-uri": {URL}\n"content-digest": {digest}\n"@signature-params": {parameters}'
    signature = base64.b64encode(hmac.digest(SECRET.encode(), base.encode(), "sha256")).decode()
    return {"Content-Digest": digest, "Signature-Input": f"sig1={parameters}", "Signature": f"sig1=:{signature}:"}


def serve_flags(port: int) -> list[str]:
    return ["--http", f"127.0.0.1:{port}", "--url", URL, "--secret-env", "SIGNING"]
