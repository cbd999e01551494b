"""Runs checks on fresh copies of the project, and records their output and per-test results."""

import asyncio
import re
import secrets
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import resources

from app.domain.fix import Journal, ProofEntry, Step
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.environment.steps import read_or_empty, without_root
from rules.evidence import Cause, Failure, Triage
from rules.results import Results, own_name, read_results
from rules.secrets import Redactor
from rules.triage import UnreadableLog, triage
from sandbox.protocol import MB, Result, Stop, Workspace

_RECORDER = "/tmp/.autofix"
_REPORTS = ("output", "junit", "jest", "tap", "found")
_LARGEST_REPORT = 64 * MB
_MOST_SELECTED = 50
_REPORT_NOTICE = r"(?m)^.{0,60}(?:generated xml file:|written to:?) \S*/\.autofix/.*\n"
_HEAD_CHARS = 2_000
_TAIL_CHARS = 10_000


@dataclass(frozen=True)
class CheckExecution:
    """What one run of a check showed."""

    check: "Check"
    exit: int
    output: str
    """Redacted."""
    seconds: float
    stopped: Stop | None
    triage: Triage
    tests: Results
    seed: int
    """Python's hash seed. Runs that share it see sets in the same order."""
    root: str
    """The repository's path in the sandbox."""

    @property
    def is_green(self) -> bool:
        """Whether it passed. An exit status is easily forced, so the test results must agree."""
        return self.exit == 0 and not self.tests.failing

    @property
    def is_static(self) -> bool:
        """Whether the tool that failed only reads the code."""
        cause = self.triage.failures[0].cause
        return cause in (Cause.COMPILE, Cause.TYPES, Cause.LINT, Cause.FORMAT)


@dataclass(frozen=True)
class Check(ABC):
    """Something that passes or fails on a copy of the project: a command, or a service's launch."""

    environment: Environment
    redactor: Redactor

    @property
    @abstractmethod
    def name(self) -> str:
        """What people and the model are shown: a command's own text, or else a description."""

    @property
    def directory(self) -> str:
        return "."

    @property
    def not_replayed(self) -> list[str]:
        """How running it here has differed from the run that failed."""
        return self.environment.recipe.not_replayed

    def only(self, tests: Iterable[str]) -> "Check":
        """The check, asked to run just these tests. Not every test runner can be."""
        return self

    async def run(
        self, patch: str = "", files: Mapping[str, str] | None = None, seed: int | None = None
    ) -> CheckExecution:
        """Runs it on a fresh copy with the patch, and `files` written on top. Raises PatchError."""
        async with self.environment.copy(patch) as workspace:
            for path, text in (files or {}).items():
                await workspace.write(path, text.encode(errors="surrogateescape"))
            return await self.run_in(workspace, seed)

    async def run_in(self, workspace: Workspace, seed: int | None = None) -> CheckExecution:
        """Runs it in a workspace where no check has run yet."""
        seed = _new_seed() if seed is None else seed
        result, tests = await self.execute(workspace, seed)
        output = await asyncio.to_thread(self.redactor.redact, result.output)
        triaged = _unexplained("The command passed")
        if result.exit or tests.failing:
            triaged = await asyncio.to_thread(_triage, output, self.name)
        return CheckExecution(
            self,
            result.exit,
            output,
            result.seconds,
            result.stopped,
            triaged,
            tests,
            seed,
            workspace.root,
        )

    @abstractmethod
    async def execute(self, workspace: Workspace, seed: int) -> tuple[Result, Results]: ...


