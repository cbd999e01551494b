"""What a webhook can mean to Autofix. Each event says where to look, and little else."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from app.domain.repository import Repository
from app.domain.services import ServiceEvent

CLOCKS_DIFFER_BY = timedelta(seconds=2)


class Verb(StrEnum):
    FIX = "fix"
    EXPLAIN = "explain"
    ISSUE = "issue"
    RETRY = "retry"
    APPLY = "apply"
    APPROVE = "approve"
    CANCEL = "cancel"
    HELP = "help"


class Command(BaseModel, frozen=True):
    verb: Verb
    argument: str = ""
    """A hint for `fix`, a patch's hash for `apply`, a run for `cancel`, a verb for `help`."""


class Moment(BaseModel, frozen=True):
    """When a person gave a command, which can be long before Autofix handles it."""

    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    source: Literal["comment", "slack"] | None = None
    position: float = 0
    """Orders the moments of one source exactly."""

    @classmethod
    def of_comment(cls, comment_id: int, created_at: datetime) -> Self:
        return cls(at=created_at, source="comment", position=comment_id)

    @classmethod
    def of_slack(cls, timestamp: str) -> Self:
        seconds = float(timestamp)
        return cls(at=datetime.fromtimestamp(seconds, UTC), source="slack", position=seconds)

    def is_after(self, other: "Moment") -> bool:
        """False where the order cannot be told."""
        if self.source and self.source == other.source:
            return self.position > other.position
        return self.at - other.at > CLOCKS_DIFFER_BY


class JobFinished(BaseModel):
    kind: Literal["job"] = "job"
    job_id: int
    run_id: int
    attempt: int = 1
    name: str
    branch: str
    passed: bool


class WorkflowFinished(BaseModel):
    kind: Literal["workflow"] = "workflow"
    run_id: int
    path: str
    event: str
    branch: str
    commit: str
    passed: bool
    """Or was skipped."""


class CheckFinished(BaseModel):
    kind: Literal["check"] = "check"
    check_id: int
    branch: str | None


class SuiteQueued(BaseModel):
    """Autofix's own check suite."""

    kind: Literal["suite"] = "suite"
    suite_id: int
    by_a_push: bool = False


class StatusPosted(BaseModel):
    kind: Literal["status"] = "status"
    commit: str
    branches: list[str]
    """Those whose head the commit is."""


class DeploymentFinished(BaseModel):
    kind: Literal["deployment"] = "deployment"
    deployment_id: int


class DeploymentWaiting(BaseModel):
    kind: Literal["gate"] = "gate"
    run_id: int
    environment: str
    commit: str | None


class PullRequestChanged(BaseModel):
    kind: Literal["pull_request"] = "pull_request"
    number: int
    opened: bool


class IssueChanged(BaseModel):
    """It was closed or reopened."""

    kind: Literal["issue"] = "issue"
    number: int
    is_by_a_bot: bool
    """Whether a bot, and so perhaps Autofix, opened it."""


class BranchDeleted(BaseModel):
    kind: Literal["branch"] = "branch"
    name: str


class CommandGiven(BaseModel):
    kind: Literal["command"] = "command"
    command: Command
    number: int
    sender: str
    via: Literal["comment", "review_comment", "review", "button"]
    trigger: str
    """The comment's or review's id, or the delivery's for a button."""
    suite_id: int | None = None
    """The check suite that GitHub's "Re-run" button has put back in the queue."""
    moment: Moment = Field(default_factory=Moment)


class AccessRemoved(BaseModel):
    """The App was uninstalled, or taken off some repositories."""

    installation: int
    repositories: list[int] | None


CheckEvent = JobFinished | WorkflowFinished | CheckFinished | StatusPosted | PullRequestChanged
Happening = (
    CheckEvent
    | DeploymentFinished
    | DeploymentWaiting
    | IssueChanged
    | BranchDeleted
    | CommandGiven
    | SuiteQueued
)


class RepositoryEvent(BaseModel):
    repository: Repository
    happening: Annotated[Happening, Field(discriminator="kind")]

    @property
    def installation(self) -> int:
        return self.repository.installation


Event = RepositoryEvent | AccessRemoved | ServiceEvent
