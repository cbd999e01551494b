"""What Autofix writes to a repository. Each write works only with a token made for it."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from app.github.api import Api, GitHubRefusedError
from app.github.models import CheckRun, Comment, GitCommit, GitObject, Issue, PullRequest
from app.github.staging import FileChange

LABEL = "autofix"


@dataclass(frozen=True)
class Writer:
    api: Api

    async def react(self, on: Literal["issues", "pulls"], comment: str, content: str) -> None:
        path = f"/{on}/comments/{comment}/reactions"
        await self.api.request("POST", path, body={"content": content})

    async def comment(self, number: int, body: str) -> Comment:
        return await self.api.write(Comment, "POST", f"/issues/{number}/comments", body=body)

    async def edit_comment(self, comment: str, body: str) -> Comment:
        return await self.api.write(Comment, "PATCH", f"/issues/comments/{comment}", body=body)

    async def create_check(self, **fields: object) -> CheckRun:
        return await self.api.write(CheckRun, "POST", "/check-runs", **fields)

    async def edit_check(self, check: str, **fields: object) -> CheckRun:
        return await self.api.write(CheckRun, "PATCH", f"/check-runs/{check}", **fields)

    async def stop_automatic_suites(self, app: int) -> None:
        body = {"auto_trigger_checks": [{"app_id": app, "setting": False}]}
        await self.api.request("PATCH", "/check-suites/preferences", body=body)

    async def open_issue(self, title: str, body: str) -> Issue:
        return await self.api.write(
            Issue, "POST", "/issues", title=title, body=body, labels=[LABEL]
        )

    async def edit_issue(self, number: str, **fields: object) -> Issue:
        return await self.api.write(Issue, "PATCH", f"/issues/{number}", **fields)

    async def rerun_failed_jobs(self, run: int) -> None:
        await self.api.request("POST", f"/actions/runs/{run}/rerun-failed-jobs")

    async def review_deployment(
        self, run: int, environment: str, comment: str, *, approve: bool
    ) -> None:
        """Answers a protection rule. Without approval the deployment waits, with the comment."""
        body = {"environment_name": environment, "comment": comment}
        path = f"/actions/runs/{run}/deployment_protection_rule"
        await self.api.request("POST", path, body=body | ({"state": "approved"} if approve else {}))

    async def commit(self, message: str, changes: list[FileChange], base: str, parent: str) -> str:
        """A commit of `base`'s files with these changes. With no author named, GitHub signs it."""
        entries = [
            {
                "path": each.path,
                "mode": each.mode,
                "type": "blob",
                "sha": await self._blob(each.content),
            }
            for each in changes
        ]
        base_tree = (await self.api.get(GitCommit, f"/git/commits/{base}")).tree.sha
        tree = await self.api.write(
            GitObject, "POST", "/git/trees", base_tree=base_tree, tree=entries
        )
        commit = await self.api.write(
            GitObject, "POST", "/git/commits", message=message, tree=tree.sha, parents=[parent]
        )
        return commit.sha

    async def create_branch(self, branch: str, commit: str) -> None:
        body = {"ref": f"refs/heads/{branch}", "sha": commit}
        await self.api.request("POST", "/git/refs", body=body)

    async def advance_branch(self, branch: str, commit: str) -> None:
        body = {"sha": commit, "force": False}
        await self.api.request("PATCH", f"/git/refs/heads/{quote(branch)}", body=body)

    async def delete_branch(self, branch: str) -> None:
        await self.api.request("DELETE", f"/git/refs/heads/{quote(branch)}")

    async def open_pull(self, head: str, base: str, title: str, body: str) -> PullRequest:
        return await self.api.write(
            PullRequest, "POST", "/pulls", head=head, base=base, title=title, body=body
        )

    async def edit_pull(self, number: int, title: str, body: str) -> PullRequest:
        return await self.api.write(
            PullRequest, "PATCH", f"/pulls/{number}", title=title, body=body
        )

    async def label(self, number: int) -> None:
        with suppress(GitHubRefusedError):  # A pull request is worth more than its label.
            await self.api.request("POST", f"/issues/{number}/labels", body={"labels": [LABEL]})

    async def _blob(self, content: bytes | None) -> str | None:
        if content is None:
            return None
        blob = await self.api.write(
            GitObject, "POST", "/git/blobs", content=b64encode(content).decode(), encoding="base64"
        )
        return blob.sha
