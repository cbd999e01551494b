"""The `bitbucket` tool: reads pipelines, their logs, files and diffs."""

import json
import re
import shlex
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from app.errors import RefusedError
from app.settings.tools import covers, overlap
from app.tools.atlassian.api import AtlassianApi, Query, query_of
from app.tools.tool import (
    AccessCheck,
    CallFailedError,
    CheckedCall,
    ToolContext,
    ToolSource,
    checked,
    split_words,
)
from rules.compact import atlassian, code
from rules.secrets import Redactor

MAX_PIPELINES = 15
MAX_STEPS = 100

_USAGE = (
    "`pipelines REPO [BRANCH]`, `steps REPO NUMBER`, `log REPO NUMBER [STEP]` (the failed step's, "
    "explained), `file REPO REF PATH [FIRST_LINE]`, `diff REPO COMMIT|NEW..OLD|#PR [PATH]`"
)
_REF = r"\w(?:[\w/+-]|\.(?!\.))*"

_FetchAndCompact = tuple[Callable[[], Awaitable[str]], Callable[[str, Redactor], str]]


@dataclass(frozen=True)
class Bitbucket(ToolSource):
    api: AtlassianApi
    repositories: Sequence[str]
    name = "bitbucket"

    @property
    def description(self) -> str:
        return f"Read Bitbucket: {_USAGE}. REPO: {', '.join(self.repositories)}."

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, self.name)
        if len(words) < 2:
            raise RefusedError(f"Use {_USAGE}.")
        verb, repository, *operands = words
        checked(repository, r"\w[\w-]*/\w[\w.-]*", "workspace/repository")
        if not covers(self.repositories, repository):
            raise RefusedError(
                f"{repository} may not be read. Use one of: {', '.join(self.repositories)}."
            )
        fetch, compact = self._parse(f"/repositories/{repository}", verb, operands)
        return CheckedCall(
            shlex.join([self.name, *words]), fetch, compact, "give a PATH or a BRANCH"
        )

    def access_checks(self) -> Iterator[AccessCheck]:
        for name in self.repositories:
            path = f"/repositories/{name.partition('/')[0] if '*' in name else name}"
            yield AccessCheck(f"Bitbucket's {name}", partial(self.api.json, path), self.api.advice)

    def _parse(self, root: str, verb: str, operands: list[str]) -> _FetchAndCompact:
        match verb, operands:
            case "pipelines", [] | [_]:
                branch = checked("".join(operands), f"({_REF})?", "a branch")
                return partial(self._pipelines, root, branch), atlassian.pipelines
            case "steps", [number]:
                return partial(self._steps, _pipeline_path(root, number)), atlassian.steps
            case "log", [number, *step]:
                fetch = partial(self._log, _pipeline_path(root, number), " ".join(step))
                return fetch, code.explain_log
            case "file", [ref, path, *line] if len(line) <= 1:
                first_line = int(checked("".join(line) or "1", r"\d{1,7}", "a line's number"))
                checked(ref, _REF, "a branch, tag or commit")
                fetch = partial(self._file, root, ref, _checked_path(path))
                return fetch, partial(code.file_lines, path=path, first_line=first_line)
            case "diff", [spec] | [spec, _]:
                only = _checked_path(operands[1]) if operands[1:] else ""
                return partial(self.api.text, _diff_path(root, spec)), partial(code.diff, only=only)
        raise RefusedError(f"Bitbucket is only read. Use {_USAGE}.")

    async def _pipelines(self, root: str, branch: str) -> str:
        query: dict[str, str | int] = {"sort": "-created_on", "pagelen": MAX_PIPELINES}
        if branch:
            query["target.branch"] = branch
        path = f"{root}/pipelines/"
        return await self.api.pages(path, query, "values", MAX_PIPELINES, _next_page)

    async def _steps(self, pipeline: str) -> str:
        query = {"pagelen": MAX_STEPS}
        return await self.api.pages(f"{pipeline}/steps/", query, "values", MAX_STEPS, _next_page)

    async def _log(self, pipeline: str, wanted: str) -> str:
        steps = json.loads(await self._steps(pipeline))["values"]
        for number, step in enumerate(steps, 1):
            names = (str(number), step.get("name", "").lower(), step["uuid"])
            if wanted.lower() in names if wanted else atlassian.has_failed(step):
                return await self.api.text(f"{pipeline}/steps/{quote(step['uuid'], safe='')}/log")
        problem = f"There is no step {wanted}." if wanted else "No step failed."
        raise CallFailedError(f"{problem} Use `steps`, and give a step's number.")

    async def _file(self, root: str, ref: str, path: str) -> str:
        if "/" in ref:  # in the file's address, it would be read as the start of the path
            ref = (await self.api.json(f"{root}/refs/branches/{quote(ref)}"))["target"]["hash"]
        return await self.api.text(f"{root}/src/{quote(ref, safe='')}/{quote(path)}")


def build(context: ToolContext) -> Bitbucket | None:
    site = context.settings.tools.bitbucket
    if not site or not (repositories := overlap(site.repositories, context.grant.bitbucket)):
        return None
    api = AtlassianApi("Bitbucket", site, context.variables.bitbucket_token)
    return Bitbucket(api, repositories)


def _pipeline_path(root: str, number: str) -> str:
    name = checked(number.lstrip("#"), r"\d{1,9}|\{[0-9a-f-]{36}\}", "a pipeline's number")
    return f"{root}/pipelines/{quote(name)}"


def _diff_path(root: str, spec: str) -> str:
    if re.fullmatch(r"#[0-9]{1,9}", spec):
        return f"{root}/pullrequests/{spec[1:]}/diff"
    checked(spec, rf"{_REF}(\.\.{_REF})?", "a commit, NEW..OLD or #PR")
    return f"{root}/diff/{quote(spec, safe='')}"


def _checked_path(path: str) -> str:
    if {"", ".", ".."} & set(path.split("/")):
        raise RefusedError("Give a file's path from the repository's root, with no `..`.")
    if code.holds_credentials(path):
        raise RefusedError(f"{path} may hold credentials. Read the code that uses it instead.")
    return path


def _next_page(page: Any) -> Query | None:
    return query_of(page.get("next"))
