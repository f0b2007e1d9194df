"""No secret, token or masked value is in a log, a metric or a notice."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from serving import cluster, mcp, signed
from serving.issuer import ISSUER, Issuer
from serving.toolbox import Toolbox

from . import shop
from .mocks import Application, Payments
from .replica import Replica

AUDIENCE = "https://shop.example/mcp"


def call_with_tokens(toolbox: Toolbox, root: Path, log_format: str) -> tuple[list[str], str]:
    """Sends an MCP server a good token and a forged one. Gives their signatures, and its metrics."""
    issuer = Issuer(AUDIENCE)
    keys = root / "keys.json"
    keys.write_text(issuer.key_set())
    statuses = {issuer.token("till-1"): 200, Issuer(AUDIENCE).token("till-1"): 401}
    flags = ["--mcp-http", "127.0.0.1:0", "--url", AUDIENCE, "--issuer", ISSUER, "--jwks", str(keys)]

    with Replica(toolbox, root / f"mcp-{log_format}.log", [*flags, "--log-format", log_format]) as server:
        for token, wanted in statuses.items():
            message = mcp.call(1, "pay", {"order": f"till-mcp-{log_format}"})
            headers = mcp.HEADERS | {"Host": "shop.example", "Mcp-Name": "pay", "Authorization": f"Bearer {token}"}
            status, answer = server.ask("calls", "/mcp", message, headers)
            assert status == wanted and (status == 401 or mcp.result(answer.encode())), answer
        _, metrics = server.probe("/metrics")
        server.stop()
    return [token.rpartition(".")[2] for token in statuses], metrics


def spill(replicas: list[Replica]) -> None:
    """Has the tool print, give and raise the service's answer, in calls and in commits."""
    for ending in ("paid", "declined"):
        for place, replica in enumerate(replicas):
            _, answer = replica.pay("till-1", f"till-{place}-{ending}")
            assert "charged ***" in json.dumps(answer), answer
        for user in ("c-ben", "auditor"):
            _, answer = replicas[0].pay(user, f"{user}-{ending}")
            replicas[0].toolbox.run("commit", answer["plan"]["id"], "--yes")


def check(root: Path, replicas: list[Replica], payments: Payments, application: Application) -> None:
    """It stops the replicas, so that their logs are whole."""
    toolbox = replicas[0].toolbox
    password = urlsplit(cluster.url()).password
    assert password
    hidden = [password, signed.SECRET, shop.NOTICE_KEY, shop.API_KEY, shop.MASKED_CARD]
    metrics = [replica.probe("/metrics")[1] for replica in replicas]
    for replica in replicas:
        replica.stop()
    for log_format in ("text", "json"):
        signatures, text = call_with_tokens(toolbox, root, log_format)
        hidden += signatures
        metrics.append(text)

    places = {log.name: log.read_text() for log in root.glob("*.log")}
    places["the audit log"] = toolbox.run("audit", "--json").stdout.decode()
    places["the metrics"] = "".join(metrics)
    places["the notices"] = "\n".join(application.requests)
    for place, text in places.items():
        assert text, f"{place} is empty"
        leaks = [line for line in text.splitlines() if any(value in line for value in hidden)]
        assert not leaks, (place, leaks[0][:2000])

    # The values were in play. The service was sent the key, and its answers did reach these places, where a card
    # that has no mask can be read. The other secrets opened the store, and signed the calls and the notices.
    assert payments.authorizations == {f"Bearer {shop.API_KEY}"}
    for place in ("the audit log", "the notices"):
        assert f"charged {shop.OPEN_CARD} for Bearer" in places[place], place
    for place in ("the audit log", "the notices", replicas[0].log.name, "mcp-text.log"):
        assert "charged *** for Bearer" in places[place], place
    print(f"none of {len(hidden)} secrets, tokens and masked values is in a log, a metric or a notice")
