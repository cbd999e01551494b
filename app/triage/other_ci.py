"""Triage of checks and commit statuses from other CI systems."""

from collections.abc import Sequence

from app.context import RepoContext
from app.domain.events import CheckFinished, StatusPosted
from app.domain.incidents import CheckResult
from app.github.models import ENDED, PASSED, CheckRun, CommitStatus
from app.triage.job_logs import annotated_errors, observe_message
from app.triage.ledger import Observation
from app.triage.results import record_results
from app.triage.scopes import ResultScope, scopes_of_commit


async def triage_check(repo: RepoContext, event: CheckFinished) -> list[ResultScope]:
    check = await repo.read.check(event.check_id)
    scopes = await scopes_of_commit(repo, check.head_sha, [event.branch] if event.branch else [])
    await record_checks(repo, scopes, [check])
    return scopes


async def triage_status(repo: RepoContext, event: StatusPosted) -> list[ResultScope]:
    scopes = await scopes_of_commit(repo, event.commit, event.branches)
    if scopes:  # A status cannot be read by its id.
        await record_statuses(repo, scopes, event.commit)
    return scopes


async def record_checks(
    repo: RepoContext, scopes: list[ResultScope], checks: Sequence[CheckRun]
) -> None:
    latest = {check.key: check for check in sorted(checks, key=lambda check: check.id)}
    results = [_check_result(check) for check in latest.values() if check.conclusion in ENDED]

    async def observe(result: CheckResult) -> list[Observation]:
        check = latest[result.check]
        output = check.output
        errors = await annotated_errors(repo, check.id) if output.annotations_count else ""
        message = "\n".join(filter(None, (output.title, output.summary, output.text, errors)))
        is_specific = bool(output.text or errors)
        return await observe_message(repo, result, message, is_specific=is_specific)

    if checks:
        await record_results(repo, scopes, results, observe)


async def record_statuses(repo: RepoContext, scopes: list[ResultScope], commit: str) -> None:
    statuses = await repo.read.statuses(commit)
    ended = {status.context: status for status in statuses if status.state in ENDED}

    async def observe(result: CheckResult) -> list[Observation]:
        message = ended[result.name].description
        return await observe_message(repo, result, message, is_specific=False)

    if results := [_status_result(commit, status) for status in ended.values()]:
        await record_results(repo, scopes, results, observe)


def _check_result(check: CheckRun) -> CheckResult:
    return CheckResult(
        check=check.key,
        name=check.name,
        commit=check.head_sha,
        passed=check.conclusion == PASSED,
        # Some systems use one check run for every attempt.
        order=(check.id, int(check.completed_at.timestamp()) if check.completed_at else 0),
        url=check.details_url or check.html_url,
    )


def _status_result(commit: str, status: CommitStatus) -> CheckResult:
    return CheckResult(
        check=f"status:{status.context}",
        name=status.context,
        commit=commit,
        passed=status.state == PASSED,
        order=(status.id, 0),
        url=status.target_url,
    )
