"""Runs a command once on a fresh copy, and notes what it showed."""

import asyncio
import re
import secrets
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files

from app.domain.fixing import Journal, ProofEntry, Step
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.environment.steps import without_root
from rules.evidence import Cause, Failure, Triage
from rules.results import Results, own_name, read_results
from rules.secrets import Redactor
from rules.triage import UnreadableLog, triage
from sandbox.protocol import MB, FileError, Result, Stop, Workspace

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


@dataclass(frozen=True)
class CheckExecution:
    script: Script
    exit: int
    output: str
    """Redacted."""
    seconds: float
    stopped: Stop | None
    triage: Triage
    tests: Results
    seed: int
    """Of Python's hashes. Runs that share it see sets in the same order."""
    root: str
    """Where the command saw the repository."""

    @property
    def is_green(self) -> bool:
        """An exit status is easily forced, so the runner's own account must agree with it."""
        return self.exit == 0 and not self.tests.failing

    @property
    def is_static(self) -> bool:
        """Whether the tool that failed only reads the code."""
        cause = self.triage.failures[0].cause
        return cause in (Cause.COMPILE, Cause.TYPES, Cause.LINT, Cause.FORMAT)


def new_seed() -> int:
    return secrets.randbits(32)


async def observe(
    environment: Environment,
    script: Script,
    *,
    redactor: Redactor,
    patch: str = "",
    files: Mapping[str, str] | None = None,
    seed: int | None = None,
) -> CheckExecution:
    """`files` are written over the patched copy. Raises PatchError."""
    async with environment.copy(patch) as workspace:
        for path, text in (files or {}).items():
            await workspace.write(path, text.encode(errors="surrogateescape"))
        return await observe_in(environment, workspace, script, redactor, seed)


async def observe_in(
    environment: Environment,
    workspace: Workspace,
    script: Script,
    redactor: Redactor,
    seed: int | None = None,
) -> CheckExecution:
    seed = new_seed() if seed is None else seed
    result, tests = await record(environment, workspace, script, seed)
    output = await asyncio.to_thread(redactor.redact, result.output)
    seen = _unexplained("The command passed")
    if result.exit or tests.failing:
        seen = await asyncio.to_thread(_explain, output, script.run)
    return CheckExecution(
        script,
        result.exit,
        output,
        result.seconds,
        result.stopped,
        seen,
        tests,
        seed,
        workspace.root,
    )


def _explain(output: str, command: str) -> Triage:
    try:
        return triage(output.encode(errors="replace"), command=command)
    except UnreadableLog:
        return _unexplained("The command failed and printed no text")


def _unexplained(summary: str) -> Triage:
    return Triage((Failure(Cause.UNKNOWN, summary),), ())


_HEAD_CHARS = 2_000
_TAIL_CHARS = 10_000


class CheckRunner:
    def __init__(self, environment: Environment, journal: Journal, redactor: Redactor) -> None:
        self._environment = environment
        self._journal = journal
        self._redactor = redactor
        self._done: list[tuple[Script, str, CheckExecution]] = []
        self._seed = new_seed()
        self.entries: list[ProofEntry] = []

    @property
    def builds(self) -> bool:
        """Whether set-up builds the project before the command runs."""
        return bool(self._environment.builds)

    def known(self, run: CheckExecution) -> CheckExecution:
        """Takes in a run on the unpatched code."""
        self._done.append((run.script, "", run))
        self._seed = run.seed
        self.show(run, patched=False)
        return run

    def reseed(self) -> None:
        """Runs share their seed until this is called, so that luck cannot tell them apart."""
        self._seed = new_seed()

    async def once(self, script: Script, patch: str, what: str, *, patched: bool) -> CheckExecution:
        """Never the same command on the same files twice."""
        for done_script, done_patch, run in self._done:
            if (done_script, done_patch) == (script, patch):
                return run
        await self.progress(f"Running {script.run} {what}")
        run = await self.again(script, patch)
        self._done.append((script, patch, run))
        self.show(run, patched=patched)
        return run

    async def again(
        self, script: Script, patch: str, files: Mapping[str, str] | None = None
    ) -> CheckExecution:
        return await observe(
            self._environment,
            script,
            patch=patch,
            files=files,
            seed=self._seed,
            redactor=self._redactor,
        )

    async def progress(self, note: str) -> None:
        await self._journal.progress(Step.PROVE, self._redactor.redact(note))

    def show(self, run: CheckExecution, *, patched: bool, note: str = "") -> None:
        self.entries.append(
            ProofEntry(
                command=self._redactor.redact(
                    f"{run.script.run}  # {note}" if note else run.script.run
                ),
                when="after" if patched else "before",
                exit=run.exit,
                output=_shortened(without_root(run.output, run.root)),
            )
        )


def _shortened(output: str) -> str:
    left_out = len(output) - _HEAD_CHARS - _TAIL_CHARS
    if left_out <= 0:
        return output
    return f"{output[:_HEAD_CHARS]}\n[{left_out:,} characters left out]\n{output[-_TAIL_CHARS:]}"
