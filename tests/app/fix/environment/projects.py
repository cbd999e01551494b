"""Small projects, and environments prepared from them in the real sandbox."""

import subprocess
from difflib import unified_diff
from textwrap import dedent

from app.domain.recipe import Recipe, Script
from app.fix.environment import EnvironmentFactory
from app.settings.sandbox import EnvironmentSettings


class Progress(list):
    async def progress(self, step, note):
        self.append(note)


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text))
        path.chmod(0o755 if text.startswith("#!") else 0o644)
    return folder


def repository(folder, files):
    write(folder, files)
    subprocess.run("git init -q && git add -A", shell=True, cwd=folder, check=True)
    return folder


def edit(path, old, new):
    lines = unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}")
    return f"diff --git a/{path} b/{path}\n" + "".join(lines)


def recipe(*setup, check="true", **rest):
    scripts = [Script(run=step) if isinstance(step, str) else step for step in setup]
    return Recipe(setup=scripts, check=Script(run=check), **rest)


def prepare(sandbox, checkout, recipe, *, scope=None, from_fork=False, journal=None, **settings):
    seconds = settings.pop("seconds", 170)
    folder = checkout.parent / "cache"
    return EnvironmentFactory(sandbox, EnvironmentSettings(**settings), folder).prepare(
        checkout,
        recipe,
        cache_scope=scope,
        from_fork=from_fork,
        command_seconds=seconds,
        journal=Progress() if journal is None else journal,
    )


async def check(environment, patch=""):
    async with environment.copy(patch) as workspace:
        return await environment.run(workspace, environment.recipe.check)
