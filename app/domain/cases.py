"""An incident seen against the repository's history: is it this change's fault?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from app.domain.incidents import CheckResult, Incident
from app.domain.posts import Post
from app.domain.runs import Run
from rules.evidence import Cause, Failure

PERSISTENT_FROM = 3
"""From this many occurrences on, a failure is no longer called flaky or transient."""


class Verdict(StrEnum):
    """In the order of what most needs the author's attention."""

    NEW = "new"
    UNSEEN = "unseen"
    """Not known on the base branch, where the check is not known to pass either."""
    PERSISTENT = "persistent"
    INHERITED = "inherited"
    FLAKY = "flaky"
    INFRASTRUCTURE = "infrastructure"


@dataclass(frozen=True)
class Case:
    incident: Incident
    showing: list[CheckResult]
    runs: list[Run]
    issue: Post | None
    base: Incident | None = None
    """The base branch's incident for the same failure."""
    base_passes: bool = False
    flakes: int = 0
    recent: int = 0
    """How many runs in the whole repository have shown it within a day."""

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


def is_covered_by(failure: Failure, known: Failure) -> bool:
    """Whether `failure` holds no complaint that `known` does not."""
    complaints = {finding.fingerprint for finding in failure.findings} - {None}
    if complaints:
        return complaints <= {finding.fingerprint for finding in known.findings}
    return failure.fingerprint is not None and failure.fingerprint == known.fingerprint
