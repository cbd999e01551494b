"""An incident seen against the repository's history: is it this change's fault?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from app.domain.incidents import Board, CheckResult, Flake, Incident
from app.domain.posts import Post
from app.domain.runs import FixPull, Run
from rules.comparison import digests_of, is_reordered, is_repeated, subject, subjects
from rules.evidence import Cause, Finding
from rules.signature import signature_of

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
    """The failed tests and findings that the base branch does not have."""


@dataclass(frozen=True)
class Case:
    """An incident with all that is shown beside it: its checks, runs, issue and history."""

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
    def open_fix(self) -> FixPull | None:
        return next((run.pull for run in self.runs if run.pull and run.pull.state == "open"), None)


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


@dataclass(frozen=True)
class _BaseIncident:
    incident: Incident

    @cached_property
    def subjects(self) -> set[str]:
        return subjects(self.incident.failure)

    @cached_property
    def said(self) -> set[str]:
        return digests_of([signature_of(self.incident.evidence)])


class BaseBranch:
    """A base branch's incidents, each read once for all of a pull request's."""

    def __init__(self, board: Board, incidents: Iterable[Incident]) -> None:
        self.board = board
        self._about: dict[str, list[_BaseIncident]] = {}
        self._all = [*map(_BaseIncident, incidents)]
        for known in self._all:
            for each in known.subjects:
                self._about.setdefault(each, []).append(known)

    def compare(self, incident: Incident) -> OnBase | None:
        """One failure may be several there, which have to hold all of it between them."""
        failure, about = incident.failure, subjects(incident.failure)
        sharing = {
            known.incident.id: known for each in about for known in self._about.get(each, ())
        }
        if not sharing and failure.cause is Cause.UNKNOWN:
            return self._reordered(incident)
        related = [known for known in sharing.values() if self._overlaps(known.incident, incident)]
        if not related:
            return None
        there = set().union(*(known.subjects for known in related)) | {None}
        closest = max(related, key=lambda known: (len(known.subjects & about), known.incident.id))
        return OnBase(
            closest.incident,
            is_same=is_repeated(incident.evidence, set().union(*(each.said for each in related))),
            unseen=[each for each in failure.findings if subject(each, failure.cause) not in there],
        )

    def _reordered(self, incident: Incident) -> OnBase | None:
        for known in self._all:
            if is_reordered(incident.evidence, known.incident.evidence) and self._overlaps(
                known.incident, incident
            ):
                return OnBase(known.incident, is_repeated(incident.evidence, known.said), unseen=[])
        return None

    def _overlaps(self, known: Incident, incident: Incident) -> bool:
        """Whether it was open when the pull request's was last seen, or is now."""
        if known.closed_at is None or known.closed_at > incident.last_seen:
            return True
        return bool(self.board.showing(known))  # A person has closed its issue, and it still fails.


def times_flaked(incident: Incident, flake: Flake | None) -> int:
    """How often this failure has flaked. 0 if a flaky test now fails with another message."""
    if flake is None:
        return 0
    if flake.said:
        is_same = is_repeated(incident.evidence, set(flake.said))
    else:  # Format 1 kept only its summary.
        is_same = flake.summary == incident.failure.summary
    return len(flake.attempts) if is_same else 0
