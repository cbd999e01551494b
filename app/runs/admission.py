"""Decides whether a run may start, and which incidents it takes."""

from app.context import RepoContext
from app.domain.cases import Case, Verdict
from app.domain.incidents import Incident
from app.domain.runs import Run
from app.errors import RefusedError
from app.github.registration import Registration
from app.queue.jobs import JobKind
from app.refresh import refresh_run
from app.settings.operator import Settings
from app.settings.tools import covers


def allowed_accounts(settings: Settings, app: Registration) -> list[str]:
    return settings.accounts or ([app.owner.login] if app.owner and app.owner.login else [])


async def check_account(repo: RepoContext) -> None:
    """Refuses an account that the operator has not allowed, before any code or model call."""
    account = repo.repository.full_name.partition("/")[0]
    app = await repo.github.app.read.registration()
    if not covers(allowed_accounts(repo.settings, app), account):
        raise RefusedError(
            f"This Autofix makes no fixes for {account}. Its operator can add it under `accounts`."
        )


async def admit(repo: RepoContext, run: Run) -> Run | None:
    """Starts the run, once, and returns None. Or returns the run that is already at this work."""
    runs, claims = repo.store.runs, {*run.incidents, *run.conversations}
    async with repo.store.lease(f"admit:{run.scope.key}"):
        if await runs.get(run.id) is None:
            for other in await runs.of_scope(run.scope):
                if not other.finished and claims & {*other.incidents, *other.conversations}:
                    return other
            await runs.add(run)
    await refresh_run(repo, run)
    await repo.jobs.wake(JobKind.RUN, run.id)
    return None


def choose_incidents(cases: list[Case]) -> list[Incident]:
    """The failures of one job: the most urgent that has no fix yet. Asking again takes the next."""
    waiting = [case for case in cases if not _has_fix(case)] or cases
    if not waiting:
        return []
    lead = waiting[0]
    if lead.verdict is Verdict.INHERITED and lead.base:
        return [lead.base]
    return [
        case.incident
        for case in waiting
        if case is lead
        or (case.verdict is lead.verdict and _same_job(case.incident, lead.incident))
    ]


def _same_job(one: Incident, other: Incident) -> bool:
    return one.scope == other.scope and one.source == other.source


def _has_fix(case: Case) -> bool:
    shown = [
        run for run in case.runs if run.shown_patch and run.created_at > case.incident.last_seen
    ]
    return bool(case.open_fix or shown)


async def conversations_of(repo: RepoContext, incidents: list[Incident]) -> list[int]:
    """The pull request or the issues where these incidents are reported."""
    numbers = []
    for incident in incidents:
        if incident.scope.number:
            numbers.append(incident.scope.number)
        elif issue := await repo.store.issue_of(incident):
            numbers.append(int(issue.ref))
    return unique(numbers)


def unique(numbers: list[int]) -> list[int]:
    return list(dict.fromkeys(numbers))
