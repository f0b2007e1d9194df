#!/usr/bin/env python3
"""Sends one signed call to a replica, and prints its output.

SIGNING_SECRET=... deploy/call.py 127.0.0.1:8711 greet '{"name": "Ana"}'
"""

import base64
import hashlib
import hmac
import json
import os
import sys
import time
import uuid
from http.client import HTTPConnection

# A signature covers the public URL, whichever replica gets the request.
PUBLIC_URL = "https://tools.shop.example/"


def signature_headers(body: bytes, secret: str) -> dict[str, str]:
    digest = f"sha-256=:{base64.b64encode(hashlib.sha256(body).digest()).decode()}:"
    params = f'("@method" "@target-uri" "content-digest");created={int(time.time())};keyid="shop";alg="hmac-sha256"'
    base = f'"@method": POST\n"@target-uri": {PUBLIC_URL}\n"content-digest": {digest}\n"@signature-params": {params}'
    signature = base64.b64encode(hmac.digest(secret.encode(), base.encode(), "sha256")).decode()
    return {"Content-Digest": digest, "Signature-Input": f"sig1={params}", "Signature": f"sig1=:{signature}:"}


def main() -> None:
    secret = os.environ.get("SIGNING_SECRET")
    if len(sys.argv) != 4 or not secret:
        sys.exit(f"usage: SIGNING_SECRET=... {sys.argv[0]} HOST:PORT TOOL ARGUMENTS")
    address, tool, arguments = sys.argv[1:]

    call = {"call_id": str(uuid.uuid4()), "name": tool, "args": json.loads(arguments), "ctx": {}}
    body = json.dumps(call).encode()
    connection = HTTPConnection(address, timeout=120)
    connection.request("POST", "/", body, signature_headers(body, secret))

    answer = json.load(connection.getresponse())
    if "error" in answer:
        sys.exit(answer["error"])
    print(answer["output"])


if __name__ == "__main__":
    main()
