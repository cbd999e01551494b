"""Hands each stored event to the job or the operation that it calls for."""

from contextlib import suppress

from app.deployments.approval import judge_gate
from app.deployments.triage import triage_deployment
from app.domain import events
from app.domain.services import ServiceEvent
from app.errors import RefusedError, UnavailableError
from app.operations.commands import NoWriteAccessError, perform, rerun_if_requested
from app.operations.issue_changes import follow_issue
from app.operations.request import Request, Sender
from app.publish.posts import reply
from app.publish.suites import complete_suite, stop_automatic_suites
from app.repo_context import RepoContext
from app.report import replies
from app.runs.automatic import start_automatic_fix
from app.runs.withdrawing import withdraw_outdated_fixes
from app.settings.loading import SettingsError
from app.triage import pull_requests
from app.triage.fix_merges import follow_push
from app.triage.late_logs import reading_again
from app.triage.other_ci import triage_check, triage_status
from app.triage.passes import run_matters
from app.triage.removals import follow_deletion
from app.triage.scopes import ResultScope, may_test_code, scope_of
from app.triage.workflow_runs import triage_job, triage_run
from app.worker.context import WorkerContext
from app.worker.monitoring import take_report


async def handle(services: WorkerContext, event: events.Event) -> None:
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
    repo = services.repo(event.repository)
    async with services.registry.working_on(event.repository.id):
        await _dispatch(repo, event.happening)


async def read_late_logs(repo: RepoContext, subject: str) -> None:
    """`subject` is `workflow:ID` or `deployment:ID`."""
    kind, _, number = subject.partition(":")
    async with reading_again(repo, subject):
        if kind == "deployment":
            await triage_deployment(repo, int(number))
        else:
            run = await repo.read.workflow_run(int(number))
            await _follow_results(repo, await triage_run(repo, run))


async def _forget(services: WorkerContext, removal: events.AccessRemoved) -> None:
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


async def _dispatch(repo: RepoContext, happening: events.Happening) -> None:
    match happening:
        case events.DeploymentFinished(deployment_id=deployment):
            await triage_deployment(repo, deployment)
        case events.DeploymentWaiting():
            await judge_gate(repo, happening)
        case events.IssueChanged():
            await follow_issue(repo, happening)
        case events.BranchDeleted(name=branch):
            await follow_deletion(repo, branch)
        case events.CommandGiven():
            if happening.suite_id:
                await complete_suite(repo, happening.suite_id)
            await _handle_command(repo, happening)
        case events.SuiteQueued():
            await complete_suite(repo, happening.suite_id)
            if happening.by_a_push:
                await stop_automatic_suites(repo)
        case _:
            await _follow_results(repo, await _triage(repo, happening))


async def _follow_results(repo: RepoContext, places: list[ResultScope]) -> None:
    for place in places:
        await withdraw_outdated_fixes(repo, place.scope)
        with suppress(SettingsError):  # The wrong file has an issue of its own.
            await start_automatic_fix(repo, place)


async def _triage(repo: RepoContext, happening: events.CheckNews) -> list[ResultScope]:
    """Gives the places that have new results."""
    match happening:
        case events.JobFinished():
            return await triage_job(repo, happening)
        case events.WorkflowFinished():
            return await _follow_run(repo, happening)
        case events.CheckFinished():
            return await triage_check(repo, happening)
        case events.StatusPosted():
            return await triage_status(repo, happening)
        case events.PullRequestChanged():
            return await _follow_pull(repo, happening)


async def _follow_run(repo: RepoContext, finished: events.WorkflowFinished) -> list[ResultScope]:
    if not (may_test_code(finished.event) and await run_matters(repo, finished)):
        return []
    run = await repo.read.workflow_run(finished.run_id)
    places = await triage_run(repo, run)
    await follow_push(repo, run)
    await rerun_if_requested(repo, run.id)
    return places


async def _follow_pull(repo: RepoContext, changed: events.PullRequestChanged) -> list[ResultScope]:
    pull = await repo.read.pull(changed.number)
    await pull_requests.follow(repo, pull)
    await withdraw_outdated_fixes(repo, scope_of(pull).scope)
    if changed.opened and pull.is_open:
        await pull_requests.read_all_checks(repo, scope_of(pull), pull.head.sha)
    return await pull_requests.follow_queue(repo, pull)


async def _handle_command(repo: RepoContext, given: events.CommandGiven) -> None:
    key = f"{given.via}:{given.trigger}"
    if await repo.store.command_handled(key).is_set():
        return
    request = Request(given.command, given.number, Sender(given.sender), key, given.moment)
    try:
        answer = await perform(repo, request, on_accepted=lambda: _react(repo, given))
    except NoWriteAccessError:
        await reply(repo, given.number, f"refusal:{given.sender}", replies.NO_WRITE_ACCESS)
        return
    if answer.text:
        await reply(repo, given.number, key, answer.text)
    await repo.store.command_handled(key).set()


async def _react(repo: RepoContext, given: events.CommandGiven) -> None:
    """The REST API has no reaction to a review or a button."""
    with suppress(RefusedError, UnavailableError):  # The command matters more than the nod.
        if given.via == "comment":
            await repo.github.report.react("issues", given.trigger, "eyes")
        elif given.via == "review_comment":
            await repo.github.report.react("pulls", given.trigger, "eyes")
