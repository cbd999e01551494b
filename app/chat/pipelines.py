"""Reruns a failed pipeline, where that cannot ship a stranger's code or roll anything back."""

from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
from pydantic import SecretStr

from app.domain.proposals import Rerun
from app.errors import RefusedError, UnavailableError
from app.github.models import FAILED
from app.github.tokens import Purpose
from app.investigate.github import FindRepo
from app.tools.atlassian.api import TIMEOUT_SECONDS, AtlassianApi
from rules.compact.atlassian import has_failed

RUNS_COMPARED = 100


class Pipelines(Protocol):
    async def read(self, repository: str, run: int) -> Rerun:
        """Describes a run, using the read-only credential. Refuses one that may not be rerun."""

    async def rerun(self, rerun: Rerun) -> str: ...


@dataclass(frozen=True)
class GitHubPipelines:
    find: FindRepo

    async def read(self, repository: str, run: int) -> Rerun:
        repo = await self.find(repository)
        found = await repo.read.workflow_run(run)
        if found.head_repository is None or found.head_repository.id != repo.repository.id:
            raise RefusedError(f"Run {run} is a fork's.")
        others = await repo.read.latest_runs(RUNS_COMPARED, branch=found.head_branch)
        same = [one.id for one in others if one.path == found.path]
        _check_latest_failure(run, found.conclusion in FAILED, same)
        return Rerun(
            system="github",
            repository=repo.repository.full_name,
            run=run,
            attempt=found.run_attempt,
            pipeline=found.workflow,
            branch=found.head_branch,
            commit=found.head_sha,
        )

    async def rerun(self, rerun: Rerun) -> str:
        async with (await self.find(rerun.repository)).github.writer(Purpose.RERUN) as writer:
            await writer.rerun_failed_jobs(rerun.run)
        return "Its failed jobs have been started."


@dataclass(frozen=True)
class BitbucketPipelines:
    """Starts the same pipeline on the same commit, since Bitbucket's API has no rerun."""

    reader: AtlassianApi
    token: SecretStr

    async def read(self, repository: str, run: int) -> Rerun:
        root = f"/repositories/{repository}/pipelines/"
        found = await self.reader.json(f"{root}{run}")
        target = found["target"]
        if target.get("ref_type") != "branch":
            raise RefusedError(f"Pipeline {run} is not a branch's.")
        branch, name = target["ref_name"], _name_of(target)
        query = {"sort": "-created_on", "pagelen": RUNS_COMPARED, "target.branch": branch}
        others = (await self.reader.json(root, query))["values"]
        same = [one["build_number"] for one in others if _name_of(one["target"]) == name]
        _check_latest_failure(run, has_failed(found), same)
        return Rerun(
            system="bitbucket",
            repository=repository,
            run=run,
            attempt=found.get("run_number", 1),
            pipeline=name,
            branch=branch,
            commit=target["commit"]["hash"],
        )

    async def rerun(self, rerun: Rerun) -> str:
        kind, _, pattern = rerun.pipeline.partition(":")
        target = {
            "type": "pipeline_ref_target",
            "ref_type": "branch",
            "ref_name": rerun.branch,
            "commit": {"type": "commit", "hash": rerun.commit},
            "selector": {"type": kind, **({"pattern": pattern} if pattern else {})},
        }
        try:
            async with httpx2.AsyncClient(timeout=TIMEOUT_SECONDS) as client:
                response = await client.post(
                    f"{self.reader.base}/repositories/{rerun.repository}/pipelines/",
                    json={"target": target},
                    headers={"Authorization": f"Bearer {self.token.get_secret_value().strip()}"},
                )
        except httpx2.HTTPError as error:
            raise UnavailableError(f"Bitbucket did not answer ({type(error).__name__}).") from None
        if not response.is_success:
            failure = UnavailableError if response.is_server_error else RefusedError
            raise failure(f"Bitbucket answered {response.status_code}.")
        return f"It runs as pipeline {response.json()['build_number']}."


def _check_latest_failure(run: int, is_failure: bool, newest_first: list[int]) -> None:
    if not is_failure:
        raise RefusedError(f"Run {run} has not ended in failure.")
    if newest_first[:1] != [run]:
        raise RefusedError(f"Run {run} is not the latest of its pipeline on its branch.")


def _name_of(target: dict[str, Any]) -> str:
    selector = target.get("selector") or {}
    return ":".join(filter(None, [selector.get("type", "default"), selector.get("pattern")]))
