"""Runs a script so that its runner, however deeply wrapped, tells of each test."""

import asyncio
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files

from app.domain.recipe import Script
from app.fix.environment import Environment
from rules.results import Results, own_name, read_results
from sandbox.protocol import MB, FileError, Result, Workspace

_FOLDER = "/tmp/.autofix"
_LARGEST_REPORT = 64 * MB
_MOST_CHOSEN = 50
_REPORT_NOTICE = r"(?m)^.{0,60}(?:generated xml file:|written to:?) \S*/\.autofix/.*\n"


async def record(
    environment: Environment, workspace: Workspace, script: Script, seed: int
) -> tuple[Result, Results]:
    """Once in each workspace."""
    for file in (files("app.fix.proof") / "recorder").iterdir():
        await workspace.write(f"{_FOLDER}/{file.name.removesuffix('.txt')}", file.read_bytes())
    shell = f"bash {_FOLDER}/record.sh {shlex.quote(workspace.root)} {seed} {script.shell}"
    result = await environment.run(workspace, script.model_copy(update={"shell": shell}))
    # What the sandbox returns is cut in the middle, where a large suite names most of its tests.
    output = await _read(workspace, "output") or result.output
    reports = {name: await _read(workspace, name) for name in ("junit", "jest", "tap", "found")}
    tests = await asyncio.to_thread(read_results, output, root=workspace.root, **reports)
    return replace(result, output=re.sub(_REPORT_NOTICE, "", result.output)), tests


def only(script: Script, tests: Iterable[str]) -> Script:
    """The script, with a request to run just these tests. Not every runner can heed it."""
    names = {own_name(test) for test in tests}
    if not 0 < len(names) <= _MOST_CHOSEN:
        return script
    # A wildcard for the rest saves escaping a title for each runner's kind of pattern.
    chosen = "|".join(sorted(re.sub(r"[^A-Za-z0-9_]+", ".+", name) for name in names))
    return script.model_copy(update={"environment": script.environment | {"AUTOFIX_ONLY": chosen}})


async def _read(workspace: Workspace, name: str) -> str:
    with suppress(FileError):
        return (await workspace.read(f"{_FOLDER}/{name}", _LARGEST_REPORT)).decode(errors="replace")
    return ""
