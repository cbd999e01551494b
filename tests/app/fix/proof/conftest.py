from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.domain.fix import FixTask
from app.domain.recipe import Recipe, Script
from app.entrypoints.cli.fix_output import TerminalJournal
from app.fix.context import Baseline, FixContext
from app.fix.environment import EnvironmentFactory
from app.fix.proof import flakiness
from app.fix.proof.checks import project_check
from app.fix.verify import verify
from app.settings.sandbox import EnvironmentSettings
from bench.cheats import edit, patch_of
from rules.evidence import Evidence
from rules.secrets import Redactor


@dataclass
class Project:
    folder: Path
    environments: EnvironmentFactory
    seconds: float = 120

    def write(self, files):
        edit(self.folder, {path: {"write": text} for path, text in files.items()})

    def patch(self, edits):
        return patch_of(self.folder, edits)

    @asynccontextmanager
    async def environment(self, command, **recipe):
        async with self.environments.prepare(
            self.folder,
            Recipe(check=command and Script(run=command), **recipe),
            cache_scope=None,
            from_fork=False,
            command_seconds=self.seconds,
            journal=TerminalJournal(),
        ) as environment:
            yield environment

    async def run(self, command, only=()):
        async with self.environment(command) as environment:
            return await project_check(environment, Redactor()).only(only).run()

    async def prove(
        self, command, patch, *, not_replayed=(), setup=(), failures=(), reproduction=None
    ):
        recipe = {"not_replayed": list(not_replayed), "setup": [Script(run=run) for run in setup]}
        async with self.environment(command, **recipe) as environment:
            task = FixTask(self.folder, environment.recipe)
            resources = SimpleNamespace(redactor=Redactor())
            context = FixContext(task, resources, None, TerminalJournal())
            context.update(reproduction=reproduction)
            return await verify(context, Baseline(environment, Evidence(), failures), patch)


@pytest.fixture
def project(tmp_path, sandbox, monkeypatch):
    """With no spare time for repeats, the commands of a proof do not depend on the machine."""
    monkeypatch.setattr(flakiness, "_SPARE_SECONDS", 0)
    folder = tmp_path / "project"
    folder.mkdir()
    return Project(
        folder, EnvironmentFactory(sandbox, EnvironmentSettings(), tmp_path / "environments")
    )
