"""Automatic fixes of recurring errors, and the release of a service's patch to the public."""

from datetime import UTC, datetime, timedelta

from app.domain.cases import Case
from app.domain.errors import RefusedError
from app.domain.events import Command, Verb
from app.domain.identity import digest
from app.domain.runs import Run
from app.domain.settings.tools import covers
from app.operations.commands import NotAllowedError, perform
from app.operations.fixes import admit, homes
from app.operations.request import Answer, Request, Sender
from app.project import Project
from app.publish.issues import publish_issue_of
from app.store.tables import setting
from app.triage.services import ServiceBoard

AUTOMATIC_EVERY = timedelta(minutes=5)


async def start_error_fix(board: ServiceBoard) -> None:
    """Fixes the most frequent error that nothing has tried yet. Never a failed deployment."""
    project, store = board.project, board.project.store
    cases = await store.open_cases(await store.incidents.board(board.scope))
    ripe = sorted(filter(_is_ripe, cases), key=lambda case: -case.incident.occurrences)
    if not ripe:
        return
    config = await project.config()
    if not (board.service.automatic or "errors" in config.automatic):
        return
    lead, now = ripe[0].incident, datetime.now(UTC)
    limit = project.settings.limits_of(board.name).lowered_by(config.limits).fixes_per_day
    async with store.lease(f"automatic:{board.name}"):
        ages = [now - run.created_at for run in await store.runs.of_scope(board.scope)]
        today = [age for age in ages if age < timedelta(days=1)]
        if len(today) >= limit or any(age < AUTOMATIC_EVERY for age in ages):
            return
        await publish_issue_of(project, lead)  # The run reports there.
        run = Run(
            id=_automatic_id(ripe[0]),
            scope=board.scope,
            incidents=[lead.id],
            conversations=await homes(project, [lead]),
            requester=None,
            allowance=f"{lead.id}:{lead.openings}",
            created_at=now,
        )
        await admit(project, run)


def _is_ripe(case: Case) -> bool:
    """Once for each time that it opens, however often it is logged meanwhile."""
    incident = case.incident
    is_in_hand = any(
        not run.finished or run.shown_patch or run.id == _automatic_id(case) for run in case.runs
    )
    awaits_deployment = incident.openings <= sum(
        bool(run.pull and run.pull.state == "merged") for run in case.runs
    )
    return (
        bool(incident.source and incident.source.occurrences)
        and incident.failure.in_code
        and not (is_in_hand or case.open_fix or awaits_deployment)
    )


def _automatic_id(case: Case) -> str:
    return digest("automatic", case.incident.id, case.incident.openings)


async def release_patch(project: Project, run_id: str, patch: str, operator: Sender) -> Answer:
    """Publishes a patch that was held back from a public repository.

    `patch` is the hash of the one that the operator has read. The door makes sure that the sender
    is an operator: write access on GitHub is not enough. Raises NotAllowedError and RefusedError.
    """
    if not covers(list(operator.granted or ()), project.repository.full_name):
        raise NotAllowedError(operator.name)
    run = await project.store.runs.get(run_id)
    if run is None or not run.scope.service or run.shown_patch != patch:
        raise RefusedError(f"Run {run_id} has no patch {patch} that waits for a release.")
    await project.store.runs.update(run.id, setting(released=patch))
    command = Command(verb=Verb.APPLY, argument=patch)
    return await perform(project, Request(command, run.incidents[0], operator, f"release:{run.id}"))
