"""Triage of deployments: those that GitHub knows, and those that are reported to Autofix."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from app.context import RepoContext
from app.deployments.tracker import ServiceTracker, order_at, record_observed
from app.domain.ids import digest
from app.domain.incidents import CheckResult, ResultKind, Scope, ScopeKind
from app.domain.services import DeploymentReport
from app.errors import UnavailableError
from app.github.api import NotFoundError
from app.github.models import ENDED, FAILED, PASSED, Deployment, DeploymentStatus, Job, WorkflowRun
from app.settings.services import services_of
from app.tools.tool import CallFailedError
from app.tools.workloads.examination import Examination, examine, fetch_log
from app.triage.job_logs import (
    await_missing_log,
    observations,
    observe_job,
    observe_message,
    repository_rules,
    triage_log,
)
from app.triage.ledger import Observation
from app.triage.results import record_results
from app.triage.scopes import ResultScope, scopes_of_commit
from app.triage.workflow_runs import counts_as_failed, job_result, mark_time_out, was_rejected
from rules.evidence import Cause, Evidence, Failure, Finding, Severity
from rules.service.facts import Availability, Stage, stage_of
from rules.service.findings import STAGES

JOB_ENDS_WITHIN = timedelta(seconds=30)
"""Of a status that one of its steps has posted."""


async def triage_deployment(repo: RepoContext, deployment_id: int) -> None:
    read = repo.read
    deployment = await read.deployment(deployment_id)
    ended = [s for s in await read.deployment_statuses(deployment_id) if s.state in ENDED]
    if not ended:
        return
    status = max(ended, key=lambda status: status.id)
    job = await _linked_job(repo, status) if status.state in FAILED else None
    if job and (job.conclusion == "cancelled" or await was_rejected(repo, job)):
        return  # A deployment has no state for either, so GitHub calls it failed.
    result = CheckResult(
        check=f"deployment:{deployment.environment}",
        kind=ResultKind.DEPLOYMENT,
        name=f"Deployment to {deployment.environment}",
        commit=deployment.sha,
        passed=status.state == PASSED,
        # Not by commit: going back to an older one is a good deployment too.
        order=(deployment.id, status.id),
        url=status.log_url or status.target_url,
        actions=job_result(await read.workflow_run(job.run_id), job).actions if job else None,
        ref=deployment.ref,
    )
    await _record(repo, deployment, result, repo.redactor.redact(status.description), job)


async def _record(
    repo: RepoContext, deployment: Deployment, result: CheckResult, message: str, job: Job | None
) -> None:
    failed = _FailedDeployment(repo, result, message, job=job)

    async def or_wait(seen: list[Observation], *, opens_issue: bool) -> list[Observation]:
        if job is None:
            return seen
        key = f"deployment:{deployment.id}"
        return await await_missing_log(repo, key, job, seen, opens_issue=opens_issue)

    async def observe_preview(_: CheckResult) -> list[Observation]:
        return await or_wait(await failed.reported_failures(), opens_issue=False)

    trackers = _trackers_of(repo, deployment)
    previews = await _previews_of(repo, deployment)
    scope = Scope(kind=ScopeKind.ENVIRONMENT, name=deployment.environment)
    if (deployment.is_preview or previews) and not _is_configured(repo, trackers):
        # A failed preview is reported on its pull request.
        await record_results(repo, previews, [result], observe_preview)
    elif result.passed:
        await record_observed(repo, scope, result, [])
        for tracker in trackers:
            await tracker.record_deployment(result, [])
    else:
        service = trackers[0] if len(trackers) == 1 and _is_configured(repo, trackers) else None
        result, seen = await failed.examined(service)
        if not await or_wait(seen, opens_issue=True):
            return
        if service:
            await service.record_deployment(result, seen)
        else:
            await record_observed(repo, scope, result, seen)


async def triage_report(tracker: ServiceTracker, report: DeploymentReport, at: datetime) -> None:
    handled = tracker.repo.store.report_handled(tracker.name, report.id)
    if await handled.is_set():
        return
    result = CheckResult(
        check="reported-deployment",
        kind=ResultKind.DEPLOYMENT,
        name=f"Deployment of {tracker.name}",
        commit=await tracker.commit(report.commit or tracker.repo.repository.default_branch),
        passed=report.status == "success",
        order=order_at(at),
        url=report.log_url,
        stage=report.stage,
        still_serving=report.still_serving,
    )
    if result.passed:
        await tracker.record_deployment(result, [])
    else:
        failed = _FailedDeployment(tracker.repo, result, report.message, log=report.log)
        await tracker.record_deployment(*await failed.examined(tracker))
    await handled.set()


async def _previews_of(repo: RepoContext, deployment: Deployment) -> list[ResultScope]:
    """The pull requests whose head it deploys. Production is no preview, whatever it deploys."""
    if deployment.production_environment and not deployment.is_preview:
        return []
    return [where for where in await scopes_of_commit(repo, deployment.sha, []) if where.pull]


def _trackers_of(repo: RepoContext, deployment: Deployment) -> list[ServiceTracker]:
    """The services that it may be of. A task such as `deploy:api` names one among several."""
    services = services_of(repo.settings.services, repo.repository.full_name)
    trackers = [
        ServiceTracker(repo, name, service)
        for name, service in services.items()
        if service.environment.lower() == deployment.environment.lower()
    ]
    named = [tracker for tracker in trackers if deployment.task == f"deploy:{tracker.name}"]
    return named or trackers


def _is_configured(repo: RepoContext, trackers: list[ServiceTracker]) -> bool:
    return any(tracker.name in repo.settings.services for tracker in trackers)


@dataclass(frozen=True)
class _FailedDeployment:
    """A failed deployment, with its message, and its job or log if it has one."""

    repo: RepoContext
    result: CheckResult
    message: str
    job: Job | None = None
    log: str = ""

    async def reported_failures(self) -> list[Observation]:
        repo, commit = self.repo, self.result.commit
        if self.job:
            rules = await repository_rules(repo)
            return await observe_job(repo, self.job, commit, rules, self.message)
        if self.log.strip():
            return await self._from_log(self.log)
        return await observe_message(repo, self.result, self.message)

    async def examined(
        self, tracker: ServiceTracker | None
    ) -> tuple[CheckResult, list[Observation]]:
        """Adds the stage and, of a service, what its workload shows now."""
        fetched, gap = await self._linked_log(tracker) if tracker else ("", None)
        seen = await replace(self, log=self.log or fetched).reported_failures()
        words = [self.message, self.job.failed_step if self.job else ""]
        result = self.result.model_copy()
        result.stage = result.stage or stage_of(words, seen[0].evidence.failures[0])
        may_have_run = result.stage is None or result.stage.has_run
        result.has_service_log = bool(tracker and may_have_run and (self.log or fetched))
        if tracker and (found := await _examine(tracker)):
            if found.report.is_serving is not None:
                result.still_serving = found.report.is_serving
            # After a failed build, the workload is still the earlier deployment's.
            if result.stage is not Stage.BUILD and (errors := _errors_of(found)):
                seen = await self._from_workload(found, errors, seen)
                result.stage = self.result.stage or STAGES[errors[0].rule]
                result.has_service_log = True
        return result, [replace(each, gap=each.gap or gap) for each in seen]

    async def _linked_log(self, tracker: ServiceTracker) -> tuple[str, str | None]:
        """The log, or why it is missing."""
        if self.job or self.log or not self.result.url:
            return "", None
        try:
            log = await fetch_log(self.result.url, tracker.service.log_hosts)
        except CallFailedError as error:
            return "", f"The log could not be fetched. {error}"
        return (log or b"").decode(errors="replace"), None

    async def _from_workload(
        self, found: Examination, errors: list[Finding], reported: list[Observation]
    ) -> list[Observation]:
        """The failure as the workload shows it, where a platform only reports a time-out."""
        cause = found.report.outside_cause
        logged = await self._from_log(found.log) if found.log.strip() else []
        explained = [
            s for s in (*logged, *reported) if s.evidence.failures[0].cause is not Cause.UNKNOWN
        ]
        if cause is None and errors[0].rule == "service.exited" and logged:
            return logged[:1]
        if cause is None and explained and explained[0].evidence.failures[0].in_code:
            return explained[:1]
        lead = cause or errors[0]
        failure = Failure(
            Cause.CONFIG if cause else Cause.UNKNOWN,
            lead.message,
            digest(self.result.name, lead.fingerprint),
            tuple(dict.fromkeys([lead, *errors])),
            in_code=cause is None,
        )
        evidence = replace((logged or reported)[0].evidence, failures=(failure,))
        return [Observation(str(failure.fingerprint), evidence)]

    async def _from_log(self, log: str) -> list[Observation]:
        repo, result = self.repo, self.result
        found = await triage_log(repo, log, await repository_rules(repo), result.name)
        return observations(found, digest(result.name), Evidence(result.commit, self.message))


async def _examine(tracker: ServiceTracker) -> Examination | None:
    if tracker.service.has_workload or tracker.service.health:
        with suppress(CallFailedError):  # What the deployment reported is still used.
            return await examine(tracker.repo.settings, tracker.service, tracker.repo.redactor)
    return None


def _errors_of(found: Examination) -> list[Finding]:
    """The workload's own errors. A health address alone explains nothing."""
    errors = [each for each in found.report.findings if each.severity is Severity.ERROR]
    has_workload = found.status.availability is not Availability.UNKNOWN
    return [each for each in errors if each.rule in STAGES and has_workload]


