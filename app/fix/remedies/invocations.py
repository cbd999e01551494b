"""Turns the command with which a check ran a tool into the one with which the tool repairs.

Keeping the check's launcher and options keeps the project's version and settings of the tool.
"""

import re
from collections.abc import Sequence
from shlex import join, quote

from app.fix.remedies.tools import Fixer, Locker
from app.fix.replay.commands import ShellCommand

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
    folders = (call.files.directory for call in check if call.text.split()[0] == locker.tool)
    return _within(next(folders, directory), locker.command)


def _within(directory: str, command: str) -> str:
    return f"cd -- {quote(directory)} || exit\n{command}"


def _fixing(fixer: Fixer, call: ShellCommand) -> str | None:
    start = re.compile(rf"(?:{fixer.invocation})(?:@\S+)?(?: (?:ci|check|lint|format))?(?!\S)")
    substituted = re.search(rf"[$<]\(({start.pattern}[^()]*)\)", call.written)
    if call.followed or not (substituted or start.match(call.tool)):
        return None
    command = substituted[1] if substituted else call.written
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
