"""Deployed services: their reports, their stored state, and approvals of their deployments."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from rules.service.facts import Rollout, Stage
from rules.service.verdict import HealthReport

MAX_REPORT_BYTES = 8 * 1024 * 1024
INCIDENT_FROM = 5
COUNT_SHOWN_EVERY = timedelta(hours=1)
FORGOTTEN_AFTER = timedelta(days=7)


def _normalised(stage: object) -> object:
    if not isinstance(stage, str):
        return stage
    return stage.lower().removesuffix("check").strip(" _-") or None


class _Report(BaseModel, extra="forbid"):
    service: str = Field(max_length=300)
    commit: str | None = Field(None, pattern=r"^[0-9a-fA-F]{7,40}$")
    id: str | None = Field(None, max_length=300)
    """A report that is sent again under the same id counts once."""


class DeploymentReport(_Report):
    kind: Literal["deployment"] = "deployment"
    status: Literal["failure", "success"] = "failure"
    stage: Annotated[Stage | None, BeforeValidator(_normalised)] = None
    message: str = ""
    log: str = ""
    log_url: str | None = Field(None, max_length=1000, pattern=r"^https?://\S+$")
    still_serving: bool | None = None


class LogReport(_Report):
    """Lines of a running service's log."""

    kind: Literal["log"] = "log"
    log: str


class ServiceEvent(BaseModel):
    report: Annotated[DeploymentReport | LogReport, Field(discriminator="kind")]
    received_at: datetime


class ServiceStatus(BaseModel):
    repository: int | None = None
    checkup: HealthReport | None = None
    checked_at: datetime | None = None
    problem: str | None = None
    """Why it could not be checked the last time, in which case there is no checkup."""
    rollout: Rollout | None = None
    """The last deployment."""
    commit: str | None = None
    """That of the last good one."""
    label: str | None = None
    """The revision that its workload was last seen serving."""


class Cursor(BaseModel):
    """How far a log has been counted."""

    at: datetime
    lines: int = 0
    """How many of the lines that bear that very time."""
    restarts: int = 0
    held_back: int = 0
    """How many lines beyond it were left uncounted, in case more of their entry follows."""


class ErrorCount(BaseModel):
    """One error in a service's log."""

    summary: str
    sample: str
    count: int
    last_seen: datetime
    shown: int = 0
    """The count that its incident has. 0 while there is none."""
    shown_at: datetime | None = None
    mended_at: datetime | None = None
    """When its fix was deployed."""

    def is_due(self, now: datetime) -> bool:
        """Whether its incident should open, reopen, or have a newer count."""
        if self.mended_at:
            return self.last_seen > self.mended_at
        if self.shown_at is None:
            return self.count >= INCIDENT_FROM
        is_late = self.count > self.shown and now - self.shown_at > COUNT_SHOWN_EVERY
        return is_late or self.count >= 2 * self.shown

    def has_expired(self, now: datetime) -> bool:
        return now - self.last_seen > FORGOTTEN_AFTER

    @property
    def is_open(self) -> bool:
        return self.shown > 0 and self.mended_at is None


class ErrorLog(BaseModel):
    """A service's error counts, stored with its cursors so that each line is counted once."""

    tallies: dict[str, ErrorCount] = {}
    """By fingerprint."""
    cursors: dict[str, Cursor] = {}
    batches: list[str] = []
    """The latest reports that have been counted."""


APPROVAL_ISSUE = "approval:"
"""Followed by the commit, this is the subject of the issue in which a member is asked."""


class Gate(BaseModel, frozen=True):
    """A workflow run that waits for approval to deploy to an environment."""

    run: int
    environment: str


class Approval(BaseModel):
    commit: str
    waiting: list[Gate] = []
    approver: str | None = None
