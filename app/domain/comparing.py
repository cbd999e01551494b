"""Finds a pull request's failure among its base branch's, and among the known flakes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from app.domain.cases import OnBase
from app.domain.incidents import Board, Flake, Incident
from rules.comparison import is_reordered, is_repeated, said_in, subject, subjects
from rules.evidence import Cause
from rules.signature import signature_of


@dataclass(frozen=True)
class _Known:
    incident: Incident

    @cached_property
    def subjects(self) -> set[str]:
        return subjects(self.incident.failure)

    @cached_property
    def said(self) -> set[str]:
        return said_in([signature_of(self.incident.evidence)])


class Base:
    """A base branch's incidents, each read once for all of a pull request's."""

    def __init__(self, board: Board, incidents: Iterable[Incident]) -> None:
        self.board = board
        self._about: dict[str, list[_Known]] = {}
        self._all = [*map(_Known, incidents)]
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
        return bool(self.board.showing(known))  # A person has closed its issue, and it fails on.


def times_flaked(incident: Incident, flake: Flake | None) -> int:
    """A flaky test can also be broken, and then it fails in other words."""
    if flake is None:
        return 0
    if flake.said:
        is_same = is_repeated(incident.evidence, set(flake.said))
    else:  # Format 1 kept only its summary.
        is_same = flake.summary == incident.failure.summary
    return len(flake.attempts) if is_same else 0
