"""Each remedy with its real tool: the check fails, is triaged, is repaired, and passes offline."""

import json

import pytest

from app.fix.remedies import find_repair
from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from rules.evidence import Cause, Failure, Finding, Severity
from rules.patch import parse_patch
from rules.triage import triage
from tests.app.fix.environment.projects import check, prepare, recipe, repository, write

UGLY = "x=1\n"


def complaint(remedy, *paths):
    findings = [Finding("rule", Severity.ERROR, "", path, remedy=remedy) for path in paths]
    return [Failure(Cause.FORMAT, "", findings=tuple(findings))]


def changed(repair):
    return sorted(file.path for file in parse_patch(repair.patch))


async def repair_of(sandbox, tmp_path, files, command, failures):
    checkout = repository(tmp_path / "project", files)
    async with prepare(sandbox, checkout, recipe(check=command)) as environment:
        return await find_repair(environment, failures)


@pytest.mark.parametrize("named", ["a.py", "./api/a.py", "/home/runner/work/x/x/api/a.py"])
async def test_only_files_that_were_complained_of_change(sandbox, tmp_path, named):
    files = {"api/a.py": UGLY, "api/b.py": UGLY}
    command = "cd api && ruff format --check ."
    repair = await repair_of(sandbox, tmp_path, files, command, complaint("ruff-format", named))
    assert (changed(repair), repair.tool) == (["api/a.py"], "ruff")


async def test_the_checks_own_options_are_kept(sandbox, tmp_path):
    files = {"a.py": "import sys\nimport os\n", "Makefile": "lint:\n\truff check --select I .\n"}
    repair = await repair_of(sandbox, tmp_path, files, "make lint", complaint("ruff-check", "a.py"))
    assert "+import os" in repair.patch or "+import sys" in repair.patch


async def test_a_tool_that_is_out_of_sight_is_given_the_files(sandbox, tmp_path):
    command, failures = "ls | xargs ruff format --check", complaint("ruff-format", "-a b.py")
    repair = await repair_of(sandbox, tmp_path, {"-a b.py": UGLY}, command, failures)
    assert changed(repair) == ["-a b.py"]


@pytest.mark.parametrize(
    ("files", "failures"),
    [
        ({"a.py": "x = 1\n"}, complaint("ruff-format", "a.py")),
        ({"a.py": UGLY}, complaint(None, "a.py")),
        ({"__snapshots__/a.py": UGLY}, complaint("ruff-format", None)),
    ],
)
async def test_nothing_to_offer(sandbox, tmp_path, files, failures):
    assert await repair_of(sandbox, tmp_path, files, "ruff format --check .", failures) is None


async def repaired_files(sandbox, checkout, job):
    async with prepare(sandbox, checkout, job) as environment:
        before = await check(environment)
        assert before.exit != 0
        repair = await find_repair(environment, triage(before.output.encode()).failures)
        assert repair, before.output
        after = await check(environment, repair.patch)
        assert after.exit == 0, after.output
    return changed(repair)


async def test_a_lint_fix_is_formatted_where_the_check_formats(sandbox, tmp_path):
    files = {"a.py": "import os\n\nx = 1\n", "b.py": "y = 2\n"}
    job = recipe(check="ruff check --select F . && ruff format --check .")
    assert await repaired_files(sandbox, repository(tmp_path / "project", files), job) == ["a.py"]


def package(**fields):
    return json.dumps({"name": "app", "version": "1.0.0", **fields}, indent=2) + "\n"


def node(tool, version, lint, files):
    manifest = package(scripts={"lint": lint}, devDependencies={tool: version})
    return {"package.json": manifest, ".gitignore": "node_modules\n", **files}


