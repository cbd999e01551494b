"""What Autofix asks GitHub of a deployed commit, and how it answers a protection rule."""

from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import quote

from pydantic import BaseModel

from app.domain.services import Gate
from app.github.api import Api, GitHubRefusedError
from app.github.models import User
from app.github.reader import Reader


class _Visibility(BaseModel):
    private: bool


@dataclass(frozen=True)
class CommitHistory:
    api: Api

    async def is_public(self) -> bool:
        return not (await self.api.get(_Visibility, "")).private

    async def full_commit(self, commit: str) -> str | None:
        """None where the repository has no such commit."""
        try:
            accept = "application/vnd.github.sha"
            return (await self.api.request("GET", f"/commits/{quote(commit)}", accept=accept)).text
        except GitHubRefusedError as refusal:
            if refusal.status == HTTPStatus.FORBIDDEN:
                raise
            return None

    async def mergers(self, commit: str) -> list[User]:
        """Who merged a pull request that became this very commit."""
        read = Reader(self.api)
        listed = await read.merged_pulls(commit)
        numbers = [pull.number for pull in listed if pull.merge_commit_sha == commit]
        pulls = [await read.pull(number) for number in numbers]
        return [pull.merged_by for pull in pulls if pull.merged_by]

    async def pushers(self, commit: str) -> list[User]:
        """Who pushed the commit. Its author's name is no proof of anything: anyone can write it."""
        runs = await Reader(self.api).workflow_runs(commit)
        return [run.actor for run in runs if run.event == "push" and run.actor]


async def review_gate(api: Api, gate: Gate, comment: str, *, approve: bool) -> None:
    """Without approval the deployment goes on waiting, and shows the comment."""
    body = {"environment_name": gate.environment, "comment": comment}
    path = f"/actions/runs/{gate.run}/deployment_protection_rule"
    await api.request("POST", path, body=body | ({"state": "approved"} if approve else {}))
