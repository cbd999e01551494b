"""What may be restarted or rerun in each environment, and who must approve it."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from app.settings.loading import Section
from app.settings.slack import SlackIds
from app.settings.tools import Cluster, Patterns

CiSystem = Literal["github", "bitbucket"]


class ApprovalMode(StrEnum):
    """The strictest first."""

    OFF = "off"
    APPROVE = "approve"
    AUTO = "auto"


class Restarts(Section):
    cluster: str
    """Its name under `tools.clusters`."""
    namespaces: Patterns = Field(min_length=1)
    credentials: Cluster


class Reruns(Section):
    system: CiSystem = "github"
    repository: str
    pipelines: Patterns = Field(min_length=1)
    """A workflow's file name, or for Bitbucket `default`, `branches:NAME` or `custom:NAME`."""
    branches: Patterns = ["*"]


class ProposalPolicy(Section):
    mode: ApprovalMode = ApprovalMode.OFF
    approvers: SlackIds = []
    expires_minutes: float = Field(15, gt=0, le=24 * 60)
    cooldown_minutes: float = Field(30, ge=1, le=7 * 24 * 60)
    """How long `auto` leaves a workload or a pipeline alone after acting on it."""
    restart: Restarts | None = None
    rerun: list[Reruns] = []

    @model_validator(mode="after")
    def _somebody_can_approve(self) -> Self:
        if self.mode is ApprovalMode.APPROVE and not self.approvers:
            raise ValueError("`mode: approve` needs `approvers`")
        return self
