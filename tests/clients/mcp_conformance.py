"""Runs MCP's conformance suite against `tools serve --mcp-http`. It runs the `conformance` on the PATH."""

import subprocess
from pathlib import Path

from servers import mcp_over_http

FIXTURES = Path(__file__).resolve().parent / "conformance"
VERSIONS = ["2026-07-28", "2025-11-25"]


def main() -> None:
    with mcp_over_http(FIXTURES / "tools", "--no-auth") as url:
        for version in VERSIONS:
            scenarios = ["--suite", "all", "--spec-version", version]
            excuses = ["--expected-failures", str(FIXTURES / "expected-failures.yaml")]
            subprocess.run(["conformance", "server", "--url", url, *scenarios, *excuses], check=True)


if __name__ == "__main__":
    main()
