"""Prometheus's own parser reads `/metrics`, and finds the right numbers."""

from prometheus_client.parser import text_string_to_metric_families

from . import shop
from .replica import Replica

CALLS = 3
TYPES = {
    "synsema_calls": "counter",
    "synsema_denials": "counter",
    "synsema_call_duration_seconds": "histogram",
    "synsema_call_wait_seconds": "histogram",
    "synsema_pending_plans": "gauge",
}


def check(replicas: list[Replica]) -> None:
    """The replicas must have taken no call since they started."""
    pending = sum(plan["state"] == "pending" for plan in shop.plans(replicas[0].toolbox))
    assert pending > 0
    for place, replica in enumerate(replicas):
        for number in range(CALLS):
            replica.pay("till-1", f"till-metrics-{place}-{number}")
        status, text = replica.probe("/metrics")
        assert status == 200
        families = list(text_string_to_metric_families(text))
        assert TYPES.items() <= {family.name: family.type for family in families}.items(), text

        samples = [(it.name, it.labels, it.value) for family in families for it in family.samples]
        for sample in [
            ("synsema_calls_total", {"tool": "pay", "caller": "till", "status": "done"}, CALLS),
            ("synsema_call_duration_seconds_bucket", {"tool": "pay", "le": "+Inf"}, CALLS),
            ("synsema_call_wait_seconds_count", {"tool": "pay"}, CALLS),
            ("synsema_pending_plans", {}, pending),
        ]:
            assert sample in samples, (sample, text)
    print("prometheus_client reads each replica's metrics")
