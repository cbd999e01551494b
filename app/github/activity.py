"""Reads a repository's recent runs, deployments, commits and files for the investigator."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from app.github.api import Api
from app.github.models import CommitText, Deployment, FolderEntry, Text, WorkflowRun


class ListedRun(WorkflowRun):
    display_title: Text = ""

    @property
    def workflow(self) -> str:
        return self.file.rpartition("/")[2]


class ListedDeployment(Deployment):
    created_at: datetime


class ChangedFile(BaseModel):
    filename: str
    previous_filename: Text = ""
    patch: Text = ""


class Commit(BaseModel):
    sha: str
    commit: CommitText

    @property
    def subject(self) -> str:
        return self.commit.message.partition("\n")[0][:100]


class Changes(BaseModel):
    commits: list[Commit]
    files: list[ChangedFile] = []

    @property
    def diff(self) -> str:
        """The files as one diff. GitHub omits the patch of a binary, huge or renamed file."""
        return "".join(
            f"diff --git a/{file.previous_filename or file.filename} b/{file.filename}\n"
            f"+++ b/{file.filename}\n{file.patch or '@@ no patch @@'}\n"
            for file in self.files
        )


class _Runs(BaseModel):
    workflow_runs: list[ListedRun]


@dataclass(frozen=True)
class ActivityReader:
    """Reads with the App's read token. Lists are newest first."""

    api: Api

    async def run(self, run: int) -> ListedRun:
        return await self.api.get(ListedRun, f"/actions/runs/{run}")

    async def runs(self, most: int, **filters: str) -> list[ListedRun]:
        return (await self.api.get(_Runs, "/actions/runs", per_page=most, **filters)).workflow_runs

    async def deployments(self, most: int, **filters: str) -> list[ListedDeployment]:
        answer = await self.api.request("GET", "/deployments", query={"per_page": most, **filters})
        return TypeAdapter(list[ListedDeployment]).validate_json(answer.content)

    async def content(self, path: str, ref: str) -> bytes | list[str]:
        """A file's bytes, or a folder's names."""
        raw = "application/vnd.github.raw+json"
        address = f"/contents/{quote(path)}"
        answer = await self.api.request("GET", address, query={"ref": ref}, accept=raw)
        if not answer.headers.get("Content-Type", "").startswith("application/json"):
            return answer.content
        entries = TypeAdapter(list[FolderEntry]).validate_json(answer.content)
        return [entry.name + "/" * (entry.type == "dir") for entry in entries]

    async def commit(self, ref: str) -> Changes:
        commit = (await self.api.request("GET", f"/commits/{quote(ref)}")).json()
        return Changes.model_validate({"commits": [commit], "files": commit["files"]})

    async def comparison(self, base: str, head: str) -> Changes:
        return await self.api.get(Changes, f"/compare/{quote(base)}...{quote(head)}")
