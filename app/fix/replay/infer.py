"""Set-up and a test command from a project's own files, for failures that have no workflow."""

import re
from collections.abc import Callable
from shlex import quote

from app.domain.recipe import Recipe, Script
from app.fix.replay.commands import package_scripts
from app.fix.replay.files import ProjectFiles, dig

_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = [
    "requirements.txt",
    *(f"requirements{mark}{group}.txt" for group in _TEST_GROUPS for mark in "-_/"),
    *(f"{group}-requirements.txt" for group in _TEST_GROUPS),
    "tests/requirements.txt",
]
_ACTIVATE = 'echo "{}/bin" >> "$GITHUB_PATH"'
_TAG_VERSIONS = re.compile(
    r"setuptools[-_]scm|hatch-vcs|versioneer|dynamic-versioning|versioningit"
)

_Commands = tuple[list[str], str]
"""Set-up commands, and the test command or nothing."""


def infer_recipe(files: ProjectFiles) -> Recipe:
    ecosystems: dict[tuple[str, ...], Callable[[ProjectFiles], _Commands]] = {
        ("go.mod",): lambda _: (["go mod download"], "go test ./..."),
        ("Cargo.toml",): lambda _: (["cargo fetch"], "cargo test"),
        ("pyproject.toml", "setup.py", "requirements.txt"): _python,
        ("package.json",): _node,
        ("pom.xml",): lambda _: ([], "mvn --batch-mode test"),
        ("gradlew",): lambda _: ([], "./gradlew test"),
    }
    found = [read(files) for markers, read in ecosystems.items() if files.has(*markers)]
    test = next((test for _, test in found if test), None)
    return Recipe(
        setup=[Script(run=run) for setup, _ in found for run in setup],
        check=Script(run=test) if test else None,
        environment={"CI": "true"},
        needs_history=bool(
            _TAG_VERSIONS.search(files.text("pyproject.toml") + files.text("setup.py"))
        ),
        needs_submodules=files.has(".gitmodules"),
    )


def _python(files: ProjectFiles) -> _Commands:
    project = files.toml("pyproject.toml")
    extras = _test_groups(dig(project, "project", "optional-dependencies"))
    if files.has("uv.lock"):
        sync = " ".join(["uv sync --frozen", *(f"--extra {extra}" for extra in extras)])
        groups = _test_groups(project.get("dependency-groups"))
        sync += "".join(f" --group {group}" for group in groups)
        setup = [sync, _ACTIVATE.format("$PWD/.venv")]
    elif files.has("poetry.lock") or dig(project, "tool", "poetry"):
        setup = ["poetry install", _ACTIVATE.format("$(poetry env info -p)")]
    else:
        setup = _pip(files, extras)
    if files.has("manage.py") and "pytest" not in files.text("pyproject.toml"):
        return setup, "python manage.py test"
    return setup, "python -m pytest"


def _pip(files: ProjectFiles, extras: list[str]) -> list[str]:
    project = files.toml("pyproject.toml")
    wanted = [f"-r {name}" for name in _REQUIREMENTS if files.has(name)]
    if files.has("setup.py"):
        declared = files.text("setup.py") + files.text("setup.cfg")
        extras += [g for g in _TEST_GROUPS if re.search(rf"""\b{g}['"]? *[:=]""", declared)]
    if "build-system" in project or "project" in project or files.has("setup.py"):
        wanted.append("-e " + quote(f".[{','.join(extras)}]" if extras else "."))
    groups = [f"--group {group}" for group in _test_groups(project.get("dependency-groups"))]
    upgrade = ["pip install 'pip>=25.1'"] if groups else []
    return [*upgrade, " ".join(["pip install pytest", *wanted, *groups])]


def _test_groups(table: object) -> list[str]:
    """A group for tests, or else the one for development, which is often much larger."""
    return [group for group in _TEST_GROUPS if dig(table, group)][:1]


def _node(files: ProjectFiles) -> _Commands:
    if files.has("pnpm-lock.yaml"):
        manager, install = "pnpm", "pnpm install --frozen-lockfile"
    elif files.has("yarn.lock"):
        manager, install = "yarn", "yarn install"
    elif files.has("bun.lock", "bun.lockb"):
        manager, install = "bun run", "bun install"
    else:
        manager, install = "npm", "npm ci" if files.has("package-lock.json") else "npm install"
    test = package_scripts(files, "test")
    return [install], f"{manager} test" if test and "no test specified" not in test else ""
