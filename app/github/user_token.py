"""A repository on which the App need not be installed, read with a person's token."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from json import JSONDecodeError
from typing import Any, Self
from urllib.parse import urlsplit

from githubkit import GitHub

from app.domain.repository import Repository
from app.errors import RefusedError
from app.github.api import Api, NotFoundError
from app.github.models import Job, WorkflowRun
from app.github.reader import Reader
from app.settings.operator import WRONG_API_URL
from rules.secrets import Redactor

_NAME = r"\w[\w-]*/(?!\.\.?(?:/|$))[\w.-]+?"
_JOB = r"/actions/runs/(?P<run>\d+)(?:/attempts/(?P<attempt>\d+))?(?:/jobs?/(?P<job>\d+))?"


@dataclass(frozen=True)
class RunAddress:
    """A repository, or one of its runs or jobs."""

    repository: str
    run: int | None = None
    attempt: int | None = None
    job: int | None = None

    @classmethod
    def parse(cls, text: str, github_url: str) -> Self:
        """Parses OWNER/REPO or a browser's address. The token is never sent to its host."""
        url = urlsplit(text.strip())
        if url.netloc and url.netloc.lower().removeprefix("www.") != urlsplit(github_url).netloc:
            raise RefusedError(
                f"{url.netloc} is not {github_url}. For GitHub Enterprise Server, set "
                "AUTOFIX_GITHUB_API_URL to https://HOST/api/v3."
            )
        found = re.fullmatch(rf"({_NAME})(?:\.git|{_JOB}|/actions)?", url.path.strip("/"), re.ASCII)
        if found is None:
            raise RefusedError("That is not OWNER/REPO, or the address of a run or a job.")
        return cls(found[1], **{key: int(n) for key, n in found.groupdict().items() if n})


@dataclass(frozen=True)
class UserRepository:
    repository: Repository
    read: Reader
    redactor: Redactor

    @classmethod
    async def begin(cls, client: GitHub[Any], redactor: Redactor, token: str, name: str) -> Self:
        api = Api.with_token(client, redactor, token, f"/repos/{name}")
        try:
            described = (await api.request("GET", "")).json()
        except NotFoundError:
            raise RefusedError(f"There is no repository {name} that this token can read.") from None
        except JSONDecodeError:
            raise RefusedError(WRONG_API_URL) from None
        return cls(Repository(**described, installation=0), Reader(api), redactor)

    def ended_runs(self, branch: str | None) -> AsyncIterator[WorkflowRun]:
        """The runs that have ended, newest first."""
        query = {"status": "completed", **({"branch": branch} if branch else {})}
        return self.read.api.pages(WorkflowRun, "/actions/runs", "workflow_runs", **query)

    async def jobs_of_every_attempt(self, run: int) -> list[Job]:
        jobs = self.read.api.pages(Job, f"/actions/runs/{run}/jobs", "jobs", filter="all")
        return sorted([job async for job in jobs], key=lambda job: (job.run_attempt, job.id))