async def _linked_job(repo: RepoContext, status: DeploymentStatus) -> Job | None:
    """The Actions job that a status links to, if it is this repository's."""
    address = re.escape(repo.repository.html_url) + r"/actions/runs/(\d+)(?:/jobs?/(\d+))?"
    link = re.match(address, status.log_url or status.target_url)
    if link is None:
        return None
    try:
        if not link[2]:
            return await _job_behind(repo, await repo.read.workflow_run(int(link[1])), status)
        job = await repo.read.job(int(link[2]))
    except NotFoundError:
        return None
    if not job.conclusion:
        raise UnavailableError("GitHub does not list a deployment's job as ended yet.")
    await mark_time_out(repo, [job])
    return job


async def _job_behind(repo: RepoContext, run: WorkflowRun, status: DeploymentStatus) -> Job | None:
    """For a status that names only its run: the job that failed, or else one that was cancelled."""
    jobs = await repo.read.jobs(run.id)
    failed = next((job for job in jobs if counts_as_failed(run, job, jobs)), None)
    if job := failed or await mark_time_out(repo, jobs):
        return job
    if not run.has_ended and datetime.now(UTC) - status.created_at < JOB_ENDS_WITHIN:
        raise UnavailableError("GitHub does not list a deployment's job as ended yet.")
    return None
