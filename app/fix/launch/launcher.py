"""Builds and starts a service in a copy of its checkout."""

import json
import posixpath
import shlex
from dataclasses import dataclass, replace
from importlib.resources import files

from app.domain.fixing import LaunchTarget
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.launch.dockerfile import Startup, read_startup
from sandbox.protocol import FileError, Result, Workspace

STARTED = "autofix: starting "
STAYS_UP_SECONDS = 5
_WITH_START = "Dockerfile.autofix"


@dataclass(frozen=True)
class Launcher:
    launching: LaunchTarget
    seconds: float
    """The limit on a command."""

    @property
    def dockerfile(self) -> str:
        service = self.launching.service
        return posixpath.normpath(posixpath.join(service.folder, service.launch.dockerfile))

    @property
    def path(self) -> str:
        health = self.launching.service.health
        return (health.path or "/") if health else ""

    async def read_dockerfile(self, workspace: Workspace) -> str:
        try:
            return (await workspace.read(self.dockerfile)).decode("utf-8-sig", errors="replace")
        except FileError:
            return ""

    def command(self, startup: Startup) -> tuple[str, ...]:
        configured = self.launching.service.launch.command
        return ("/bin/sh", "-c", configured) if configured else startup.command

    async def in_image(self, workspace: Workspace) -> Result:
        """The start is one more step of the build, so it has the image's user, folder and files."""
        text = await self.read_dockerfile(workspace)
        startup = read_startup(text)
        if command := startup.command or self.command(startup):
            text += f"\n\nRUN {json.dumps(self._start(command, startup))}\n"
        await workspace.write(_WITH_START, text.encode())
        result = await workspace.build(_WITH_START, self.launching.service.folder, self.seconds)
        lines = result.output.replace(_WITH_START, self.dockerfile).split("\n")
        # The builder quotes the added step in full, as it begins and again where it fails.
        return replace(result, output="\n".join(x for x in lines if "autofix-start" not in x))

    async def in_workspace(self, environment: Environment, workspace: Workspace) -> Result:
        startup = read_startup(await self.read_dockerfile(workspace))
        start = shlex.join(self._start(self.command(startup), startup))
        return await environment.run(
            workspace, Script(run=start, directory=self.launching.service.folder)
        )

    def _start(self, command: tuple[str, ...], startup: Startup) -> list[str]:
        service = self.launching.service
        port = service.launch.port or startup.port or (service.health and service.health.port)
        seconds = service.launch.seconds if self.path else STAYS_UP_SECONDS
        variables = {"PORT": str(port)} if port else {}
        exports = [
            f"export {shlex.quote(f'{k}={v}')}"
            for k, v in (variables | service.launch.variables).items()
        ]
        script = "\n".join([*exports, (files("app.fix.launch") / "start.sh").read_text()])
        # Read as one line, so that the builder's quotation of it is one line too.
        spelled = script.replace("\\", "\\\\").replace("\n", "\\n")
        run = 'script=$(printf %b "$1"); shift; eval "$script"'
        settings = (str(port), self.path, str(seconds))
        return ["/bin/sh", "-c", run, "autofix-start", spelled, *settings, *command]
