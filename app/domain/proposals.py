"""Restarts and reruns that Autofix may propose, and the record of their approval."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.errors import RefusedError
from app.settings.proposals import ApprovalMode, CiSystem, ProposalPolicy
from app.settings.slack import Channel
from app.settings.tools import covers


class Restart(BaseModel, frozen=True):
    kind: Literal["restart"] = "restart"
    cluster: str
    namespace: str
    workload: str
    """As kubectl names it: deployments.apps/api."""

    def __str__(self) -> str:
        return f"restart {self.workload} in namespace {self.namespace} of cluster {self.cluster}"

    @property
    def target(self) -> tuple[str, ...]:
        return self.cluster, self.namespace, self.workload

    def belongs_to(self, environment: ProposalPolicy) -> bool:
        rule = environment.restart
        return bool(
            rule and rule.cluster == self.cluster and covers(rule.namespaces, self.namespace)
        )


class Rerun(BaseModel, frozen=True):
    kind: Literal["rerun"] = "rerun"
    system: CiSystem
    repository: str
    run: int
    attempt: int
    pipeline: str
    branch: str
    commit: str

    def __str__(self) -> str:
        return (
            f"rerun {self.pipeline} in {self.repository} on {self.system} "
            f"(run {self.run}, attempt {self.attempt}, {self.branch} at {self.commit[:7]})"
        )

    @property
    def target(self) -> tuple[str, ...]:
        """What a cooldown applies to. It omits the run: on Bitbucket, each rerun is a new one."""
        return self.system, self.repository.lower(), self.pipeline, self.branch

    def belongs_to(self, environment: ProposalPolicy) -> bool:
        return any(
            rule.system == self.system
            and covers([rule.repository], self.repository)
            and covers(rule.pipelines, self.pipeline)
            and covers(rule.branches, self.branch)
            for rule in environment.rerun
        )


ProposedAction = Annotated[Restart | Rerun, Field(discriminator="kind")]


def environment_of(
    action: ProposedAction, environments: Mapping[str, ProposalPolicy], channel: Channel
) -> str:
    """Names the strictest environment that lists the action. Raises RefusedError if it forbids."""
    listing = [name for name, environment in environments.items() if action.belongs_to(environment)]
    name = min(
        listing, key=lambda name: list(ApprovalMode).index(environments[name].mode), default=None
    )
    if (
        name is None
        or environments[name].mode is ApprovalMode.OFF
        or not covers(channel.actions, name)
    ):
        raise RefusedError(f"The operator does not allow this channel to {action}.")
    return name


def cooldown_error(environment: ProposalPolicy) -> RefusedError:
    return RefusedError(
        f"This action was started less than {environment.cooldown_minutes:g} minutes ago, so it "
        "is not repeated yet. If that did not help, a person should look for the cause."
    )


class ProposalState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """It was begun, and its result was lost. It is never begun again."""
    DECLINED = "declined"
    EXPIRED = "expired"


class Proposal(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """One exact action, proposed in answer to one question, whose id it shares."""

    id: str
    action: ProposedAction = Field(alias="deed")
    environment: str
    channel: str
    thread: str
    asker: str
    approvers: list[str]
    """Empty where it needs no approval."""
    expires_at: datetime
    state: ProposalState = ProposalState.WAITING
    decider: str | None = None
    result: str = ""
