"""Checks that build and start a service, and then run the project's tests."""

import asyncio
import json
import posixpath
import re
import shlex
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import resources

from app.domain.fix import Outcome, RunEnded
from app.domain.recipe import Script
from app.fix.environment.steps import read_or_empty
from app.fix.proof.checks import Check, CheckExecution, project_check
from app.fix.proof.requirements import require_no_regression
from app.settings.services import Service
from rules.results import Results, read_results
from sandbox.protocol import Result, Workspace

STARTED = "autofix: starting "
STAYS_UP_SECONDS = 5
_WITH_START = "Dockerfile.autofix"
_NO_IMAGE = "The service was started in the sandbox, with no image built."
_HEREDOC = re.compile(r"""(?ms)<<-?["']?(\w+)["']?[^\n]*\n.*?^\s*\1$""")


@dataclass(frozen=True)
class Startup:
    """How a Dockerfile says that its image starts."""

    entrypoint: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    port: int | None = None

    @property
    def command(self) -> tuple[str, ...]:
        """Empty where it is left to the base image."""
        return (*self.entrypoint, *self.arguments)


class RegressionError(RunEnded):
    """The launch passes with a patch, but the project's tests do worse."""

    def __init__(self, launch: CheckExecution, tests: CheckExecution, detail: str) -> None:
        names = f"`{launch.check.name}` passes, but `{tests.check.name}` does worse"
        super().__init__(Outcome.UNPROVEN, f"With the patch, {names}. {detail}")
        self.executions = (launch, tests)


@dataclass(frozen=True)
class LaunchCheck(Check):
    service: Service
    dockerfile: str
    """The unpatched text, or empty where the service has none."""
    _tested: dict[str, CheckExecution] = field(default_factory=dict, init=False, compare=False)

    @property
    def starts(self) -> bool:
        """Whether a command that starts the service is known."""
        return bool(self._command(read_startup(self.dockerfile)))

    async def run(
        self, patch: str = "", files: Mapping[str, str] | None = None, seed: int | None = None
    ) -> CheckExecution:
        """Raises RegressionError where a patch that launches makes the project's tests worse."""
        launch = await super().run(patch, files, seed)
        tests = project_check(self.environment, self.redactor)
        if launch.exit or not (patch and tests):
            return launch
        for each in ("", patch):
            self._tested[each] = self._tested.get(each) or await tests.run(each)
        try:
            require_no_regression(self._tested[""], self._tested[patch])
        except RunEnded as ended:
            raise RegressionError(launch, self._tested[patch], ended.reason) from ended
        note = self.redactor.redact(f"`{tests.name}` does no worse than without the patch")
        return replace(launch, output=f"{launch.output.rstrip()}\nautofix: {note}\n")

    async def execute(self, workspace: Workspace, seed: int) -> tuple[Result, Results]:
        result = await self._launch(workspace, await read_dockerfile(workspace, self.service))
        # A Dockerfile may run tests of its own.
        return result, await asyncio.to_thread(read_results, result.output, root=workspace.root)

    @abstractmethod
    async def _launch(self, workspace: Workspace, dockerfile: str) -> Result: ...

    @property
    def _health_path(self) -> str:
        return (self.service.health.path or "/") if self.service.health else ""

    @property
    def _and_request(self) -> str:
        return f" and GET {self._health_path}" if self._health_path else ""

    def _command(self, startup: Startup) -> tuple[str, ...]:
        configured = self.service.launch.command
        return ("/bin/sh", "-c", configured) if configured else startup.command

    def _under_start_script(self, command: tuple[str, ...], startup: Startup) -> list[str]:
        """The arguments that run `command` under `start.sh`, which waits for it to answer."""
        launch, health = self.service.launch, self.service.health
        port = launch.port or startup.port or (health and health.port)
        seconds = launch.seconds if health else STAYS_UP_SECONDS
        variables = ({"PORT": str(port)} if port else {}) | launch.variables
        exports = [f"export {shlex.quote(f'{name}={value}')}" for name, value in variables.items()]
        script = "\n".join([*exports, (resources.files("app.fix.launch") / "start.sh").read_text()])
        # Passed as one line, so that the builder's quotation of it is one line too.
        escaped = script.replace("\\", "\\\\").replace("\n", "\\n")
        run = 'script=$(printf %b "$1"); shift; eval "$script"'
        settings = (str(port), self._health_path, str(seconds))
        return ["/bin/sh", "-c", run, "autofix-start", escaped, *settings, *command]


@dataclass(frozen=True)
class ImageLaunch(LaunchCheck):
    """Starts the service as one more step of its build, with the image's user, folder and files."""

    build_seconds: float

    @property
    def name(self) -> str:
        start = f", start the image{self._and_request}" if self.starts else ""
        return f"build {_dockerfile_path(self.service)}{start}"

    async def _launch(self, workspace: Workspace, dockerfile: str) -> Result:
        startup = read_startup(dockerfile)
        if command := startup.command or self._command(startup):
            dockerfile += f"\n\nRUN {json.dumps(self._under_start_script(command, startup))}\n"
        await workspace.write(_WITH_START, dockerfile.encode())
        result = await workspace.build(_WITH_START, self.service.folder, self.build_seconds)
        lines = result.output.replace(_WITH_START, _dockerfile_path(self.service)).split("\n")
        # The builder quotes the added step in full, as it begins and again where it fails.
        return replace(result, output="\n".join(x for x in lines if "autofix-start" not in x))


class DirectLaunch(LaunchCheck):
    """Starts the service in the ordinary sandbox, with no image."""

    @property
    def name(self) -> str:
        return f"start the service{self._and_request}"

    @property
    def not_replayed(self) -> list[str]:
        return super().not_replayed + ([_NO_IMAGE] if self.dockerfile else [])

    async def _launch(self, workspace: Workspace, dockerfile: str) -> Result:
        startup = read_startup(dockerfile)
        start = shlex.join(self._under_start_script(self._command(startup), startup))
        script = Script(run=start, directory=self.service.folder)
        return await self.environment.run(workspace, script)


async def read_dockerfile(workspace: Workspace, service: Service) -> str:
    return (await read_or_empty(workspace, _dockerfile_path(service))).removeprefix("\ufeff")


def read_startup(dockerfile: str) -> Startup:
    """Reads how the last stage starts, with what it inherits from an earlier one."""
    text = re.sub(r"(?m)^\s*#.*\n", "", _HEREDOC.sub("", dockerfile.replace("\r\n", "\n")))
    stages: dict[str, Startup] = {}
    name, startup = "", Startup()
    for word, rest in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*)", re.sub(r"\\[ \t]*\n", "", text)):
        match word.upper():
            case "FROM":
                stages[name] = startup
                base, *alias = [w for w in rest.lower().split() if not w.startswith("--")] or [""]
                name, startup = "".join(alias[-1:]), stages.get(base, Startup())
            case "ENTRYPOINT":
                startup = replace(startup, entrypoint=_words(rest))
            case "CMD":
                startup = replace(startup, arguments=_words(rest))
            case "EXPOSE" if startup.port is None and (port := re.match(r"\d{1,5}", rest)):
                startup = replace(startup, port=int(port[0]))
    return startup


def _words(instruction: str) -> tuple[str, ...]:
    """A command's arguments. Whatever is not a JSON list of strings is for the shell."""
    with suppress(ValueError, RecursionError):
        words = json.loads(instruction)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return tuple(words)
    return ("/bin/sh", "-c", instruction)


def _dockerfile_path(service: Service) -> str:
    return posixpath.normpath(posixpath.join(service.folder, service.launch.dockerfile))