PYPROJECT = (
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = [{}]\n'
)
CARGO = '[package]\nname = "app"\nversion = "{}"\nedition = "2021"\n'
GO_MOD = "module app\n\ngo 1.19\n"
HOOK = """
    repos:
      - repo: local
        hooks:
          - id: black
            name: black
            entry: black
            language: python
            additional_dependencies: [black]
            types: [python]
"""
ESLINT = {"eslint.config.mjs": "export default [{rules: {semi: 2}}];\n", "a.js": "let a\n"}
FORMATTERS = {
    "black": ("pip install black", "python -m black --check --diff .", {"a.py": UGLY}),
    "isort": ("pip install isort", "isort --check-only .", {"a.py": "import sys\nimport os\n"}),
    "uvx": ("", "uvx ruff@0.6.9 format --check", {"a.py": UGLY}),
    "pre-commit": (
        "pip install pre-commit",
        "pre-commit run --all-files",
        {"a.py": UGLY, ".pre-commit-config.yaml": HOOK},
    ),
    "prettier": (
        "npm install",
        "npm run lint",
        node("prettier", "3", 'prettier --check "**/*.js"', {"src/deep/a.js": "a( 1 )\n"}),
    ),
    "eslint": ("npm install", "npm run lint", node("eslint", "9", "eslint .", ESLINT)),
    "biome": (
        "npm install",
        "npm run lint",
        node("@biomejs/biome", "2", "biome ci src", {"src/a.js": "alert( 1 )\n"}),
    ),
    "gofmt": ("", '! echo "$(gofmt -s -d .)" | grep .', {"go.mod": GO_MOD, "a.go": "package  a\n"}),
    "rustfmt": (
        "",
        "cargo fmt --all -- --check",
        {"Cargo.toml": CARGO.format("1.0.0"), "src/a.rs": "fn  a(){}\n", "src/lib.rs": "mod a;\n"},
    ),
}


@pytest.mark.heavy
@pytest.mark.parametrize(("setup", "command", "files"), FORMATTERS.values(), ids=FORMATTERS)
async def test_formatters(sandbox, tmp_path, setup, command, files):
    checkout = repository(tmp_path / "project", files)
    job = derive_recipe(checkout, None, RepositoryConfig(setup=[setup], test=command))
    ugly = [path for path in files if path.rpartition("/")[2].startswith("a.")]
    assert await repaired_files(sandbox, checkout, job) == ugly


NEW_NODE_DEPENDENCY = {
    "package.json": package(dependencies={"is-number": "7.0.0"}),
    ".gitignore": "node_modules\n",
}
NEW_PYTHON_DEPENDENCY = {"pyproject.toml": PYPROJECT.format('"six"')}
LOCKFILES = {
    "package-lock.json": (
        "npm ci",
        package(lockfileVersion=3, packages={"": {"name": "app", "version": "1.0.0"}}),
        NEW_NODE_DEPENDENCY,
    ),
    "pnpm-lock.yaml": (
        "pnpm install --frozen-lockfile",
        "lockfileVersion: '9.0'\nimporters:\n  .: {}\n",
        NEW_NODE_DEPENDENCY,
    ),
    "uv.lock": (
        "uv sync --locked",
        'version = 1\nrequires-python = ">=3.9"\n'
        '[[package]]\nname = "app"\nversion = "1"\nsource = { virtual = "." }\n',
        NEW_PYTHON_DEPENDENCY,
    ),
    "poetry.lock": (
        "poetry install --no-root",
        'package = []\n[metadata]\nlock-version = "2.1"\n'
        'python-versions = "*"\ncontent-hash = "0"\n',
        NEW_PYTHON_DEPENDENCY,
    ),
    "Cargo.lock": (
        "cargo test --locked",
        'version = 3\n\n[[package]]\nname = "app"\nversion = "1.0.0"\n',
        {"Cargo.toml": CARGO.format("2.0.0"), "src/lib.rs": ""},
    ),
    "go.mod": (
        "go mod tidy && git diff --exit-code",
        GO_MOD + "\nreplace example.com/b => ./b\n",
        {
            "a.go": 'package a\n\nimport _ "example.com/b"\n',
            "b/go.mod": "module example.com/b\n",
            "b/b.go": "package b\n",
        },
    ),
}


@pytest.mark.heavy
@pytest.mark.parametrize("lockfile", LOCKFILES)
async def test_stale_lockfiles(sandbox, tmp_path, lockfile):
    command, stale, files = LOCKFILES[lockfile]
    checkout = repository(tmp_path / "project", {lockfile: stale, **files})
    job = derive_recipe(checkout, None, RepositoryConfig(), command)
    assert await repaired_files(sandbox, checkout, job) == [lockfile]


@pytest.mark.parametrize(("part", "kept"), [("basic", True), ("autofix-hidden-token-1", False)])
async def test_a_lockfile_must_work_outside_the_sandbox(sandbox, tmp_path, monkeypatch, part, kept):
    tools = write(tmp_path / "tools", {"uv": f"#!/bin/sh\necho https://a.test/{part}/ >uv.lock\n"})
    monkeypatch.setenv("PATH", str(tools), prepend=":")
    files = {"uv.lock": "stale\n"}
    repair = await repair_of(sandbox, tmp_path, files, "false", complaint("uv-lock", "uv.lock"))
    assert bool(repair) is kept
