"""What Autofix reads of a repository."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import IO
from urllib.parse import quote

from pydantic import BaseModel

from app.errors import RefusedError
from app.github.api import PAGE_SIZE, Api, GitHubRefusedError, NotFoundError
from app.github.models import (
    Annotation,
    CheckRun,
    Comment,
    CommitComparison,
    CommitStatus,
    Deployment,
    DeploymentStatus,
    FolderEntry,
    GitRef,
    Issue,
    Job,
    Permission,
    PullCommit,
    PullFile,
    PullRequest,
    SuiteState,
    User,
    WorkflowRun,
    WorkflowRuns,
)

MAX_LOG_BYTES = 512 * 1024 * 1024
REOPENED_WITHIN = timedelta(days=30)


class _Visibility(BaseModel):
    private: bool


@dataclass(frozen=True)
class Reader:
    api: Api

    async def is_public(self) -> bool:
        return not (await self.api.get(_Visibility, "")).private

    async def job(self, job: int) -> Job:
        return await self.api.get(Job, f"/actions/jobs/{job}")

    async def workflow_run(self, run: int) -> WorkflowRun:
        return await self.api.get(WorkflowRun, f"/actions/runs/{run}")

    async def workflow_runs(self, commit: str) -> list[WorkflowRun]:
        runs = self.api.pages(WorkflowRun, "/actions/runs", "workflow_runs", head_sha=commit)
        return [run async for run in runs]

    async def runs_before(self, run: WorkflowRun) -> list[WorkflowRun]:
        """The last hundred runs that the same person had started by then."""
        if run.actor is None:
            return []
        query = {"actor": run.actor.login, "created": f"<={_timestamp(run.created_at)}"}
        listed = await self.api.get(WorkflowRuns, "/actions/runs", per_page=PAGE_SIZE, **query)
        return listed.workflow_runs

    async def jobs(self, run: int) -> list[Job]:
        """The run's jobs, each in its latest attempt."""
        return [job async for job in self.api.pages(Job, f"/actions/runs/{run}/jobs", "jobs")]

    async def save_log(self, job: int, file: IO[bytes]) -> None:
        async with aclosing(self.api.download(f"/actions/jobs/{job}/logs")) as chunks:
            async for chunk in chunks:
                file.write(chunk)
                if file.tell() > MAX_LOG_BYTES:
                    raise RefusedError(f"The log is larger than {MAX_LOG_BYTES >> 20} MB.")
        file.seek(0)

    async def check(self, check: int) -> CheckRun:
        return await self.api.get(CheckRun, f"/check-runs/{check}")

    async def checks(self, ref: str, **filters: str | int) -> list[CheckRun]:
        path = f"/commits/{quote(ref)}/check-runs"
        return [check async for check in self.api.pages(CheckRun, path, "check_runs", **filters)]

    async def suite(self, suite: int) -> SuiteState:
        return await self.api.get(SuiteState, f"/check-suites/{suite}")

    async def annotations(self, check: int) -> list[Annotation]:
        return [a async for a in self.api.pages(Annotation, f"/check-runs/{check}/annotations")]

    async def statuses(self, ref: str) -> list[CommitStatus]:
        """The latest status of each context."""
        path = f"/commits/{quote(ref)}/status"
        return [status async for status in self.api.pages(CommitStatus, path, "statuses")]

    async def deployment(self, deployment: int) -> Deployment:
        return await self.api.get(Deployment, f"/deployments/{deployment}")

    async def deployment_statuses(self, deployment: int) -> list[DeploymentStatus]:
        path = f"/deployments/{deployment}/statuses"
        return [status async for status in self.api.pages(DeploymentStatus, path)]

    async def pull(self, number: int) -> PullRequest:
        return await self.api.get(PullRequest, f"/pulls/{number}")

    async def commit_messages(self, pull: int) -> list[str]:
        commits = self.api.pages(PullCommit, f"/pulls/{pull}/commits")
        return [each.commit.message async for each in commits]

    async def changes_folder(self, pull: int, folder: str) -> bool:
        async for file in self.api.pages(PullFile, f"/pulls/{pull}/files"):
            if any(p.startswith(f"{folder}/") for p in (file.filename, file.previous_filename)):
                return True
        return False

    async def pulls_from(self, owner: str, branch: str, state: str = "open") -> list[PullRequest]:
        pulls = self.api.pages(PullRequest, "/pulls", head=f"{owner}:{branch}", state=state)
        return [pull async for pull in pulls]

    def open_pulls(self) -> AsyncIterator[PullRequest]:
        """Open pull requests, the most recently updated first."""
        return self.api.pages(PullRequest, "/pulls", sort="updated", direction="desc")

    async def merged_pulls(self, commit: str) -> list[PullRequest]:
        """The merged pull requests that brought the commit in."""
        pulls = self.api.pages(PullRequest, f"/commits/{commit}/pulls")
        return [pull async for pull in pulls if pull.merged_at]

    async def mergers(self, commit: str) -> list[User]:
        """Who merged a pull request that became this very commit."""
        listed = await self.merged_pulls(commit)
        pulls = [await self.pull(each.number) for each in listed if each.merge_commit_sha == commit]
        return [pull.merged_by for pull in pulls if pull.merged_by]

    async def pushers(self, commit: str) -> list[User]:
        """Who pushed the commit. Its author's name is no proof of anything: anyone can write it."""
        runs = await self.workflow_runs(commit)
        return [run.actor for run in runs if run.event == "push" and run.actor]

    async def issue(self, number: int) -> Issue:
        return await self.api.get(Issue, f"/issues/{number}")

    async def issues_by(self, login: str) -> AsyncIterator[Issue]:
        """Open issues, then recently closed ones. Search would be quicker, but its index lags."""
        async for issue in self.api.pages(Issue, "/issues", creator=login):
            yield issue
        since = _timestamp(datetime.now(UTC) - REOPENED_WITHIN)
        async for issue in self.api.pages(
            Issue, "/issues", creator=login, state="closed", since=since
        ):
            yield issue

    def comments(self, number: int, since: datetime | None = None) -> AsyncIterator[Comment]:
        """A conversation's comments: all of them, or those made or edited from `since` on."""
        query = {"since": _timestamp(since - timedelta(seconds=1))} if since else {}
        return self.api.pages(Comment, f"/issues/{number}/comments", **query)

    async def can_write(self, login: str) -> bool:
        try:
            access = await self.api.get(Permission, f"/collaborators/{quote(login)}/permission")
        except NotFoundError:
            return False
        return access.permission in ("admin", "write")

    async def file(self, path: str, commit: str | None = None) -> bytes | None:
        """A file of this commit, or else of the default branch."""
        address, query = f"/contents/{quote(path)}", {"ref": commit} if commit else None
        try:
            raw = "application/vnd.github.raw+json"
            return (await self.api.request("GET", address, query=query, accept=raw)).content
        except NotFoundError:
            return None

    async def hashes_in(self, folder: str, commit: str) -> dict[str, str]:
        """The blob hash of each file in the folder, by its path."""
        try:
            entries = self.api.pages(FolderEntry, f"/contents/{quote(folder)}", ref=commit)
            return {entry.path: entry.sha async for entry in entries}
        except NotFoundError:
            return {}

    async def branch_head(self, branch: str) -> str | None:
        try:
            return (await self.api.get(GitRef, f"/git/ref/heads/{quote(branch)}")).object.sha
        except NotFoundError:
            return None

    async def full_commit(self, commit: str) -> str | None:
        """The whole hash of a commit or a ref, or None where the repository has no such commit."""
        try:
            accept = "application/vnd.github.sha"
            return (await self.api.request("GET", f"/commits/{quote(commit)}", accept=accept)).text
        except GitHubRefusedError as refusal:
            if refusal.status == HTTPStatus.FORBIDDEN:
                raise
            return None

    async def is_ancestor(self, commit: str, *, of: str) -> bool:
        """Whether `of` contains the commit. A commit counts as its own ancestor."""
        try:
            path = f"/compare/{quote(of)}...{commit}"
            comparison = await self.api.get(CommitComparison, path, per_page=1)
        except GitHubRefusedError as refusal:
            if refusal.status == HTTPStatus.FORBIDDEN:
                raise
            return False  # One of them is gone, or they share no history.
        return comparison.status in ("identical", "behind")


def _timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
