"""Runs the checks, with the `synsema` on the PATH and the cluster of `scripts/with-postgres`."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from serving import signed

from . import leaks, metrics, notices, shop
from .faults import Faults
from .load import Load
from .mocks import Application, Payments
from .replica import Replica

LOG_FORMATS = ("text", "json", "json")


def main() -> None:
    payments = Payments()
    application = Application()
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        toolbox = shop.approve(root, payments.url)
        flags = [*signed.serve_flags(0), "--notify", application.url, "--notify-secret-env", "NOTICE_SECRET"]
        replicas = [
            stack.enter_context(Replica(toolbox, root / f"replica-{place}.log", [*flags, "--log-format", log_format]))
            for place, log_format in enumerate(LOG_FORMATS)
        ]

        faults = Faults(Load(toolbox, replicas), payments)
        faults.run()
        faults.check()

        notices.check_restart(replicas, application)
        metrics.check(replicas)
        leaks.spill(replicas)
        notices.check_all_arrive(toolbox, application)
        leaks.check(root, replicas, payments, application)


if __name__ == "__main__":
    main()
