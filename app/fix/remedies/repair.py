"""Runs the remedies that findings name, and keeps only what was complained of."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.fixing import ChangeSummary
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.remedies.tools import FIXERS, LOCKERS, Fixer, Locker, as_checked, locking, plainly
from rules.evidence import Failure
from rules.patch import FilePatch, parse_patch, render_patch
from sandbox.egress.path_tokens import PLACEHOLDER
from sandbox.protocol import PatchError, Workspace

MAX_NAMED_FILES = 10

_SNAPSHOT = re.compile(r"(^|/)__snapshots__/|\.(snap|ambr|golden)$")
_LOOPBACK = re.compile(r"//(127\.0\.0\.1|localhost):\d+")


@dataclass(frozen=True)
class Repair:
    patch: str
    tool: str
    change: ChangeSummary


async def find_repair(environment: Environment, failures: Sequence[Failure]) -> Repair | None:
    """A patch, not yet proven. None where no finding has a remedy, or it changes nothing."""
    complaints: dict[str, list[str]] = {}
    for finding in (finding for failure in failures for finding in failure.findings):
        if finding.remedy in FIXERS or finding.remedy in LOCKERS:
            paths = complaints.setdefault(str(finding.remedy), [])
            paths += [posixpath.normpath(finding.path)] if finding.path else []
    if not complaints:
        return None
    async with environment.copy() as workspace:
        bench = _Bench(environment, workspace)
        try:
            await bench.repair(complaints)
        except PatchError:  # a tool left something that no patch can hold
            return None
    if not bench.kept:
        return None
    tool = " and ".join(dict.fromkeys(bench.tools))
    return Repair(render_patch(bench.kept.values()), tool, _describe(tool, list(bench.kept)))


class _Bench:
    """One copy, on which tools work one after another."""

    def __init__(self, environment: Environment, workspace: Workspace) -> None:
        self.kept: dict[str, FilePatch] = {}
        self.tools: list[str] = []
        self._environment = environment
        self._workspace = workspace
        self._check = environment.recipe.check or Script(run="")
        self._changes: dict[str, FilePatch] = {}

    async def repair(self, complaints: dict[str, list[str]]) -> None:
        for name, locker in LOCKERS.items():
            if name in complaints:
                await self._lock(locker)
        linted: list[str] = []
        for name, fixer in FIXERS.items():
            if name in complaints:
                await self._fix(fixer, complaints[name])
                linted += [] if fixer.formats else self.kept
            if linted and fixer.formats:
                # A lint fix may leave lines that the check's formatter would complain of next.
                await self._run(fixer, as_checked(fixer, self._environment.check_commands), linted)

    async def _lock(self, locker: Locker) -> None:
        command = locking(locker, self._environment.check_commands, self._check.directory)
        changed = await self._changed_by([command], online=True)
        locks = [file for file in changed if posixpath.basename(file.path) in locker.files]
        lines = (line for file in locks for hunk in file.hunks for line in hunk.lines)
        # The proxy's address, and what it puts for a token, mean nothing outside the sandbox.
        added = [line for line in lines if line[0] == "+"]
        if not any(_LOOPBACK.search(line) or PLACEHOLDER in line for line in added):
            self._keep(locker.tool, locks)

    async def _fix(self, fixer: Fixer, paths: list[str]) -> None:
        own = as_checked(fixer, self._environment.check_commands)
        if not await self._run(fixer, own, paths):
            await self._run(fixer, [plainly(fixer, self._check.directory, paths)], paths)

    async def _run(self, fixer: Fixer, commands: list[str], paths: list[str]) -> bool:
        """Whether a named file changed. With no names, the tool's own choice stands."""
        changed = [
            file
            for file in await self._changed_by(commands)
            if file.old_path == file.new_path
            and not _SNAPSHOT.search(file.path)
            and (not paths or any(_is_same(file.path, path) for path in paths))
        ]
        self._keep(fixer.tool, changed)
        return bool(changed)

    async def _changed_by(self, commands: list[str], *, online: bool = False) -> list[FilePatch]:
        if not commands:
            return []
        for command in commands:
            script = Script(run=command, environment=self._check.environment)
            await self._environment.run(self._workspace, script, online=online)
        before, patch = self._changes, await self._workspace.diff()
        self._changes = {file.path: file for file in (parse_patch(patch) if patch else ())}
        return [file for path, file in self._changes.items() if before.get(path) != file]

    def _keep(self, tool: str, files: list[FilePatch]) -> None:
        self.kept |= {file.path: file for file in files}
        self.tools += [tool] if files else []


def _is_same(path: str, reported: str) -> bool:
    """A tool names a file from its own folder, or from the root of the machine that it ran on."""
    return f"/{path}".endswith(f"/{reported}") or (
        reported[0] == "/" and reported.endswith(f"/{path}")
    )


def _describe(tool: str, paths: list[str]) -> ChangeSummary:
    named = ", ".join(paths[:MAX_NAMED_FILES])
    if len(paths) > MAX_NAMED_FILES:
        named += f" and {len(paths) - MAX_NAMED_FILES} more files"
    lockfiles = {name for locker in LOCKERS.values() for name in locker.files}
    if all(posixpath.basename(path) in lockfiles for path in paths):
        return ChangeSummary(
            title=f"Bring {posixpath.basename(paths[-1])} up to date",
            summary=f"{tool} updated {named} to match what the project asks for.",
            risks="Dependencies that were not locked before take the newest release that fits.",
        )
    return ChangeSummary(title=f"Apply the fixes of {tool}", summary=f"{tool} rewrote {named}.")
