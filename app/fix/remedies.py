"""Lets a formatter, linter or package manager repair what it reported, with no model."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from shlex import join, quote

from app.domain.fix import ChangeSummary
from app.fix.environment import Environment
from app.fix.proof.failures import findings_of
from app.fix.replay.commands import ShellCommand
from rules.evidence import Failure
from rules.patch import FilePatch, parse_patch, render_patch
from sandbox.egress.path_tokens import PLACEHOLDER
from sandbox.protocol import PatchError, Workspace

MAX_NAMED_FILES = 10

_SNAPSHOT = re.compile(r"(^|/)__snapshots__/|\.(snap|ambr|golden)$")
_LOOPBACK = re.compile(r"//(127\.0\.0\.1|localhost):\d+")


# Where `npm run`, tox or a Makefile would have found the tool.
_PROJECT_PATH = """\
for bin in "$GITHUB_WORKSPACE"/node_modules/.bin "$PWD"/node_modules/.bin; do PATH=$bin:$PATH; done
for bin in "$PWD"/{.venv,venv,.tox/*,.nox/*}/bin; do PATH=$PATH:$bin; done
"""


@dataclass(frozen=True)
class Fixer:
    """Rewrites source files. It is run as the check runs it, with other flags."""

    tool: str
    invocation: str
    """A pattern for how the check's command for this tool starts."""
    checking_flags: str
    """A pattern for the flags that keep it from writing."""
    fixing_flag: str
    fallback: str
    """The command to give the files to, where the check's own cannot be found."""
    formats: bool = True


@dataclass(frozen=True)
class Locker:
    """Brings a lockfile in line with its manifest, and upgrades nothing that still fits."""

    tool: str
    command: str
    files: tuple[str, ...]


# Tools run in the order of these two tables.
LOCKERS = {
    "npm-lock": Locker(
        "npm",
        "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
        ("package-lock.json", "npm-shrinkwrap.json"),
    ),
    "pnpm-lock": Locker(
        "pnpm",
        "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
        ("pnpm-lock.yaml",),
    ),
    "uv-lock": Locker("uv", "env -u UV_FROZEN -u UV_LOCKED uv lock", ("uv.lock",)),
    # Poetry 1 upgrades everything unless it is told not to; Poetry 2 has no such flag.
    "poetry-lock": Locker(
        "poetry",
        "poetry lock $(poetry lock --help | grep -om1 -- --no-update)",
        ("poetry.lock",),
    ),
    "cargo-lock": Locker("cargo", "cargo update --workspace", ("Cargo.lock",)),
    "go-mod-tidy": Locker("go", "go mod tidy", ("go.mod", "go.sum")),
}

FIXERS = {
    "ruff-check": Fixer(
        "ruff", r"ruff(@\S+)? check", "--no-fix|--diff", "--fix", "ruff check --fix", formats=False
    ),
    "eslint": Fixer("eslint", "eslint", "--fix-dry-run", "--fix", "eslint --fix", formats=False),
    "biome": Fixer("biome", "(@biomejs/)?biome", "", "--write", "biome check --write"),
    "pre-commit": Fixer("pre-commit", "pre-commit|prek", "", "", "pre-commit run --files"),
    "isort": Fixer("isort", "isort", "--check(-only)?|-c|--diff|--df", "", "isort"),
    "ruff-format": Fixer("ruff", r"ruff(@\S+)? format", "--check|--diff", "", "ruff format"),
    "black": Fixer("black", "black", "--check|--diff", "", "black"),
    "prettier": Fixer(
        "prettier", "prettier", "--check|-c|--list-different|-l", "--write", "prettier --write"
    ),
    "gofmt": Fixer("gofmt", "gofmt", "-l|-d", "-w", "gofmt -w"),
    "rustfmt": Fixer("rustfmt", "cargo fmt|rustfmt", "--check", "", "cargo fmt --all --"),
}


@dataclass(frozen=True)
class Repair:
    patch: str
    tool: str
    change: ChangeSummary


async def find_repair(environment: Environment, failures: Sequence[Failure]) -> Repair | None:
    """A patch, not yet proven. None where no finding has a remedy, or it changes nothing."""
    paths_by_remedy: dict[str, list[str]] = {}
    for finding in findings_of(failures):
        if finding.remedy in FIXERS or finding.remedy in LOCKERS:
            paths = paths_by_remedy.setdefault(str(finding.remedy), [])
            paths += [posixpath.normpath(finding.path)] if finding.path else []
    if not paths_by_remedy:
        return None
    async with environment.copy() as workspace:
        repairer = _Repairer(environment, workspace)
        try:
            await repairer.repair(paths_by_remedy)
        except PatchError:  # a tool left something that no patch can hold
            return None
    if not repairer.kept:
        return None
    tool = " and ".join(dict.fromkeys(repairer.tools))
    return Repair(render_patch(repairer.kept.values()), tool, _describe(tool, list(repairer.kept)))


class _Repairer:
    """Runs tools one after another on one copy, and collects the changes worth keeping."""

    def __init__(self, environment: Environment, workspace: Workspace) -> None:
        self.kept: dict[str, FilePatch] = {}
        self.tools: list[str] = []
        self._environment = environment
        self._workspace = workspace
        self._commands = environment.check_commands
        self._directory = check.directory if (check := environment.recipe.check) else "."
        self._changes: dict[str, FilePatch] = {}

    async def repair(self, paths_by_remedy: dict[str, list[str]]) -> None:
        for name, locker in LOCKERS.items():
            if name in paths_by_remedy:
                await self._lock(locker)
        linted: list[str] = []
        for name, fixer in FIXERS.items():
            if name in paths_by_remedy:
                await self._fix(fixer, paths_by_remedy[name])
                linted += [] if fixer.formats else self.kept
            if linted and fixer.formats:
                # A lint fix may leave lines that the check's formatter would complain of next.
                await self._run(fixer, _commands_from_check(fixer, self._commands), linted)

    async def _lock(self, locker: Locker) -> None:
        folders = (call.files.directory for call in self._commands if call.words[0] == locker.tool)
        command = _within(next(folders, self._directory), locker.command)
        changed = await self._changed_by([command], online=True)
        locks = [file for file in changed if posixpath.basename(file.path) in locker.files]
        lines = (line for file in locks for hunk in file.hunks for line in hunk.lines)
        # The proxy's address, and what it puts for a token, mean nothing outside the sandbox.
        added = [line for line in lines if line[0] == "+"]
        if not any(_LOOPBACK.search(line) or PLACEHOLDER in line for line in added):
            self._keep(locker.tool, locks)

    async def _fix(self, fixer: Fixer, paths: list[str]) -> None:
        if not await self._run(fixer, _commands_from_check(fixer, self._commands), paths):
            files = join(f"./{path}" if path.startswith("-") else path for path in paths) or "."
            fallback = _within(self._directory, f"{_PROJECT_PATH}{fixer.fallback} {files}")
            await self._run(fixer, [fallback], paths)

    async def _run(self, fixer: Fixer, commands: list[str], paths: list[str]) -> bool:
        """Keeps the changes to `paths`, or all where it is empty. Returns whether there are any."""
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
            script = self._environment.script(command)
            await self._environment.run(self._workspace, script, online=online)
        before, patch = self._changes, await self._workspace.diff()
        self._changes = {file.path: file for file in (parse_patch(patch) if patch else ())}
        return [file for path, file in self._changes.items() if before.get(path) != file]

    def _keep(self, tool: str, files: list[FilePatch]) -> None:
        self.kept |= {file.path: file for file in files}
        self.tools += [tool] if files else []


def _commands_from_check(fixer: Fixer, check: Sequence[ShellCommand]) -> list[str]:
    """The check's own calls of a tool, made to write. They keep its version and settings."""
    commands = {(call.files.directory, _fixing_command(fixer, call)): None for call in check}
    return [_within(directory, _PROJECT_PATH + run) for directory, run in commands if run]


def _within(directory: str, command: str) -> str:
    return f"cd -- {quote(directory)} || exit\n{command}"


def _fixing_command(fixer: Fixer, call: ShellCommand) -> str | None:
    start = re.compile(rf"(?:{fixer.invocation})(?:@\S+)?(?: (?:ci|check|lint|format))?(?!\S)")
    if call.followed or not start.match(call.tool):
        return None
    command = call.written
    if fixer.checking_flags:
        command = re.sub(rf" (?:{fixer.checking_flags})(?!\S)", "", command)
    if not fixer.fixing_flag or fixer.fixing_flag in command.split():
        return command
    if not (mentions := list(start.finditer(command))):
        return None
    # The first mention may be a launcher's `--with ruff`, and a later one a file's name.
    found = next((m for m in mentions if not command[: m.start()].endswith("with ")), mentions[0])
    head = re.sub(r" ci$", " check", command[: found.end()])  # `biome ci` never writes
    return f"{head} {fixer.fixing_flag}{command[found.end() :]}"


def _is_same(path: str, reported: str) -> bool:
    """Whether a tool means this file, by a path from its own folder or an absolute one."""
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
