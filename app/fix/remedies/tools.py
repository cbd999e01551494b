"""The tools that can repair their own complaints, in the order in which they run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from shlex import join, quote

from app.fix.replay.commands import ShellCommand


@dataclass(frozen=True)
class Fixer:
    """Rewrites source files. It is run as the check runs it, with other flags."""

    tool: str
    invocation: str
    """A pattern for how the check's command for this tool starts."""
    checking_flags: str
    """A pattern for the flags that keep it from writing."""
    fixing_flag: str
    plain: str
    """The command to give the files to, where the check's own is out of sight."""
    formats: bool = True


@dataclass(frozen=True)
class Locker:
    """Brings a lockfile in line with its manifest, and upgrades nothing that still fits."""

    tool: str
    command: str
    files: tuple[str, ...]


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


# Where `npm run`, tox or a Makefile would have found the tool.
_PROJECT_PATH = """\
for bin in "$GITHUB_WORKSPACE"/node_modules/.bin "$PWD"/node_modules/.bin; do PATH=$bin:$PATH; done
for bin in "$PWD"/{.venv,venv,.tox/*,.nox/*}/bin; do PATH=$PATH:$bin; done
"""


def as_checked(fixer: Fixer, check: Sequence[ShellCommand]) -> list[str]:
    commands = {(call.files.directory, _fixing(fixer, call)): None for call in check}
    return [_within(directory, _PROJECT_PATH + run) for directory, run in commands if run]


def plainly(fixer: Fixer, directory: str, paths: Sequence[str]) -> str:
    files = join(f"./{path}" if path.startswith("-") else path for path in paths) or "."
    return _within(directory, f"{_PROJECT_PATH}{fixer.plain} {files}")


def locking(locker: Locker, check: Sequence[ShellCommand], directory: str) -> str:
    folders = (call.files.directory for call in check if call.words[0] == locker.tool)
    return _within(next(folders, directory), locker.command)


def _within(directory: str, command: str) -> str:
    return f"cd -- {quote(directory)} || exit\n{command}"


def _fixing(fixer: Fixer, call: ShellCommand) -> str | None:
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
