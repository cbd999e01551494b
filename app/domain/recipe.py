"""How to run a project's failed check again."""

import re
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

ToolchainName = Literal["python", "node", "go", "rust", "java", "golangci-lint"]
DEFERRED = re.compile(r"\$\{\{ variable\.(\w+) \}\}")


def deferred(variable: str) -> str:
    """A placeholder for a variable whose value is known only when the script runs."""
    return f"${{{{ variable.{variable} }}}}"


def output_variable(step: str, name: str) -> str:
    """The variable that holds what a step wrote to GITHUB_OUTPUT."""
    return re.sub(r"\W", "_", f"STEP_{step}_{name}", flags=re.ASCII)


class CiStep(BaseModel):
    name: str
    conclusion: str | None = None


class CiJob(BaseModel):
    """A failed GitHub Actions job, as the API and its log describe it."""

    workflow_path: str
    name: str
    event: str
    steps: list[CiStep] = []
    labels: list[str] = []
    log: str = ""
    repository: str = ""
    """As `owner/name`. This and the next three fill in the workflow's `github` context."""
    commit: str = ""
    branch: str = ""
    base_branch: str = ""
    """The branch that a pull request targets."""


class Script(BaseModel, frozen=True):
    run: str
    directory: str = "."
    environment: dict[str, str] = {}
    shell: str = "bash {0}"
    """The command that runs the script, with `{0}` for the file that holds it."""
    id: str = ""
    """The name by which later scripts read what this one writes to GITHUB_OUTPUT."""
    optional: bool = False
    """Whether set-up goes on when this script fails."""


class Toolchain(BaseModel, frozen=True):
    name: ToolchainName
    version: str = ""
    """The leading part of a version (`3.12`, `20`), the oldest that will do (`>=3.9`), or empty."""
    variant: str = ""
    """What CI used where no ordinary release is the same, such as `pypy3.11` or `nightly`."""
    preinstalled: bool = False
    """Whether the job counts on the runner's own, and on the packages that it has."""


class ServiceContainer(BaseModel, frozen=True):
    """A server that the job expects on the loopback address."""

    name: Literal["postgres", "redis"]
    port: int
    version: str = ""
    environment: dict[str, str] = {}


class Recipe(BaseModel):
    setup: list[Script] = []
    check: Script | None = None
    """The command that failed, or None where it cannot be replayed."""
    not_replayed: list[str] = []
    """One sentence for each part of the job that is left out or differs from CI."""
    needs_history: bool = False
    """Whether the checkout must have its tags and past commits."""
    needs_submodules: bool = False
    needs_base: bool = False
    """Whether it must also have the base branch, as `origin/<name>`, to find a merge base."""
    environment: dict[str, str] = {}
    """The job's variables, which every command gets."""
    toolchains: list[Toolchain] = []
    services: list[ServiceContainer] = []

    @property
    def scripts(self) -> list[Script]:
        return [*self.setup, self.check] if self.check else list(self.setup)

    def with_scripts(self, change: Callable[[Script], Script]) -> "Recipe":
        setup, check = list(map(change, self.setup)), self.check and change(self.check)
        return self.model_copy(update={"setup": setup, "check": check}, deep=True)