@dataclass(frozen=True)
class CommandCheck(Check):
    """A script, run so that its test runner, however deeply wrapped, reports on each test."""

    script: Script

    @property
    def name(self) -> str:
        return self.script.run

    @property
    def directory(self) -> str:
        return self.script.directory

    def only(self, tests: Iterable[str]) -> Check:
        names = {own_name(test) for test in tests}
        if not 0 < len(names) <= _MOST_SELECTED:
            return self
        # A wildcard for the rest saves escaping a title for each runner's kind of pattern.
        selected = "|".join(sorted(re.sub(r"[^A-Za-z0-9_]+", ".+", name) for name in names))
        variables = self.script.environment | {"AUTOFIX_ONLY": selected}
        return replace(self, script=self.script.model_copy(update={"environment": variables}))

    async def execute(self, workspace: Workspace, seed: int) -> tuple[Result, Results]:
        """Runs the script under `recorder/record.sh`, and reads the reports that this leaves."""
        for file in (resources.files("app.fix.proof") / "recorder").iterdir():
            name = file.name.removesuffix(".txt")
            await workspace.write(f"{_RECORDER}/{name}", file.read_bytes())
        recorder = f"bash {_RECORDER}/record.sh {shlex.quote(workspace.root)} {seed}"
        script = self.script.model_copy(update={"shell": f"{recorder} {self.script.shell}"})
        result = await self.environment.run(workspace, script)
        reports = {
            name: await read_or_empty(workspace, f"{_RECORDER}/{name}", _LARGEST_REPORT)
            for name in _REPORTS
        }
        # The sandbox's output is cut in the middle, where a large suite names most of its tests.
        output = reports.pop("output") or result.output
        tests = await asyncio.to_thread(read_results, output, root=workspace.root, **reports)
        return replace(result, output=re.sub(_REPORT_NOTICE, "", result.output)), tests


def project_check(environment: Environment, redactor: Redactor) -> CommandCheck | None:
    """The recipe's check, where it has one."""
    script = environment.recipe.check
    return CommandCheck(environment, redactor, script) if script else None


class CheckRunner:
    """Runs the checks of one proof with a shared seed, and lists the runs that people see."""

    def __init__(self, journal: Journal, redactor: Redactor) -> None:
        self._journal = journal
        self._redactor = redactor
        self._done: list[tuple[Check, str, CheckExecution]] = []
        self._seed = _new_seed()
        self.entries: list[ProofEntry] = []

    def start_from(self, baseline: CheckExecution) -> None:
        """Takes a run on the unpatched code as the first entry, and adopts its seed."""
        self._done.append((baseline.check, "", baseline))
        self._seed = baseline.seed
        self.add_entry(baseline, patched=False)

    def reseed(self) -> None:
        """Starts a new round. Within one, the order of sets cannot tell two runs apart."""
        self._seed = _new_seed()

    async def run(
        self, check: Check, patch: str, files: Mapping[str, str] | None = None
    ) -> CheckExecution:
        return await check.run(patch, files, self._seed)

    async def run_once(
        self, check: Check, patch: str, description: str, *, patched: bool
    ) -> CheckExecution:
        """Runs a check and adds its entry, unless it has already run with this patch."""
        for done_check, done_patch, execution in self._done:
            if (done_check, done_patch) == (check, patch):
                return execution
        await self.progress(f"Running {check.name} {description}")
        execution = await self.run(check, patch)
        self._done.append((check, patch, execution))
        self.add_entry(execution, patched=patched)
        return execution

    async def progress(self, note: str) -> None:
        await self._journal.progress(Step.PROVE, self._redactor.redact(note))

    def add_entry(self, execution: CheckExecution, *, patched: bool, note: str = "") -> None:
        name = execution.check.name
        self.entries.append(
            ProofEntry(
                command=self._redactor.redact(f"{name}  # {note}" if note else name),
                when="after" if patched else "before",
                exit=execution.exit,
                output=_shortened(without_root(execution.output, execution.root)),
            )
        )


def _new_seed() -> int:
    return secrets.randbits(32)


def _triage(output: str, command: str) -> Triage:
    try:
        return triage(output.encode(errors="replace"), command=command)
    except UnreadableLog:
        return _unexplained("The command failed and printed no text")


def _unexplained(summary: str) -> Triage:
    return Triage((Failure(Cause.UNKNOWN, summary),), ())


def _shortened(output: str) -> str:
    left_out = len(output) - _HEAD_CHARS - _TAIL_CHARS
    if left_out <= 0:
        return output
    return f"{output[:_HEAD_CHARS]}\n[{left_out:,} characters left out]\n{output[-_TAIL_CHARS:]}"
