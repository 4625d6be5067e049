"""`doctor`'s checks of one route."""

from collections.abc import Iterable

from plangate.cli._setup.findings import Findings
from plangate.core.callers import Caller
from plangate.core.errors import SetupError
from plangate.core.policy import Route
from plangate.transports.slack.reach import Reach
from plangate.transports.slack.web import SlackWeb


async def check_slack_route(
    slack: SlackWeb, route: Route, subject: str, findings: Findings
) -> None:
    reach = Reach(slack, route.place)
    findings.ok(subject, f"Cards go to {await reach.place()}")
    good: dict[str, str] = {}
    for name in dict.fromkeys([*route.approvers, *(route.escalate.to if route.escalate else ())]):
        with findings.checking(subject):
            good[name] = await reach.approver(name)
    approvers = [name for name in route.approvers if name in good]
    if not approvers:
        return
    able = await reach.count(approvers, up_to=route.quorum + 1)
    if able < route.quorum:
        raise SetupError(
            f"The quorum is {route.quorum}, but only {able} of the approvers can decide today; "
            "add approvers, invite them to the channel, or lower the quorum."
        )
    names = ", ".join(good[name] for name in approvers)
    findings.ok(subject, f"{names} may decide, with a quorum of {route.quorum}")
    if able == route.quorum and not route.self_approval:
        findings.warn(
            subject,
            "An approver's own ask can never reach the quorum, as self_approval is off; "
            "add an approver.",
        )


def check_agents(route: Route, callers: Iterable[Caller], subject: str, findings: Findings) -> None:
    known = {caller.name for caller in callers}
    for name in route.agents or ():
        if name not in known:
            findings.warn(
                subject, f"The agent {name} has no token; add it to PLANGATE_AGENT_TOKENS."
            )
