"""Hands each stored event to the job or the operation that it calls for."""

from contextlib import suppress

from app.domain import events
from app.domain.errors import RefusedError, UnavailableError
from app.domain.services import ServiceEvent
from app.domain.settings.loading import SettingsError
from app.operations.closing import follow_issue
from app.operations.commands import NotAllowedError, perform
from app.operations.fixes import start_automatic_fix
from app.operations.request import Request, Sender
from app.operations.reruns import rerun_if_wished
from app.operations.vouching import judge_gate
from app.project import Project
from app.publish.posts import reply
from app.publish.suites import complete_suite, stop_automatic_suites
from app.report import replies
from app.runs.withdrawing import withdraw_outdated_fixes
from app.triage import pulls
from app.triage.actions import triage_job, triage_run
from app.triage.deployments import triage_deployment
from app.triage.external import triage_check, triage_status
from app.triage.landings import follow_push
from app.triage.late_logs import reading_again
from app.triage.passes import run_matters
from app.triage.places import Place, may_test_code, place_of
from app.triage.removals import follow_deletion
from app.triage.services import REDELIVERABLE_FOR
from app.worker.services import Services
from app.worker.watching import take_report


async def handle(services: Services, event: events.Event) -> None:
    if isinstance(event, ServiceEvent):
        await take_report(services, event)
        return
    if isinstance(event, events.AccessRemoved):
        await _forget(services, event)
        return
    if await services.registry.get(event.repository.id) != event.repository:
        if not await services.github.is_installed(event.repository):
            return  # It has come after an uninstall, or after a move to another account.
        await services.registry.remember(event.repository)
    project = services.project(event.repository)
    async with services.registry.working_on(event.repository.id):
        await _dispatch(project, event.happening)


async def read_late_logs(project: Project, subject: str) -> None:
    """`subject` is `workflow:ID` or `deployment:ID`."""
    kind, _, number = subject.partition(":")
    async with reading_again(project, subject):
        if kind == "deployment":
            await triage_deployment(project, int(number))
        else:
            run = await project.read.workflow_run(int(number))
            await _follow_results(project, await triage_run(project, run))


async def _forget(services: Services, removal: events.AccessRemoved) -> None:
    """An installation never comes back, but a repository may have been put back on it since."""
    if removal.repositories is None:
        await services.registry.forget(removal.installation, None)
        return
    gone = []
    for repository in removal.repositories:
        known = await services.registry.get(repository)
        if known is None or not await services.github.is_installed(known):
            gone.append(repository)
    await services.registry.forget(removal.installation, gone)


async def _dispatch(project: Project, happening: events.Happening) -> None:
    match happening:
        case events.DeploymentFinished(deployment_id=deployment):
            await triage_deployment(project, deployment)
        case events.DeploymentWaiting():
            await judge_gate(project, happening)
        case events.IssueChanged():
            await follow_issue(project, happening)
        case events.BranchDeleted(name=branch):
            await follow_deletion(project, branch)
        case events.CommandGiven():
            if happening.suite_id:
                await complete_suite(project, happening.suite_id)
            await _obey(project, happening)
        case events.SuiteQueued():
            await complete_suite(project, happening.suite_id)
            if happening.by_a_push:
                await stop_automatic_suites(project)
        case _:
            await _follow_results(project, await _triage(project, happening))


async def _follow_results(project: Project, places: list[Place]) -> None:
    for place in places:
        await withdraw_outdated_fixes(project, place.scope)
        with suppress(SettingsError):  # The wrong file has an issue of its own.
            await start_automatic_fix(project, place)


async def _triage(project: Project, happening: events.CheckNews) -> list[Place]:
    """Gives the places that have new results."""
    match happening:
        case events.JobFinished():
            return await triage_job(project, happening)
        case events.WorkflowFinished():
            return await _follow_run(project, happening)
        case events.CheckFinished():
            return await triage_check(project, happening)
        case events.StatusPosted():
            return await triage_status(project, happening)
        case events.PullRequestChanged():
            return await _follow_pull(project, happening)


async def _follow_run(project: Project, finished: events.WorkflowFinished) -> list[Place]:
    if not (may_test_code(finished.event) and await run_matters(project, finished)):
        return []
    run = await project.read.workflow_run(finished.run_id)
    places = await triage_run(project, run)
    await follow_push(project, run)
    await rerun_if_wished(project, run.id)
    return places


async def _follow_pull(project: Project, changed: events.PullRequestChanged) -> list[Place]:
    pull = await project.read.pull(changed.number)
    await pulls.follow(project, pull)
    await withdraw_outdated_fixes(project, place_of(pull).scope)
    if changed.opened and pull.is_open:
        await pulls.read_all_checks(project, place_of(pull), pull.head.sha)
    return await pulls.follow_queue(project, pull)


async def _obey(project: Project, given: events.CommandGiven) -> None:
    key = f"{given.via}:{given.trigger}"
    if await project.store.noted(f"obeyed:{key}"):
        return
    request = Request(given.command, given.number, Sender(given.sender), key, given.moment)
    try:
        answer = await perform(project, request, on_accepted=lambda: _react(project, given))
    except NotAllowedError:
        await reply(project, given.number, f"refusal:{given.sender}", replies.NO_WRITE_ACCESS)
        return
    if answer.text:
        await reply(project, given.number, key, answer.text)
    await project.store.note(f"obeyed:{key}", "yes", REDELIVERABLE_FOR)


async def _react(project: Project, given: events.CommandGiven) -> None:
    """The REST API has no reaction to a review or a button."""
    with suppress(RefusedError, UnavailableError):  # The command matters more than the nod.
        if given.via == "comment":
            await project.github.report.react("issues", given.trigger, "eyes")
        elif given.via == "review_comment":
            await project.github.report.react("pulls", given.trigger, "eyes")
