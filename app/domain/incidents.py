"""Incidents, the scopes that they happen in, and the check results that open and close them."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, Field

from app.domain.ids import digest
from rules.evidence import Evidence, Failure
from rules.service.facts import Stage


class ScopeKind(StrEnum):
    PULL_REQUEST = "pull"
    BRANCH = "branch"
    ENVIRONMENT = "environment"
    REPORT = "report"
    """An issue in which a person describes a bug."""


class Scope(BaseModel, frozen=True):
    kind: ScopeKind
    name: str
    service: str | None = None
    """Within an environment. Nothing that is known of a service is for the public."""

    @classmethod
    def pull_request(cls, number: int) -> Self:
        return cls(kind=ScopeKind.PULL_REQUEST, name=str(number))

    @classmethod
    def branch(cls, name: str) -> Self:
        return cls(kind=ScopeKind.BRANCH, name=name)

    @classmethod
    def report(cls, number: int) -> Self:
        return cls(kind=ScopeKind.REPORT, name=str(number))

    @property
    def key(self) -> str:
        within = f"service:{self.service}" if self.service else self.kind
        return f"{within}:{self.name}"

    @property
    def number(self) -> int | None:
        """The pull request or issue that this scope is."""
        return int(self.name) if self.kind in (ScopeKind.PULL_REQUEST, ScopeKind.REPORT) else None


class ActionsJob(BaseModel, frozen=True):
    """Where in GitHub Actions a result came from."""

    run_id: int
    attempt: int
    job_id: int | None
    """None where the run failed before it had a job."""
    workflow_path: str
    event: str


class ResultKind(StrEnum):
    CHECK = "check"
    """A job of GitHub Actions, or another CI system's check."""
    DEPLOYMENT = "deployment"
    LOGGED_ERROR = "logged_error"
    """An error that recurs in a running service's log."""


def _kind_in_format_1(fields: dict[str, Any]) -> ResultKind:
    """Format 1 stored no kind, but named its checks by it."""
    return {
        "deployment": ResultKind.DEPLOYMENT,
        "reported-deployment": ResultKind.DEPLOYMENT,
        "error": ResultKind.LOGGED_ERROR,
    }.get(fields.get("check", "").partition(":")[0], ResultKind.CHECK)


class CheckResult(BaseModel):
    """How a check or a deployment ended, or the state of an error in a service's log."""

    check: str
    """Names the check on every commit and branch."""
    kind: ResultKind = Field(default_factory=_kind_in_format_1)
    name: str
    commit: str
    passed: bool
    order: tuple[int, int]
    """Greater for a later result of the same check."""
    url: str | None = None
    actions: ActionsJob | None = None
    ref: str | None = None
    """What a deployment was made from."""
    queued_head: str | None = None
    """For a merge queue's result: the head of the pull request that was in the queue."""
    settled: bool = True
    """False while other jobs of its run may yet fail in the same way."""
    awaits_log: bool = False
    """Its job's log was missing, so the same result counts as new once that has come."""
    stage: Stage | None = None
    still_serving: bool | None = None
    """For a failed deployment: how far it got, and whether an earlier one serves."""
    occurrences: int = 0
    """How often a logged error has occurred."""
    has_service_log: bool = False
    """Whether its evidence may hold what strangers have sent to a running service."""

    @property
    def head(self) -> str:
        return self.queued_head or self.commit

    @property
    def attempt(self) -> str:
        """Shared by the legs of a matrix, which count as one occurrence."""
        if self.actions:
            return f"run:{self.actions.run_id}:{self.actions.attempt}"
        return f"{self.check}:{self.order}"

    def slot(self, scope: Scope) -> str:
        """Where a board keeps this result.

        On a pull request, one job can end differently for the push, the pull request and the queue.
        """
        if scope.kind is not ScopeKind.PULL_REQUEST:
            return self.check
        trigger = "queue" if self.queued_head else self.actions.event if self.actions else ""
        return f"{self.check}:{trigger}"


