"""What Autofix reads of a repository."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import IO
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from app.errors import RefusedError
from app.github import models
from app.github.api import PAGE_SIZE, Api, GitHubRefusedError, NotFoundError

MAX_LOG_BYTES = 512 * 1024 * 1024
REOPENED_WITHIN = timedelta(days=30)
RAW = "application/vnd.github.raw+json"


class _Visibility(BaseModel):
    private: bool


@dataclass(frozen=True)
class Reader:
    api: Api

    async def is_public(self) -> bool:
        return not (await self.api.get(_Visibility, "")).private

    async def job(self, job: int) -> models.Job:
        return await self.api.get(models.Job, f"/actions/jobs/{job}")

    async def workflow_run(self, run: int) -> models.WorkflowRun:
        return await self.api.get(models.WorkflowRun, f"/actions/runs/{run}")

    async def workflow_runs(self, commit: str) -> list[models.WorkflowRun]:
        return await self.api.all(
            models.WorkflowRun, "/actions/runs", "workflow_runs", head_sha=commit
        )

    async def latest_runs(self, most: int, **filters: str) -> list[models.WorkflowRun]:
        listed = await self.api.get(models.WorkflowRuns, "/actions/runs", per_page=most, **filters)
        return listed.workflow_runs

    async def runs_before(self, run: models.WorkflowRun) -> list[models.WorkflowRun]:
        """The last hundred runs that the same person had started by then."""
        if run.actor is None:
            return []
        until = f"<={_timestamp(run.created_at)}"
        return await self.latest_runs(PAGE_SIZE, actor=run.actor.login, created=until)

    async def jobs(self, run: int) -> list[models.Job]:
        """The run's jobs, each in its latest attempt."""
        return await self.api.all(models.Job, f"/actions/runs/{run}/jobs", "jobs")

    async def save_log(self, job: int, file: IO[bytes]) -> None:
        async with aclosing(self.api.download(f"/actions/jobs/{job}/logs")) as chunks:
            async for chunk in chunks:
                file.write(chunk)
                if file.tell() > MAX_LOG_BYTES:
                    raise RefusedError(f"The log is larger than {MAX_LOG_BYTES >> 20} MB.")
        file.seek(0)

    async def check(self, check: int) -> models.CheckRun:
        return await self.api.get(models.CheckRun, f"/check-runs/{check}")

    async def checks(self, ref: str, **filters: str | int) -> list[models.CheckRun]:
        path = f"/commits/{quote(ref)}/check-runs"
        return await self.api.all(models.CheckRun, path, "check_runs", **filters)

    async def suite(self, suite: int) -> models.SuiteState:
        return await self.api.get(models.SuiteState, f"/check-suites/{suite}")

    async def annotations(self, check: int) -> list[models.Annotation]:
        return await self.api.all(models.Annotation, f"/check-runs/{check}/annotations")

    async def statuses(self, ref: str) -> list[models.CommitStatus]:
        """The latest status of each context."""
        return await self.api.all(models.CommitStatus, f"/commits/{quote(ref)}/status", "statuses")

    async def deployment(self, deployment: int) -> models.Deployment:
        return await self.api.get(models.Deployment, f"/deployments/{deployment}")

    async def latest_deployments(self, most: int, **filters: str) -> list[models.Deployment]:
        answer = await self.api.request("GET", "/deployments", query={"per_page": most, **filters})
        return TypeAdapter(list[models.Deployment]).validate_json(answer.content)

    async def deployment_statuses(self, deployment: int) -> list[models.DeploymentStatus]:
        return await self.api.all(models.DeploymentStatus, f"/deployments/{deployment}/statuses")

    async def pull(self, number: int) -> models.PullRequest:
        return await self.api.get(models.PullRequest, f"/pulls/{number}")

    async def commit_messages(self, pull: int) -> list[str]:
        commits = self.api.pages(models.Commit, f"/pulls/{pull}/commits")
        return [each.commit.message async for each in commits]

    async def changes_folder(self, pull: int, folder: str) -> bool:
        async for file in self.api.pages(models.ChangedFile, f"/pulls/{pull}/files"):
            if any(p.startswith(f"{folder}/") for p in (file.filename, file.previous_filename)):
                return True
        return False

    async def pulls_from(
        self, owner: str, branch: str, state: str = "open"
    ) -> list[models.PullRequest]:
        return await self.api.all(
            models.PullRequest, "/pulls", head=f"{owner}:{branch}", state=state
        )

    def open_pulls(self) -> AsyncIterator[models.PullRequest]:
        """Open pull requests, the most recently updated first."""
        return self.api.pages(models.PullRequest, "/pulls", sort="updated", direction="desc")

    async def merged_pulls(self, commit: str) -> list[models.PullRequest]:
        """The merged pull requests that brought the commit in."""
        pulls = self.api.pages(models.PullRequest, f"/commits/{commit}/pulls")
        return [pull async for pull in pulls if pull.merged_at]

    async def mergers(self, commit: str) -> list[models.User]:
        """Who merged a pull request that became this very commit."""
        listed = await self.merged_pulls(commit)
        pulls = [await self.pull(each.number) for each in listed if each.merge_commit_sha == commit]
        return [pull.merged_by for pull in pulls if pull.merged_by]

    async def pushers(self, commit: str) -> list[models.User]:
        """Who pushed the commit. Its author's name is no proof of anything: anyone can write it."""
        runs = await self.workflow_runs(commit)
        return [run.actor for run in runs if run.event == "push" and run.actor]

    async def issue(self, number: int) -> models.Issue:
        return await self.api.get(models.Issue, f"/issues/{number}")

    async def issues_by(self, login: str) -> AsyncIterator[models.Issue]:
        """Open issues, then recently closed ones. Search would be quicker, but its index lags."""
        since = _timestamp(datetime.now(UTC) - REOPENED_WITHIN)
        for filters in ({}, {"state": "closed", "since": since}):
            async for issue in self.api.pages(models.Issue, "/issues", creator=login, **filters):
                yield issue

    def comments(self, number: int, since: datetime | None = None) -> AsyncIterator[models.Comment]:
        """A conversation's comments: all of them, or those made or edited from `since` on."""
        query = {"since": _timestamp(since - timedelta(seconds=1))} if since else {}
        return self.api.pages(models.Comment, f"/issues/{number}/comments", **query)

    async def can_write(self, login: str) -> bool:
        try:
            access = await self.api.get(
                models.Permission, f"/collaborators/{quote(login)}/permission"
            )
        except NotFoundError:
            return False
        return access.permission in ("admin", "write")

    async def file(self, path: str, commit: str | None = None) -> bytes | None:
        """A file of this commit, or else of the default branch."""
        address, query = f"/contents/{quote(path)}", {"ref": commit} if commit else None
        try:
            return (await self.api.request("GET", address, query=query, accept=RAW)).content
        except NotFoundError:
            return None

    async def content(self, path: str, ref: str) -> bytes | list[str]:
        """A file's bytes, or a folder's names."""
        address = f"/contents/{quote(path)}"
        answer = await self.api.request("GET", address, query={"ref": ref}, accept=RAW)
        if not answer.headers.get("Content-Type", "").startswith("application/json"):
            return answer.content
        entries = TypeAdapter(list[models.FolderEntry]).validate_json(answer.content)
        return [entry.name + "/" * (entry.type == "dir") for entry in entries]

    async def hashes_in(self, folder: str, commit: str) -> dict[str, str]:
        """The blob hash of each file in the folder, by its path."""
        try:
            entries = self.api.pages(models.FolderEntry, f"/contents/{quote(folder)}", ref=commit)
            return {entry.path: entry.sha async for entry in entries}
        except NotFoundError:
            return {}

    async def branch_head(self, branch: str) -> str | None:
        try:
            return (await self.api.get(models.GitRef, f"/git/ref/heads/{quote(branch)}")).object.sha
        except NotFoundError:
            return None

    async def changes_in(self, ref: str) -> models.Changes:
        commit = (await self.api.request("GET", f"/commits/{quote(ref)}")).json()
        return models.Changes.model_validate({"commits": [commit], "files": commit["files"]})

    async def changes_between(self, base: str, head: str) -> models.Changes:
        return await self.api.get(models.Changes, f"/compare/{quote(base)}...{quote(head)}")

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
            comparison = await self.api.get(models.CommitComparison, path, per_page=1)
        except GitHubRefusedError as refusal:
            if refusal.status == HTTPStatus.FORBIDDEN:
                raise
            return False  # One of them is gone, or they share no history.
        return comparison.status in ("identical", "behind")


def _timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
