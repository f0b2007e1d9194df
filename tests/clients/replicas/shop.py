"""The toolbox that the replicas serve, and its secrets."""

import base64
import json
import secrets
import shutil
from pathlib import Path
from typing import Any

from serving import cluster, signed
from serving.toolbox import Toolbox

API_KEY = "key_" + secrets.token_hex(16)
NOTICE_KEY = base64.b64encode(secrets.token_bytes(24)).decode()
SECRETS = {"API_KEY": API_KEY, "NOTICE_SECRET": f"whsec_{NOTICE_KEY}", **signed.VARIABLES}

MASKED_CARD = "4111-1111-1111-1111"
OPEN_CARD = "5555-5555-5555-4444"
"""Only the auditor, who has no mask, is given this one."""

# It is careless on purpose: it prints, gives and raises all that the service says.
TOOL = """intent: "Pays for an order."
require net("127.0.0.1")
require secret("API_KEY")

export task pay(order: text)
    let receipt be http_post("SERVICE/" + order, {}, {"Authorization": bearer(secret("API_KEY"))})
    print(receipt.body)
    when not receipt.ok
        raise receipt.body
    give receipt.json
"""
POLICY = """
[callers.till]
users = ["till-*"]
tools = ["pay"]
unattended = ["pay"]
mask = ["card"]

[callers.customer]
users = ["c-*"]
tools = ["pay"]
mask = ["card"]

[callers.auditor]
users = ["auditor"]
tools = ["pay"]
"""


def approve(root: Path, service_url: str) -> Toolbox:
    binary = shutil.which("synsema")
    assert binary, "there is no `synsema` on the PATH"
    folder = root / "secrets"
    folder.mkdir()
    for name, value in SECRETS.items():
        (folder / name).write_text(value)
    files = {"pay.syn": TOOL.replace("SERVICE", service_url), "policy.toml": POLICY}
    return Toolbox(binary, root, files, cluster.store_variables("shop") | {"SYNSEMA_SECRETS_DIR": str(folder)})


def plans(toolbox: Toolbox) -> list[Any]:
    listing = toolbox.run("plans", "--json")
    assert listing.returncode == 0, listing
    return list(json.loads(listing.stdout)["plans"])
