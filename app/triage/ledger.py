"""How a check's result opens, updates and closes a scope's incidents. No I/O."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from app.domain.incidents import Board, CheckResult, Closure, Incident, Opening, ScopeKind
from rules.comparison import is_fixed, is_reordered, merge_signatures, subjects
from rules.evidence import Cause, Evidence, Passes
from rules.secrets import MARK


@dataclass(frozen=True)
class Observation:
    """One failure, as a check showed it."""

    identity: str
    evidence: Evidence
    gap: str | None = None
    awaits_log: bool = False
    """It stands in for what a log will show that may yet come."""
    passes: Passes | None = None
    """What its log shows to have passed. None where the log may not speak for the whole check."""


@dataclass
class Ledger:
    """The changes being made to one scope's board and incidents."""

    board: Board
    incidents: dict[str, Incident]
    """By identity: the open and dismissed ones, and any closed one that is about to change."""
    now: datetime
    changed: set[str] = field(default_factory=set)
    flaked: dict[str, tuple[Evidence, CheckResult]] = field(default_factory=dict)

    def enter(self, result: CheckResult, observations: list[Observation]) -> None:
        slot = result.slot(self.board.scope)
        self.board.results[slot] = result
        seen = {observation.identity for observation in observations}
        unseen = [each for each in self._sighted_in(slot) if each.identity not in seen]
        for observation in observations:
            if earlier := self._continued_by(observation, unseen):
                unseen.remove(earlier)
            identity = (earlier or observation).identity
            self._add_sighting(replace(observation, identity=identity), slot, result)
        failing = set().union(*(subjects(each.evidence.failures[0]) for each in observations))
        for incident in unseen:
            if result.passed or _is_fixed(incident, observations, failing):
                self._clear(incident, slot, result)
            elif incident.gap and _replaces(observations, result, incident, slot):
                self._withdraw(incident, slot, Closure.REPLACED)
        for observation in observations:
            for failure, signature in observation.passes.on_retry if observation.passes else ():
                evidence = Evidence(result.commit, failures=(failure,), signature=signature)
                self.flaked[str(failure.fingerprint)] = evidence, result

    def settle(self, result: CheckResult) -> None:
        """Marks a known result as final, once its run has ended."""
        slot = result.slot(self.board.scope)
        known = self.board.results.get(slot)
        if known and known.order == result.order and result.settled and not known.settled:
            known.settled = True
            self.changed.update(incident.identity for incident in self._sighted_in(slot))

    def describe(self, report: Observation) -> Incident:
        """Enters a bug report as it now reads."""
        incident = self._opened(report, source=None)
        incident.evidence, incident.last_seen, incident.occurrences = report.evidence, self.now, 1
        return incident

    def drop(self, failed: CheckResult, closure: Closure) -> None:
        """Stops waiting for a check to pass. Its result stays, so that it is not entered again."""
        slot = failed.slot(self.board.scope)
        for incident in self._sighted_in(slot):
            if incident.sightings[slot].order == failed.order:
                self._withdraw(incident, slot, closure)

    def want_issue(self, incident: Incident, *, wanted: bool) -> None:
        if incident.wants_issue != wanted:
            incident.wants_issue = wanted
            self.changed.add(incident.identity)

    def close(self, incident: Incident, closure: Closure, recovered_in: str | None = None) -> None:
        if incident.is_open:
            self.board.open.remove(incident.id)
        incident.closed_at, incident.closure = self.now, closure
        incident.recovered_in = recovered_in
        self.changed.add(incident.identity)

    def close_all(self, closure: Closure) -> None:
        self.board.results.clear()  # They count as new again if the pull request is reopened.
        for incident in self.incidents.values():
            if incident.is_open or incident.sightings:
                incident.sightings.clear()
                self.close(incident, closure)

    def reopen(self, incident: Incident) -> None:
        showing = self.board.showing(incident)
        incident.sightings = {result.slot(self.board.scope): result for result in showing}
        incident.closed_at = incident.closure = incident.recovered_in = None
        incident.openings += 1
        self.board.open.append(incident.id)
        self.changed.add(incident.identity)

    def _sighted_in(self, slot: str) -> list[Incident]:
        return [each for each in self.incidents.values() if slot in each.sightings]

    def _continued_by(self, observation: Observation, earlier: list[Incident]) -> Incident | None:
        """The earlier incident that this continues, though its fingerprint has changed."""
        known, failure = self.incidents.get(observation.identity), observation.evidence.failures[0]
        if known and known.is_open:
            return None
        about = subjects(failure)
        shared = {
            each.identity: len(about & subjects(each.failure))
            for each in earlier
            if each.is_open or failure.cause is Cause.TEST
        }
        related = [
            each
            for each in earlier
            if shared.get(each.identity)
            or (each.is_open and is_reordered(each.evidence, observation.evidence))
            or _has_older_fingerprint(each, observation)
        ]
        return max(
            related,
            key=lambda each: (shared.get(each.identity, 0), each.last_seen, each.identity),
            default=None,
        )

    def _withdraw(self, incident: Incident, slot: str, closure: Closure) -> None:
        del incident.sightings[slot]
        self.changed.add(incident.identity)
        if not incident.sightings:
            self.close(incident, closure)

    def _opened(self, observation: Observation, source: CheckResult | None) -> Incident:
        incident = self.incidents.get(observation.identity)
        if incident is None:
            incident = self.incidents[observation.identity] = Incident(
                scope=self.board.scope,
                identity=observation.identity,
                evidence=observation.evidence,
                source=source,
                first_seen=self.now,
                last_seen=self.now,
            )
            self.board.open.append(incident.id)
        elif not incident.is_open:
            incident.sightings, incident.streak = {}, 0
            self.reopen(incident)
        self.changed.add(incident.identity)
        return incident

    def _add_sighting(self, observation: Observation, slot: str, result: CheckResult) -> None:
        earlier = self.incidents.get(observation.identity)
        is_ongoing = earlier is not None and (earlier.is_open or bool(earlier.sightings))
        incident = self._opened(observation, result)
        if not is_ongoing:
            incident.opening = Opening(commit=result.head, at=self.now)
        shown = None if incident.gap else incident.evidence.signature
        also_failed_elsewhere = any(
            known.commit == result.commit and (where != slot or known.attempt == result.attempt)
            for where, known in incident.sightings.items()
        )
        if all(known.attempt != result.attempt for known in incident.sightings.values()):
            incident.evidence, incident.gap = observation.evidence, observation.gap
            incident.source, incident.last_seen = result, self.now
            incident.occurrences = (
                result.occurrences if incident.is_logged_error else incident.occurrences + 1
            )
            incident.streak += 1
        elif incident.gap and not observation.gap:  # Its log has come since.
            incident.evidence, incident.gap = observation.evidence, observation.gap
            incident.source = result
        # One job's evidence is shown, and a verdict has to hold for all that failed on the commit.
        if also_failed_elsewhere and shown and observation.evidence.signature:
            both = merge_signatures(shown, observation.evidence.signature)
            incident.evidence = replace(incident.evidence, signature=both)
        incident.sightings[slot] = result
        self.board.ever_failed = True

    def _clear(self, incident: Incident, slot: str, passed: CheckResult) -> None:
        failed = incident.sightings.pop(slot)
        if self._is_flake(incident, failed, passed):
            self.flaked[incident.identity] = incident.evidence, failed
        if not incident.sightings:
            self.close(incident, Closure.RECOVERED, passed.commit)
        self.changed.add(incident.identity)

    def _is_flake(self, incident: Incident, failed: CheckResult, passed: CheckResult) -> bool:
        """Whether the same code failed and then passed.

        On a pull request only a rerun counts, since a new run may merge with a newer base.
        """
        failure, kind = incident.failure, self.board.scope.kind
        runs = {result.actions and result.actions.run_id for result in (failed, passed)}
        return (
            failed.commit == passed.commit
            and (kind is ScopeKind.BRANCH or (kind is ScopeKind.PULL_REQUEST and len(runs) == 1))
            and failure.fingerprint is not None
            and failure.cause in (Cause.TEST, Cause.UNKNOWN)
        )


def _is_fixed(incident: Incident, observations: list[Observation], failing: set[str]) -> bool:
    """Whether its check, which fails for another reason now, has got past it."""
    return (
        bool(observations)
        and failing.isdisjoint(subjects(incident.failure))
        and all(
            each.passes and is_fixed(incident.evidence, each.evidence, each.passes)
            for each in observations
        )
    )


def _replaces(
    observations: list[Observation], result: CheckResult, unread: Incident, slot: str
) -> bool:
    """Whether the missing log has come, or a later one explains what was only known to fail."""
    is_read_again = unread.sightings[slot].order == result.order
    is_read = bool(observations) and not any(each.gap for each in observations)
    return is_read and (is_read_again or unread.failure.fingerprint is None)


def _has_older_fingerprint(incident: Incident, observation: Observation) -> bool:
    """Whether a release that kept no signatures stored this failure, before more was redacted."""
    old, new = incident.failure, observation.evidence.failures[0]
    return (
        incident.is_open
        and incident.evidence.signature is None
        and MARK in new.summary
        and old.cause is new.cause
        and old.summary.startswith(new.summary.partition(MARK)[0])
    )
