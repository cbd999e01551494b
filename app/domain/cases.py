"""An incident seen against the repository's history: is it this change's fault?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from app.domain.incidents import CheckResult, Incident
from app.domain.posts import Post
from app.domain.runs import Run
from rules.evidence import Cause, Finding

PERSISTENT_FROM = 3
"""From this many occurrences on, a failure is no longer called flaky or transient."""


class Verdict(StrEnum):
    """In the order of what most needs the author's attention."""

    NEW = "new"
    UNSEEN = "unseen"
    """Not known on the base branch, where the check is not known to pass either."""
    SIMILAR = "similar"
    """The base branch has a failure like it, and it is not known whether they are the same."""
    PERSISTENT = "persistent"
    INHERITED = "inherited"
    FLAKY = "flaky"
    INFRASTRUCTURE = "infrastructure"


@dataclass(frozen=True)
class OnBase:
    """How a pull request's failure compares with those of its base branch."""

    closest: Incident
    is_same: bool
    unseen: list[Finding]
    """The tests and complaints that the base branch does not have."""


@dataclass(frozen=True)
class Case:
    incident: Incident
    showing: list[CheckResult]
    runs: list[Run]
    issue: Post | None
    on_base: OnBase | None = None
    base_passes: bool = False
    flakes: int = 0
    recent: int = 0
    """How many runs in the whole repository have shown it within a day."""

    @property
    def base(self) -> Incident | None:
        """The base branch's incident for the same failure."""
        return self.on_base.closest if self.on_base and self.on_base.is_same else None

    @property
    def verdict(self) -> Verdict:
        persists = self.incident.streak >= PERSISTENT_FROM
        if self.incident.failure.cause is Cause.INFRASTRUCTURE:
            returns = persists or self.recent >= PERSISTENT_FROM
            return Verdict.PERSISTENT if returns else Verdict.INFRASTRUCTURE
        if self.flakes and not persists:
            return Verdict.FLAKY
        if self.base:
            return Verdict.INHERITED
        if self.flakes:
            return Verdict.PERSISTENT
        if self.on_base and not (self.on_base.unseen or self.base_passes):
            return Verdict.SIMILAR
        return Verdict.NEW if self.base_passes else Verdict.UNSEEN

    @property
    def open_fix(self) -> Run | None:
        return next((run for run in self.runs if run.pull and run.pull.state == "open"), None)


def runs_of(cases: Iterable[Case]) -> list[Run]:
    """Each once, newest first."""
    runs = {run.id: run for case in cases for run in case.runs}
    return sorted(runs.values(), key=lambda run: run.created_at, reverse=True)


def by_urgency(cases: list[Case]) -> list[Case]:
    """Explained failures come before the bare "exit 1" of a job that only waits for others."""
    return sorted(
        cases,
        key=lambda case: (
            not case.showing,
            case.incident.failure.fingerprint is None,
            list(Verdict).index(case.verdict),
            not case.incident.failure.in_code,
            case.incident.first_seen,
        ),
    )