class Closure(StrEnum):
    """Why an incident is closed."""

    RECOVERED = "recovered"
    PULL_CLOSED = "pull_closed"
    REMOVED = "removed"
    """Its job, its workflow or its branch is gone."""
    ALLOWED = "allowed"
    """Its job has `continue-on-error`."""
    REPLACED = "replaced"
    """It stood in for a log that could not be read, and a log has since shown the failure."""
    BY_HAND = "by_hand"
    """A person has closed its issue. The check may well be failing still."""


class Opening(BaseModel, frozen=True):
    """Where and when a failure began, for the first time or after it had ended."""

    commit: str
    at: datetime


class Incident(BaseModel):
    """One failure in one scope."""

    scope: Scope
    identity: str
    """The fingerprint or, where there is none, a digest of the job and step. It stays when the
    failure changes, and has a suffix where another failure had the fingerprint first."""
    evidence: Evidence
    source: CheckResult | None
    """The result that the evidence is from. A bug report has none."""
    gap: str | None = None
    """Why the evidence is thin, such as a log that has expired."""
    sightings: dict[str, CheckResult] = {}
    """By slot: each check that showed this failure and has not passed since."""
    occurrences: int = 0
    streak: int = 0
    """Occurrences since it last opened."""
    openings: int = 1
    opening: Opening | None = None
    first_seen: datetime
    last_seen: datetime
    closed_at: datetime | None = None
    closure: Closure | None = None
    recovered_in: str | None = None
    """The commit that passed."""
    wants_issue: bool = False

    @property
    def id(self) -> str:
        return incident_id(self.scope, self.identity)

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def is_dropped(self) -> bool:
        """Whether it was closed because it no longer counts, and so will never recover."""
        return self.closure in (Closure.REMOVED, Closure.ALLOWED, Closure.REPLACED)

    @property
    def failure(self) -> Failure:
        return self.evidence.failures[0]

    @property
    def is_logged_error(self) -> bool:
        return self.source is not None and self.source.kind is ResultKind.LOGGED_ERROR

    @property
    def in_merge_queue(self) -> bool:
        return bool(self.source and self.source.queued_head)


def incident_id(scope: Scope, identity: str) -> str:
    return digest(scope.key, identity)


def report_identity(scope: Scope) -> str:
    """The identity of a bug report, which is the only incident of its scope."""
    return digest(scope.key)


class CiStatus(StrEnum):
    """The status of all of a commit's checks together."""

    PENDING = "pending"
    GREEN = "green"
    GREEN_BUT_ALLOWED = "green_but_allowed"
    """The only jobs that have failed are allowed to."""
    RED = "red"


class PullState(BaseModel):
    head: str
    base: str
    is_open: bool = True
    untrusted: bool = False
    """From a fork or Dependabot, whose runs get no secrets and a read-only token."""
    standing: CiStatus = CiStatus.PENDING


class MergeQueueEntry(BaseModel, frozen=True):
    pull: int
    head: str
    commit: str
    """What the queue tests: the head, merged onto the entries ahead of it."""


class Board(BaseModel):
    """A scope's latest results, and the incidents that are open in it."""

    scope: Scope
    results: dict[str, CheckResult] = {}
    open: list[str] = []
    dismissed: list[str] = []
    """Those closed by hand, until their checks pass: "Fixes #12" closes an issue before CI runs."""
    ever_failed: bool = False
    pull: PullState | None = None

    def showing(self, incident: Incident) -> list[CheckResult]:
        """The checks whose latest result, on the latest commit, is this failure."""
        return [
            self.results[slot]
            for slot, sighting in incident.sightings.items()
            if slot in self.results
            and self.results[slot].order == sighting.order
            and (self.pull is None or sighting.head == self.pull.head)
        ]


class Flake(BaseModel):
    """A failure that went away with no change to the code."""

    summary: str
    attempts: list[str]
    last_seen: datetime
    last_url: str | None
    said: list[str] = []
    """The digests of its signatures, the latest first."""
