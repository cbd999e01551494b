"""Hands each delivery's event to the feature that handles it.

Triage records a check's result and queues a job for each place that shows it. So a failed job
goes from here to `triage_job`, and a `JobKind.CONVERSATION` job then writes the comment.
"""

from contextlib import suppress
from typing import assert_never

from app.context import AppContext, RepoContext
from app.deployments.approval import review_deployment
from app.deployments.triage import triage_deployment
from app.deployments.updates import ServiceUpdates
from app.domain import events
from app.domain.services import ServiceEvent
from app.operations.commands import handle_command, rerun_if_requested
from app.operations.issue_changes import follow_issue
from app.publish.suites import complete_suite, stop_automatic_suites
from app.runs.automatic import start_automatic_fix, start_error_fix
from app.runs.publication import withdraw_outdated_fixes
from app.settings.loading import SettingsError
from app.triage import pull_requests
from app.triage.dropped_failures import follow_deletion
from app.triage.job_logs import reading_again
from app.triage.other_ci import triage_check, triage_status
from app.triage.pull_requests import follow_push
from app.triage.scopes import ResultScope, may_test_code, scope_of
from app.triage.workflow_runs import run_matters, triage_job, triage_run


async def handle_delivery(app: AppContext, event: events.Event) -> None:
    if isinstance(event, ServiceEvent):
        await ServiceUpdates(app, start_error_fix).handle_report(event)
        return
    if isinstance(event, events.AccessRemoved):
        await _forget(app, event)
        return
    if await app.installed.get(event.repository.id) != event.repository:
        if not await app.github.is_installed(event.repository):
            return  # It has come after an uninstall, or after a move to another account.
        await app.installed.remember(event.repository)
    repo = app.repo(event.repository)
    async with app.installed.working_on(event.repository.id):
        await _withdraw_and_start_fixes(repo, await _dispatch(repo, event.happening))


async def read_late_logs(repo: RepoContext, key: str) -> None:
    """Triages `workflow:ID` or `deployment:ID` again, since a job's log was missing."""
    kind, _, number = key.partition(":")
    async with reading_again(repo, key):
        if kind == "deployment":
            await triage_deployment(repo, int(number))
        else:
            run = await repo.read.workflow_run(int(number))
            await _withdraw_and_start_fixes(repo, await triage_run(repo, run))


async def _dispatch(repo: RepoContext, happening: events.Happening) -> list[ResultScope]:  # noqa: C901
    """Returns the scopes that have new check results."""
    match happening:
        case events.JobFinished():
            return await triage_job(repo, happening)
        case events.WorkflowFinished():
            return await _workflow_finished(repo, happening)
        case events.CheckFinished():
            return await triage_check(repo, happening)
        case events.StatusPosted():
            return await triage_status(repo, happening)
        case events.PullRequestChanged():
            return await _pull_request_changed(repo, happening)
        case events.CommandGiven():
            if happening.suite_id:
                await complete_suite(repo, happening.suite_id)
            await handle_command(repo, happening)
        case events.DeploymentFinished():
            await triage_deployment(repo, happening.deployment_id)
        case events.DeploymentWaiting():
            await review_deployment(repo, happening)
        case events.IssueChanged():
            await follow_issue(repo, happening)
        case events.BranchDeleted():
            await follow_deletion(repo, happening.name)
        case events.SuiteQueued():
            await complete_suite(repo, happening.suite_id)
            if happening.by_a_push:
                await stop_automatic_suites(repo)
        case _:
            assert_never(happening)
    return []


async def _workflow_finished(
    repo: RepoContext, finished: events.WorkflowFinished
) -> list[ResultScope]:
    if not (may_test_code(finished.event) and await run_matters(repo, finished)):
        return []
    run = await repo.read.workflow_run(finished.run_id)
    scopes = await triage_run(repo, run)
    await follow_push(repo, run)
    await rerun_if_requested(repo, run.id)
    return scopes


async def _pull_request_changed(
    repo: RepoContext, changed: events.PullRequestChanged
) -> list[ResultScope]:
    pull = await repo.read.pull(changed.number)
    await pull_requests.follow(repo, pull)
    await withdraw_outdated_fixes(repo, scope_of(pull).scope)
    if changed.opened and pull.is_open:
        await pull_requests.read_all_checks(repo, scope_of(pull), pull.head.sha)
    return await pull_requests.follow_queue(repo, pull)


async def _withdraw_and_start_fixes(repo: RepoContext, scopes: list[ResultScope]) -> None:
    for each in scopes:
        await withdraw_outdated_fixes(repo, each.scope)
        with suppress(SettingsError):  # A wrong settings file is reported in an issue of its own.
            await start_automatic_fix(repo, each)


async def _forget(app: AppContext, removal: events.AccessRemoved) -> None:
    """Deletes the stored data of removed repositories, unless they have been added again."""
    if removal.repositories is None:  # The whole installation is gone, and never comes back.
        await app.installed.forget(removal.installation, None)
        return
    known = await app.installed.get_many(removal.repositories)
    gone = [each.id for each in known if not await app.github.is_installed(each)]
    await app.installed.forget(removal.installation, gone)
