"""Every notice reaches an application that fails half of the time, signed as Standard Webhooks says."""

from serving.toolbox import Toolbox

from . import shop
from .mocks import Application
from .replica import Replica
from .waiting import eventually


def check_restart(replicas: list[Replica], application: Application) -> None:
    """A notice that no server has delivered outlasts them all."""
    application.is_down = True
    _, answer = replicas[0].pay("c-ben", "c-ben-restart")
    plan = answer["plan"]["id"]
    eventually("a notice to be refused", lambda: any(plan in request for request in application.requests))
    for replica in replicas:
        replica.stop()

    assert (plan, "plan.pending") not in application.plan_notices()
    application.is_down = False
    for replica in replicas:
        replica.start()
    eventually("the refused notice", lambda: (plan, "plan.pending") in application.plan_notices())


def check_all_arrive(toolbox: Toolbox, application: Application) -> None:
    plans = shop.plans(toolbox)
    wanted = {(plan["id"], f"plan.{state}") for plan in plans for state in ("pending", plan["state"])}
    eventually("every plan's notices", lambda: wanted <= application.plan_notices().keys())
    assert not application.unverified, application.unverified
    assert any(notice["type"] == "toolbox.ready" for notice in application.taken)

    # No notice tells of a plan that the store has lost.
    assert {plan for plan, _ in application.plan_notices()} == {plan["id"] for plan in plans}
    refused = len(application.requests) - len(application.taken)
    assert refused > len(wanted) / 2
    print(f"all {len(wanted)} notices of {len(plans)} plans arrived and verify, after {refused} refusals")
