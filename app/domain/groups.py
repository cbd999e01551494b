"""Failures that begin together form a group, which has one issue and one Slack thread. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice

from app.domain.ids import digest
from app.domain.incidents import Incident, ScopeKind

FEW = 3
"""Up to this many failures that begin together are reported one by one."""
SAME_PUSH = timedelta(days=1)
SAME_OUTAGE = timedelta(minutes=10)

GROUP = "group:"
SHIPPED = "shipped"
"""The area of the default branch and all environments. Any other scope is an area of its own."""


def is_group(subject: str) -> bool:
    return subject.startswith(GROUP)


def has_issue(group: str) -> bool:
    return group.startswith(f"{GROUP}{SHIPPED}:")


@dataclass
class Group:
    id: str
    members: list[Incident] = field(default_factory=list)
    """In the order of joining. One that has recovered and failed again has to join anew."""
    past_members: set[str] = field(default_factory=set)

    def takes(self, incident: Incident) -> bool:
        together = (each for each in reversed(self.members) if _began_together(incident, each))
        if len(list(islice(together, FEW))) == FEW:
            return True
        return incident.id in self.past_members and any(each.is_open for each in self.members)

    def is_open_beside(self, incident: Incident) -> bool:
        return any(each.is_open and each.scope == incident.scope for each in self.members)


def assign_groups(
    area: str, newcomers: Iterable[Incident], alone: Iterable[Incident], groups: list[Group]
) -> list[tuple[str, Incident]]:
    """Who joins which group. `alone` began lately and are in none; `groups` come newest first."""
    newcomers = list(newcomers)
    waiting = {incident.id: incident for incident in (*alone, *newcomers)}
    joined: list[tuple[str, Incident]] = []
    for incident in newcomers:
        if incident.id not in waiting:
            continue
        joining, group = [incident], next((each for each in groups if each.takes(incident)), None)
        if group is None:
            joining = [other for other in waiting.values() if _began_together(incident, other)]
            if _count(joining) <= FEW:
                continue
            group = next((each for each in groups if each.is_open_beside(incident)), None)
        if group is None:
            group = Group(f"{GROUP}{area}:{digest(incident.id, incident.opening)}")
            groups = [group, *groups]
        group.members += joining
        joined += [(group.id, waiting.pop(member.id)) for member in joining]
    return joined


def _began_together(one: Incident, other: Incident) -> bool:
    if one.opening is None or other.opening is None:
        return False
    apart = abs(one.opening.at - other.opening.at)
    if one.scope.kind is other.scope.kind is ScopeKind.ENVIRONMENT and apart <= SAME_OUTAGE:
        return True
    # A running service's error has little to do with the commit that it happens to run.
    is_of_a_push = not (one.is_logged_error or other.is_logged_error)
    return is_of_a_push and one.opening.commit == other.opening.commit and apart <= SAME_PUSH


def _count(incidents: list[Incident]) -> int:
    """The failures, or the scopes if those are more. One service's errors count as one."""
    failures = {each.scope if each.is_logged_error else each.identity for each in incidents}
    return max(len(failures), len({each.scope for each in incidents}))
