"""A run: one attempt at a fix, from the request to what became of its patch."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from app.domain.events import Moment
from app.domain.fix import FixResult, Outcome, Step, patch_hash
from app.domain.incidents import CiStatus, Scope

BRANCH_PREFIX = "autofix/"


class Withheld(StrEnum):
    """Why a proven patch is shown as a diff instead of opening a pull request."""

    FORK = "fork"
    WORKFLOW = "workflow"
    REMEDY = "remedy"
    DEPENDENCY_BOT = "dependency_bot"
    OUTSIDER = "outsider"
    SERVICE_LOG = "service_log"
    UNRELEASED = "unreleased"
    """Made from a service's evidence, for a public repository: it waits for an operator."""


class Target(BaseModel):
    """Where a fix is proven, and where it goes."""

    commit: str
    """What CI ran on: for a pull request, usually its merge commit."""
    head: str
    """The parent of the fix's commit."""
    branch: str
    from_fork: bool = False
    dependency_bot: str | None = None
    from_outsider: bool = False
    from_service_log: bool = False


class FixPull(BaseModel):
    number: int
    url: str
    branch: str
    state: Literal["open", "merged", "closed"] = "open"
    standing: CiStatus = CiStatus.PENDING


class FixMerge(BaseModel):
    """The merge of a fix's pull request."""

    at: datetime
    branch: str
    failing_since: datetime
    reverted: bool = False


class Cancellation(BaseModel):
    by: str
    moment: Moment

    @property
    def reason(self) -> str:
        return f"`{self.by}` stopped it."


class Run(BaseModel):
    id: str
    scope: Scope
    incidents: list[str]
    conversations: list[int]
    """The pull requests and issues that report on it, first the one where it was asked for."""
    requester: str | None
    """None in automatic mode."""
    allowance: str
    """Runs with the same allowance share one incident's budget."""
    created_at: datetime
    asked: Moment | None = None
    """When a person last asked for this fix, or for its patch to be applied."""
    asked_about: str = ""
    """The incident or the Slack thread that the request named."""
    hint: str = ""
    remedies_only: bool = False
    revises: str | None = None

    starts: int = 0
    outages: int = 0
    """How many of its starts were put off, because GitHub or Redis was away."""
    step: Step | None = None
    target: Target | None = None
    result: FixResult | None = None
    """Stored before publishing begins, so that a proven patch outlives an outage."""
    reproofs: int = 0
    """How often the patch was proven again, because its branch had moved."""
    cancellation: Cancellation | None = None
    base_rewritten: bool = False
    """The patch may quote what a force push has removed, so it is not posted."""
    finished: bool = False

    withheld: Withheld | None = None
    approved: bool = False
    """A person has asked for the withheld patch, which must be proven again first."""
    released: str | None = None
    """The hash of the patch, once an operator has let it go to a public repository."""
    commit: str | None = None
    """Stored before any branch points to it, so that publishing twice makes one commit."""
    pull: FixPull | None = None
    applied: bool = False
    landing: FixMerge | None = None

    @property
    def asked_at(self) -> Moment:
        return self.asked or Moment(at=self.created_at)

    @property
    def outcome(self) -> Outcome | None:
        return self.result.outcome if self.finished and self.result else None

    @property
    def shown_patch(self) -> str | None:
        """The hash of the proven patch that this run shows and has not published."""
        if self.result and self.withheld and self.outcome is Outcome.FIXED and not self.applied:
            return patch_hash(self.result.patch)
        return None

    @property
    def applicable_patch(self) -> str | None:
        """The hash of the shown patch, unless a branch would run it with the CI's secrets."""
        return None if self.withheld in (Withheld.FORK, Withheld.WORKFLOW) else self.shown_patch

    def cancel(self, cancellation: Cancellation) -> None:
        """Ends the run. One that is publishing stops itself instead, before its next write."""
        if not (self.finished or self.asked_at.is_after(cancellation.moment)):
            self.cancellation = cancellation
            if self.step is not Step.PUBLISH:
                self.end(Outcome.CANCELLED, cancellation.reason)

    def end(self, outcome: Outcome, reason: str) -> None:
        """Finishes the run, keeping whatever it has learned."""
        learned = self.result or FixResult(outcome=outcome, reason=reason)
        self.result = learned.model_copy(update={"outcome": outcome, "reason": reason})
        self.finished = True


def last_shown(runs: list[Run]) -> Run | None:
    """Of runs listed newest first, the one whose patch `apply` would publish."""
    last = next((run for run in runs if run.shown_patch or run.applied), None)
    return last if last and not last.applied else None
