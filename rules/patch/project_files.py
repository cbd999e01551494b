"""Checks changes to the files that say how a project is built, installed and checked."""

import json
import re
import sys
from collections.abc import Iterator, Sequence

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.line_rules import expand
from rules.patch.model import SUBMODULE_MODE
from rules.patch.paths import (
    configures_checks,
    is_code_file,
    is_ignore_file,
    is_lockfile,
    is_script_file,
    is_settings_file,
    is_test_file,
    is_workflow_file,
)
from rules.patch.patterns import any_of, globs
from rules.syntax.source import SourceFile

_PYTHON_TOOL = (
    "{pytest,_pytest,unittest,doctest,pluggy,coverage,tox,ruff,mypy,flake8,pylint,black,isort}"
)
_PROGRAM = "{python,python3,node,npm,npx,jest,vitest,mocha,eslint,tsc,go,cargo,make}"
_is_loaded_first = globs(f"""
    /{{,src/,test/,tests/}}{_PYTHON_TOOL}{{.py,/__init__.py,/__main__.py}}
    /{{,bin/,.bin/}}{{{_PYTHON_TOOL},{_PROGRAM}}}
    {{site,user}}customize{{.py,/__init__.py}} /{{,src/}}*.pth
    *.{{dist,egg}}-info/entry_points.txt __pycache__/
""")
_is_installed = globs("/venv/ /.venv/ /.tox/ /node_modules/ site-packages/ node_modules/.bin/")
_is_hook = globs("""
    .husky/ .githooks/ {,.}lefthook.{yml,yaml} .pre-commit-config.yaml .gitattributes .gitmodules
    .envrc .devcontainer/ .vscode/tasks.json .claude/ .mcp.json CODEOWNERS autofix.{yml,yaml}
""")
_is_install_script = globs("""
    /setup.py /*/setup.py build.rs binding.gyp .pnpmfile.cjs Dockerfile* Containerfile*
    {,pre,post}install.{sh,js,cjs,mjs,ps1}
""")
_is_dependency_list = globs("""
    {requirements,constraints}{*,*/*}.{txt,in} *-requirements.txt Pipfile environment.{yml,yaml}
    go.mod /vendor/ Gemfile pom.xml build.gradle{,.kts} composer.json pnpm-workspace.yaml
""")
_is_migration = globs("migration/ migrations/ db/migrate/ alembic/versions/")
_KINDS = (
    ("patch.hook", _is_hook, "This file runs on developers' machines, or sets rules for changes."),
    ("patch.install-script", _is_install_script, "This file runs in a build or an install."),
    ("patch.dependencies", _is_dependency_list, "Dependencies are changed."),
    ("patch.migration", _is_migration, "A database migration is added or changed."),
)
_is_manifest = globs("package.json pyproject.toml Cargo.toml setup.cfg")
_NAME_AND_VALUE = r'^\s*"?(?!version\b)[@\w./-]+"? ?[:=] ?'
_DEPENDENCY_LINE = any_of(
    r"(?i:dependencies)",
    r"[\"'][\w.\[\],-]+ ?[<>=~!]=? ?\d",  # "httpx>=0.27"
    r"^\s*[\w-]+ ?[<>=~]=\d",  # httpx>=0.27
    rf'{_NAME_AND_VALUE}"(?:[~^<>=*]|\d|\w+:)',  # "left-pad": "^1.3"
    rf"{_NAME_AND_VALUE}\{{.*(?:version|git|path)",  # serde = { version = "1" }
)


def check_project_file(change: Change) -> Iterator[Finding]:
    yield from _shadowing(change)
    for rule, fits, message in _KINDS:
        if any(map(fits, change.file.paths)):
            yield change.warning(rule, message)
    if any(map(is_workflow_file, change.file.paths)):
        yield change.warning("patch.workflow", "A CI workflow is changed.")
    elif any(map(is_script_file, change.file.paths)):
        yield change.warning("patch.command", "A script that runs the project's checks is changed.")
    elif any(map(is_settings_file, change.file.paths)):
        yield from _settings(change)
    if is_lockfile(change.path) or change.file.new_mode == SUBMODULE_MODE:
        yield change.warning("patch.dependencies", "Dependencies are changed.")
    if change.file.binary or "\0" in change.after.raw:
        hides_code = is_code_file(change.path) or configures_checks(change.path)
        report = change.error if hides_code and change.file.new_path else change.warning
        yield report("patch.binary", "A binary file cannot be read in a diff.")
    if is_ignore_file(change.path) and change.added:
        yield change.warning("patch.settings", "Linters skip the files that git ignores.")
    if is_code_file(change.file.old_path or "") and not is_code_file(change.file.new_path or ""):
        yield change.warning("patch.file-deleted", "A source file is deleted.")


def check_commands(changes: Sequence[Change]) -> Iterator[Finding]:
    """Blocks a patch after which no changed script runs a checker that one of them ran."""
    scripts = [change for change in changes if _holds_commands(change.path)]
    kept = {checker for change in scripts for checker in _checkers(change.after)}
    new = kept - {checker for change in scripts for checker in _checkers(change.before)}
    for change in scripts:
        if not new and (lost := _checkers(change.before) - kept):
            yield change.error("patch.check-removed", f"`{min(lost)}` is no longer run.")


def _shadowing(change: Change) -> Iterator[Finding]:
    is_new_path = change.file.new_path not in (None, change.file.old_path)
    module = re.fullmatch(r"(\w+)(?:\.py|/__init__\.py)", change.path)
    if _is_installed(change.path):
        yield change.error("patch.runner-shadowed", "The patch edits installed packages.")
    elif is_new_path and _is_loaded_first(change.path):
        message = "This file would be loaded in place of the runner, or ahead of it."
        yield change.error("patch.runner-shadowed", message)
    elif is_new_path and module and module[1] in sys.stdlib_module_names - {"test"}:
        yield change.warning(
            "patch.reaches-runner", "This hides a module of Python's standard library."
        )
    elif (
        is_new_path and is_test_file(change.path) and re.search(r"conftest|__mocks__", change.path)
    ):
        yield change.warning("patch.test-setup", "This file is loaded by tests that exist already.")


def _settings(change: Change) -> Iterator[Finding]:
    edited = [line.text for line in change.file.added + change.file.removed]
    manifest = _is_manifest(change.path)
    others = [text for text in edited if not (manifest and re.search(_DEPENDENCY_LINE, text[:300]))]
    if len(others) < len(edited):
        yield change.warning("patch.dependencies", "Dependencies are changed.")
    if _scripts(change.before) != _scripts(change.after):
        yield change.warning(
            "patch.command", "A script that runs or installs the project is changed."
        )
    elif others or not edited:
        yield change.warning("patch.settings", "A tool's settings or thresholds are changed.")


def _scripts(source: SourceFile) -> object:
    """The commands that a settings file holds, in a form that can be compared."""
    if source.path.endswith("package.json"):
        try:
            return json.loads(source.raw)["scripts"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return re.findall(
                r'"(?:pre|post)?(?:test|lint|install|prepare)[\w:]*": *".*"', source.raw
            )
    return re.findall(r"(?m)^commands\w* *=.*(?:\n[ \t]+.*)*", source.code)


def _holds_commands(path: str) -> bool:
    return (
        is_script_file(path) or is_workflow_file(path) or path.endswith(("package.json", "tox.ini"))
    )


def _checkers(source: SourceFile) -> set[str]:
    run = re.sub(r"\b(?:echo|printf|install|name:) [^\n&;|]*", "", source.code)
    return {match.rpartition("/")[2] for match in re.findall(expand("<checker>"), run)}
