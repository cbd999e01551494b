"""The `github` tool: reads a channel's repositories with the App's read token."""

import asyncio
import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from posixpath import normpath
from tempfile import TemporaryFile

from app.context import RepoContext
from app.errors import RefusedError, UnavailableError
from app.github.models import Deployment
from app.investigate.evidence import describe_failures, describe_incident, incident_line
from app.settings.services import REPOSITORY_NAME
from app.settings.tools import covers
from app.tools.tool import (
    CallFailedError,
    CheckedCall,
    ToolContext,
    ToolSource,
    checked,
    split_words,
)
from rules.compact import code
from rules.compact.truncation import shorten
from rules.triage import UnreadableLog, triage

LATEST_RUNS = 15
LATEST_DEPLOYMENTS = 8
LATEST_COMMITS = 10

FindRepo = Callable[[str], Awaitable[RepoContext]]

_NUMBER = r"\d{1,19}"
_REF = r"(?!.*\.\.)\w[\w./@+-]*"
# A pattern, and what to give in place of a value that does not match it.
_VALUES = {
    "ID": (_NUMBER, "a run's number, from `runs`"),
    "JOB": (_NUMBER, "a job's number, from `run`"),
    "FIRST_LINE": (_NUMBER, "a line's number"),
    "BRANCH": (_REF, "a branch"),
    "REF": (_REF, "a branch, tag or commit"),
    "SHA|BASE...HEAD|PR": (
        r"#\d{1,9}|(?!.*(?<!\.)\.\.(?!\.))\w[\w./@+-]*",
        "a commit, BASE...HEAD or a pull request's number",
    ),
    "PATH": (r"(?!(.*/)?\.\.(/|$)).+", "a path from the repository's root, with no `..`"),
    "ENV": (r".+", "an environment's name"),
    "INCIDENT": (r"[0-9a-f]{12}", "an incident's id, from `incidents`"),
}


async def _runs(repo: RepoContext, branch: str = "") -> str:
    runs = await repo.read.latest_runs(LATEST_RUNS, **({"branch": branch} if branch else {}))
    return "\n".join(
        f"{run.id} {run.conclusion or run.status} {run.workflow} {run.head_branch} "
        f"{run.head_sha[:12]} {run.created_at:%Y-%m-%d %H:%M} {shorten(run.display_title, 60)}"
        for run in runs
    )


async def _run(repo: RepoContext, number: str) -> str:
    run = await repo.read.workflow_run(int(number))
    jobs = sorted(await repo.read.jobs(run.id), key=lambda job: not job.failed_step)
    lines = (
        f"job {job.id} {job.conclusion or 'unfinished'} {job.name}"
        + (f", at step: {job.failed_step}" if job.failed_step else "")
        for job in jobs
    )
    state = f"attempt {run.run_attempt}: {run.conclusion or run.status}"
    return "\n".join([f"{run.workflow} on {run.head_branch} at {run.head_sha}, {state}", *lines])


async def _log(repo: RepoContext, job: str) -> str:
    with TemporaryFile() as log:
        await repo.read.save_log(int(job), log)
        found = await asyncio.to_thread(triage, log, (), repo.redactor)
    return describe_failures(found.failures, found.command, found.excerpt)


async def _file(repo: RepoContext, path: str, ref: str = "", first_line: str = "1") -> str:
    path = normpath(f"/{path}").lstrip("/")
    content = await repo.read.content(path, ref or repo.repository.default_branch)
    if isinstance(content, list):
        return "\n".join(content)
    text = content.decode(errors="replace")
    return await asyncio.to_thread(code.file_lines, text, repo.redactor, path, int(first_line))


async def _diff(repo: RepoContext, what: str, path: str = "") -> str:
    base, is_range, head = what.partition("...")
    if re.fullmatch(r"#\d+|\d{1,6}", what):
        pull = await repo.read.pull(int(what.removeprefix("#")))
        changes = await repo.read.changes_between(pull.base.sha, pull.head.sha)
    elif is_range:
        changes = await repo.read.changes_between(base, head)
    else:
        changes = await repo.read.changes_in(what)
    commits = (f"{one.sha[:12]} {one.subject}" for one in changes.commits[-LATEST_COMMITS:])
    patches = await asyncio.to_thread(code.diff, changes.diff, repo.redactor, path)
    return "\n".join([*commits, patches])


