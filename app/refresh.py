"""Queues the jobs that publish again whatever shows a changed incident or run."""

from collections.abc import Sequence

from app.context import RepoContext
from app.domain.groups import SHIPPED, has_issue
from app.domain.ids import digest
from app.domain.incidents import Incident, ScopeKind
from app.domain.runs import Run
from app.queue.jobs import JobKind
from app.store.incidents import refreshing


async def refresh_incidents(repo: RepoContext, incidents: Sequence[Incident]) -> None:
    """Refreshes their comments, issues and Slack threads, after grouping those that are new."""
    regrouped = await _assign_groups(repo, incidents)
    incidents = [*incidents, *regrouped]
    async with refreshing(repo.store.redis, repo.repository.id, [each.id for each in incidents]):
        await _refresh_threads(repo, incidents, regrouped)
        await _refresh_issues(repo, incidents, regrouped)
        for number in {i.scope.name for i in incidents if i.scope.kind is ScopeKind.PULL_REQUEST}:
            await repo.jobs.wake(JobKind.CONVERSATION, number)
        await _refresh_inheriting_pulls(repo, incidents)


async def refresh_run(repo: RepoContext, run: Run) -> None:
    for number in run.conversations:
        await repo.jobs.wake(JobKind.CONVERSATION, number)
    incidents = await repo.store.incidents.get_many(run.incidents)
    await _refresh_threads(repo, incidents)
    if run.pull:
        for group in filter(has_issue, set((await repo.store.groups.of(incidents)).values())):
            await repo.jobs.wake(JobKind.ISSUE, group)  # It says which failures have a fix.
        await _refresh_inheriting_pulls(repo, incidents)


async def _assign_groups(repo: RepoContext, incidents: Sequence[Incident]) -> list[Incident]:
    """Returns those that have just joined a group after being published alone."""
    areas: dict[str, list[Incident]] = {}
    for incident in sorted(incidents, key=lambda each: each.first_seen):
        area = SHIPPED if repo.is_shipped(incident.scope) else digest(incident.scope.key)
        areas.setdefault(area, []).append(incident)
    return [
        incident
        for area, within in areas.items()
        for incident in await repo.store.groups.assign(area, within)
    ]


async def _refresh_threads(
    repo: RepoContext, incidents: Sequence[Incident], regrouped: Sequence[Incident] = ()
) -> None:
    if repo.slack is None:
        return
    groups = await repo.store.groups.of(incidents)
    subjects = [groups.get(incident.id, incident.id) for incident in incidents]
    own = await repo.store.with_threads(list(groups))
    for subject in dict.fromkeys([*subjects, *own, *(each.id for each in regrouped)]):
        await repo.jobs.wake(JobKind.THREAD, subject)


async def _refresh_issues(
    repo: RepoContext, incidents: Sequence[Incident], regrouped: Sequence[Incident]
) -> None:
    tracked = [each for each in incidents if each.wants_issue or repo.is_shipped(each.scope)]
    subjects = [await repo.store.issue_subject(incident) for incident in tracked]
    own = await repo.store.with_issues([each.identity for each in tracked])
    # The issue of one that was alone may be on its way, and not stored yet.
    own += [each.identity for each in regrouped if repo.is_shipped(each.scope)]
    for subject in dict.fromkeys([*subjects, *own]):
        await repo.jobs.wake(JobKind.ISSUE, subject)


async def _refresh_inheriting_pulls(repo: RepoContext, incidents: Sequence[Incident]) -> None:
    """A pull request's comment says what became of a failure that its base branch has too."""
    for incident in incidents:
        if incident.scope.kind is ScopeKind.BRANCH:
            for other in await repo.store.incidents.sharing(incident.identity):
                if other.is_open and other.scope.kind is ScopeKind.PULL_REQUEST:
                    await repo.jobs.wake(JobKind.CONVERSATION, other.scope.name)
