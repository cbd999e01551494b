"""Workflow runs, their attempts and their jobs."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Self

import yaml

from tests.world.github import runner
from tests.world.github.checks import CheckRun, emit_suite_completed, suite_json
from tests.world.github.commits import head_commit_json
from tests.world.github.logs import Step, render_log
from tests.world.github.site import ACTIONS, MAINTAINER, ApiError, Json, identity, locked, now

if TYPE_CHECKING:
    from tests.world.github.deployments import Deployment
    from tests.world.github.pulls import PullRequest
    from tests.world.github.repository import Repository

WORKFLOW = ".github/workflows/ci.yml"
PASSING = ("success", "skipped", "neutral")


class Job(CheckRun):
    """A job is also a check run of the app `github-actions`, under the same id."""

    def __init__(self, run: WorkflowRun, name: str) -> None:
        super().__init__(run.repo, ACTIONS, name, run.sha)
        self.run, self.attempt, self.suite_id = run, run.attempt, run.suite_id
        self.branch = run.checked_branch
        self.html_url = self.details_url = f"{run.html_url}/job/{self.id}"
        self.steps: Sequence[Step] = ()
        self.log: bytes | None = None
        self.log_expired = False
        self.continues_on_error = False
        self.deployment: Deployment | None = None

    def emit_progress(self) -> None:
        self.repo.emit("workflow_job", self.status, self.run.actor, workflow_job=self.job_json())

    def job_json(self) -> Json:
        started = self.status != "queued"
        return {
            **self._progress_json(),
            "url": f"{self.repo.url}/actions/jobs/{self.id}",
            "check_run_url": self.url,
            "run_id": self.run.id,
            "run_url": self.run.url,
            "run_attempt": self.attempt,
            "workflow_name": self.run.name,
            "head_branch": self.run.branch,
            "created_at": self.started_at,
            "steps": self._steps_json(),
            "labels": ["ubuntu-latest"],
            "runner_id": 1 if started else None,
            "runner_name": "GitHub Actions 1" if started else None,
            "runner_group_id": 0 if started else None,
            "runner_group_name": "GitHub Actions" if started else None,
        }

    def _steps_json(self) -> list[Json]:
        if not self.steps:
            return []
        steps = [(step.title, step.conclusion) for step in self.steps]
        steps = [("Set up job", "success"), *steps, ("Complete job", "success")]
        ended = {
            "status": "completed",
            "started_at": self.started_at,
            "completed_at": self.completed_at,
        }
        return [
            {"number": number, "name": name, "conclusion": conclusion, **ended}
            for number, (name, conclusion) in enumerate(steps, 1)
        ]

    def _after_completion(self) -> None:
        if self.deployment:  # A deployment has no state for "cancelled".
            state = {"success": "success", "cancelled": "error"}.get(self.conclusion, "failure")
            self.deployment.report(state, job=self)
        self.emit_progress()


class WorkflowRun:
    def __init__(
        self,
        repo: Repository,
        path: str,
        event: str,
        branch: str,
        sha: str,
        actor: str,
        pull: PullRequest | None = None,
    ) -> None:
        self.repo, self.site, self.pull = repo, repo.site, pull
        self.path, self.event, self.branch, self.sha = path, event, branch, sha
        self.actor = self.triggering_actor = actor
        self.id, self.suite_id = self.site.next_id(), self.site.next_id()
        self.workflow_id = zlib.crc32(f"{repo.id}/{path}".encode())
        self.number = 1 + sum(run.path == path for run in repo.runs)
        self.head_repo = pull.head_repo if pull else repo
        self.checked_branch = branch if self.head_repo is repo else None  # null for a fork
        self.checked_out = pull.merge_sha if pull else sha
        self.workflow = self._read_workflow()
        if pull and not self._accepts_base(pull.base):
            raise ValueError(f"{path} does not run for pull requests into {pull.base}.")
        self.name = self.workflow.get("name", path)
        self.attempt, self.status, self.conclusion = 1, "queued", None
        self.created_at = self.started_at = self.updated_at = now()
        self.url = f"{repo.url}/actions/runs/{self.id}"
        self.html_url = f"{repo.html_url}/actions/runs/{self.id}"
        self.all_jobs: list[Job] = []
        repo.runs.append(self)
        self._emit("requested")
        if event in repo.blocked_events:
            self.finish("startup_failure")

    @property
    def jobs(self) -> list[Job]:
        """Those of the latest attempt."""
        return [job for job in self.all_jobs if job.attempt == self.attempt]

    @locked
    def start_job(self, name: str, *, environment: str | None = None) -> Job:
        job = next((job for job in self.jobs if job.name == name), None) or self._queue(name)
        if environment:
            job.deployment = self.repo.deploy(environment, self.branch, by=self.actor)
            job.deployment.report("in_progress", job=job)
        if self.status == "queued":
            self.status = "in_progress"
            self._emit("in_progress")
        if job.status == "queued":
            job.update({"status": "in_progress", "started_at": now()})
            job.emit_progress()
        return job

    @locked
    def finish_job(
        self,
        name: str,
        conclusion: str,
        *,
        steps: Sequence[Step] = (),
        log: str | bytes | None = None,
        annotations: Sequence[Json] = (),
        continue_on_error: bool = False,
    ) -> Job:
        """The log is `log`, or else rendered from `steps`. With neither, the job has none."""
        job = self.start_job(name)
        job.continues_on_error = continue_on_error  # No payload shows it.
        if steps and not any(step.checks_out for step in steps):
            steps = [Step(uses="actions/checkout@v4"), *steps]
        if steps and log is None:
            log = render_log(self, name, steps)
        job.steps, job.log = steps, log.encode() if isinstance(log, str) else log
        notes = [*annotations, *(_failure_note(s.error) for s in steps if s.exit_code)]
        job.update({"conclusion": conclusion, "output": {"annotations": notes}})
        return job

    @locked
    def finish(self, conclusion: str | None = None) -> Self:
        """Ends the run as its jobs did, or as told: `startup_failure`, `cancelled` and so on."""
        for job in self.jobs:
            if not job.conclusion:
                job.update({"conclusion": "cancelled"})
        ended = {job.conclusion for job in self.jobs if not job.continues_on_error}
        failed = "failure" if ended & {"failure", "timed_out"} else None
        self.conclusion = (
            conclusion or failed or ("cancelled" if "cancelled" in ended else "success")
        )
        self.status, self.updated_at = "completed", now()
        suite = suite_json(
            self.repo, self.suite_id, ACTIONS, self.sha, self.checked_branch, self.conclusion
        )
        emit_suite_completed(self.repo, suite)
        self._emit("completed")
        return self

    def execute(self, env: dict[str, str] | None = None) -> Self:
        """Really runs the workflow's `run:` steps, on this machine and with no sandbox."""
        runner.run_jobs(self, env or {})
        return self.finish()

    @locked
    def rerun(self, *, failed_only: bool = True, by: str = MAINTAINER) -> Self:
        """Starts the next attempt. Its jobs stay queued until `finish_job` or `execute`."""
        if self.status != "completed":
            raise ApiError(403, "This workflow is already running")
        earlier = self.jobs
        if failed_only and all(job.conclusion in PASSING for job in earlier):
            raise ApiError(403, "This workflow run cannot be retried")
        self.attempt, self.status, self.conclusion = self.attempt + 1, "queued", None
        self.triggering_actor, self.started_at, self.updated_at = by, now(), now()
        for job in earlier:
            if failed_only and job.conclusion == "success":
                self._carry_over(job)
            else:
                self._queue(job.name)
        return self

    def json(self) -> Json:
        repo, commit = self.repo, head_commit_json(self.repo, self.sha)
        earlier = f"{self.url}/attempts/{self.attempt - 1}" if self.attempt > 1 else None
        links = ("jobs", "logs", "artifacts", "cancel", "rerun")
        return {
            **identity("WFR", self.id),
            **{f"{link}_url": f"{self.url}/{link}" for link in links},
            "url": self.url,
            "html_url": self.html_url,
            "name": self.name,
            "path": self.path,
            "display_title": self.pull.title if self.pull else commit["message"].split("\n")[0],
            "event": self.event,
            "status": self.status,
            "conclusion": self.conclusion,
            "run_number": self.number,
            "run_attempt": self.attempt,
            "previous_attempt_url": earlier,
            "head_branch": self.branch,
            "head_sha": self.sha,
            "head_commit": commit,
            "head_repository": self.head_repo.json(),
            "repository": repo.json(),
            "pull_requests": repo.pulls_matching(self.sha, self.checked_branch),
            "actor": self.site.user(self.actor),
            "triggering_actor": self.site.user(self.triggering_actor),
            "workflow_id": self.workflow_id,
            "workflow_url": f"{repo.url}/actions/workflows/{self.workflow_id}",
            "check_suite_id": self.suite_id,
            "check_suite_node_id": f"CS_{self.suite_id}",
            "check_suite_url": f"{repo.url}/check-suites/{self.suite_id}",
            "referenced_workflows": [],
            "created_at": self.created_at,
            "run_started_at": self.started_at,
            "updated_at": self.updated_at,
        }

    def payload(self) -> Json:
        run = self.json()
        workflow = {
            **identity("W", self.workflow_id),
            **dict.fromkeys(("created_at", "updated_at"), self.repo.created_at),
            "name": self.name,
            "path": self.path,
            "state": "active",
            "url": run["workflow_url"],
            "html_url": self.repo.blob_url(self.repo.default_branch, self.path),
            "badge_url": f"{self.repo.html_url}/workflows/{self.workflow_id}/badge.svg",
        }
        return {"workflow": workflow, "workflow_run": run}

    def _read_workflow(self) -> Json:
        """A made-up run needs no file, and one that fails at start-up has a broken file."""
        try:
            workflow = yaml.safe_load(self.repo.read(self.path, self.checked_out))
        except (KeyError, yaml.YAMLError):
            return {}
        return workflow if isinstance(workflow, dict) else {}

    def _accepts_base(self, base: str) -> bool:
        triggers = self.workflow.get(True)  # To PyYAML, that is what `on` means.
        filters = (triggers.get(self.event) if isinstance(triggers, dict) else None) or {}
        return any(fnmatchcase(base, pattern) for pattern in filters.get("branches", ["*"]))

    def _queue(self, name: str) -> Job:
        job = Job(self, name)
        self.all_jobs.append(job)
        job.update({})
        job.emit_progress()
        return job

    def _carry_over(self, passed: Job) -> None:
        job = Job(self, passed.name)
        kept = ("status", "conclusion", "started_at", "completed_at", "steps", "log")
        vars(job).update({name: getattr(passed, name) for name in kept})
        self.all_jobs.append(job)
        self.repo.check_runs.append(job)

    def _emit(self, action: str) -> None:
        self.repo.emit("workflow_run", action, self.triggering_actor, **self.payload())


def _failure_note(message: str) -> Json:
    place = {"path": ".github", "start_line": 1, "end_line": 1}
    return {**place, "annotation_level": "failure", "message": message}