async def _deployments(repo: RepoContext, environment: str = "") -> str:
    async def describe(deployment: Deployment) -> str:
        statuses = await repo.read.deployment_statuses(deployment.id)
        last = max(statuses, key=lambda status: status.id, default=None)
        state = f"{last.state} {last.description} {last.log_url}" if last else "pending"
        made = f"{deployment.ref} {deployment.sha[:12]} {deployment.created_at:%Y-%m-%d %H:%M}"
        return f"{deployment.environment} {made} {state}".rstrip()

    filters = {"environment": environment} if environment else {}
    deployments = await repo.read.latest_deployments(LATEST_DEPLOYMENTS, **filters)
    return "\n".join(await asyncio.gather(*map(describe, deployments)))


async def _incidents(repo: RepoContext, wanted: str = "") -> str:
    if not wanted:
        return "\n".join(map(incident_line, await repo.store.incidents.still_open()))
    incident = await repo.store.incidents.get(wanted)
    return describe_incident(repo.repository.full_name, incident) if incident else ""


@dataclass(frozen=True)
class _Command:
    read: Callable[..., Awaitable[str]]
    operands: str
    hint: str = "ask for less"


_COMMANDS = {
    "runs": _Command(_runs, "[BRANCH]"),
    "run": _Command(_run, "ID"),
    "log": _Command(_log, "JOB"),
    "file": _Command(_file, "PATH [REF] [FIRST_LINE]"),
    "diff": _Command(_diff, "SHA|BASE...HEAD|PR [PATH]", "add a PATH"),
    "deployments": _Command(_deployments, "[ENV]"),
    "incidents": _Command(_incidents, "[INCIDENT]"),
}
_USAGE = ", ".join(f"`{verb} REPO {command.operands}`" for verb, command in _COMMANDS.items())


@dataclass(frozen=True)
class GitHubSource(ToolSource):
    repositories: list[str]
    find: FindRepo
    name = "github"

    @property
    def description(self) -> str:
        return (
            f"Read GitHub: {_USAGE}. `run` lists jobs; `log` gives a job's failure; `file` also "
            "lists a folder; `incidents` are the failures that Autofix has open. "
            f"REPO is one of: {self._listed}."
        )

    @property
    def _listed(self) -> str:
        return shorten(", ".join(self.repositories), 300)

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, self.name)
        if len(words) < 2 or words[0] not in _COMMANDS:
            raise RefusedError(f"GitHub is only read. Use {_USAGE}.")
        verb, repository, *operands = words
        command, names = _COMMANDS[verb], _COMMANDS[verb].operands.split()
        if not sum(not name.startswith("[") for name in names) <= len(operands) <= len(names):
            raise RefusedError(f"Write it as `{verb} REPO {command.operands}`, with no flags.")
        if not covers(self.repositories, checked(repository, REPOSITORY_NAME, "owner/name")):
            raise RefusedError(f"{repository} is not available here. Use one of: {self._listed}.")
        for name, operand in zip(names, operands, strict=False):
            checked(operand, *_VALUES[name.strip("[]")])
        if verb == "file" and code.holds_credentials(normpath(operands[0])):
            raise RefusedError(
                "That file may hold credentials. Read the code that uses it instead."
            )

        async def fetch() -> str:
            try:
                return await command.read(await self.find(repository), *operands) or "None found."
            except (RefusedError, UnavailableError, UnreadableLog) as error:
                raise CallFailedError(str(error)) from None

        return CheckedCall(shlex.join([self.name, *words]), fetch, hint=command.hint)


def build(context: ToolContext) -> GitHubSource | None:
    find = context.find_repo
    return GitHubSource(context.grant.repositories, find) if find else None
