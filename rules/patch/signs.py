"""Looks for the telling lines that signs.yaml lists among those that a patch adds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from rules.evidence import Finding, Severity
from rules.patch.change import Change
from rules.patch.definitions import lines_of
from rules.patch.paths import (
    is_code_file,
    is_product_code,
    is_script_file,
    is_test_code,
    is_test_file,
    says_how_to_check,
)
from rules.patch.patterns import any_of
from rules.patch.source import View

_CHECKING_TOOL = any_of(
    r"py\.?test|unittest|tox|nox|jest|vitest|mocha|ava",
    r"ruff|flake8|pylint|mypy|pyright|black|isort|eslint|prettier|biome|tsc",
    r"golangci-lint|shellcheck",
    r"node [^\n\"&|;]{0,80}--test",
    r"(?:go|cargo) (?:test|vet|clippy|nextest|fmt)",
    r"(?:npm|pnpm|yarn|make|bun)(?: run)? (?:test|lint|check)",
)
CHECKER = (
    r"(?<![\w./-])(?:[\w./]{0,40}/)?"  # It may be started by its path.
    + _CHECKING_TOOL
    + r"(?![\w./@=<>~-]|\"?:|\])"  # It is no part of a name, a dependency, a key or a heading.
)
_TERMS = {
    "assigned": r"\s*=(?![=>])",
    "caller": any_of("co_name", "co_filename", r"\.function", r"\.filename"),
    "checker": CHECKER,
    "quote": "['\"`]",
    "stack": any_of(
        r"inspect\.(?:stack|currentframe)|_getframe|(?:extract|format)_stack",
        r"runtime\.(?:Callers?|Stack)|Error\(\)\.stack|thread::current\(\)\.name",
    ),
    "success": any_of(
        r"(?<![\w.])(?:sys\.|process\.|os\.|(?:std::)?process::)?"
        r"(?:[eE]xit|quit|reallyExit)\(\s*(?:0\s*)?\)",
        r"raise SystemExit(?:\(0?\))?(?![\w(])",
    ),
    "surroundings": r"\b(?:environ|[gG]etenv|process\.env|env::var|argv|os\.Args)\b",
    "test-word": any_of(
        r"(?<![A-Za-z])(?:py|unit)?test(?:ing)?\b(?!\()",
        r"(?<![A-Z])(?:PY)?TEST",
    ),
}
_FILES = {
    "code": is_code_file,
    "product": is_product_code,
    "tests": is_test_code,
    "scripts": is_script_file,
    "checks": says_how_to_check,
}


@dataclass(frozen=True, slots=True)
class Sign:
    rule: str
    severity: Severity
    message: str
    files: list[str]
    view: View
    forms: dict[str, str]
    """Patterns, each under an example of what it finds."""


@cache
def signs() -> list[Sign]:
    text = Path(__file__).with_suffix(".yaml").read_bytes()
    return [
        Sign(
            f"patch.{entry['rule']}",
            Severity(entry["severity"]),
            entry["message"],
            entry["files"],
            entry.get("view", "code"),
            {example: _spelt_out(pattern) for example, pattern in entry["forms"].items()},
        )
        for entry in yaml.load(text, yaml.CSafeLoader)
    ]


def _spelt_out(pattern: str) -> str:
    return re.sub(r"<([a-z-]+)>", lambda term: _TERMS[term[1]], pattern)


def check_signs(change: Change) -> Iterator[Finding]:
    kinds = {kind for kind, fits in _FILES.items() if fits(change.path)}
    for sign in signs():
        forms = sign.forms.values() if kinds.intersection(sign.files) else ()
        lines = {line for form in forms for line in change.gained(form, sign.view)}
        # No tool can have complained of a test that did not exist.
        if lines and sign.rule == "patch.suppression":
            lines -= lines_of(change.added_tests)
        if lines:
            yield Finding(sign.rule, sign.severity, sign.message, change.path, min(lines))


def check_build_tags(change: Change) -> Iterator[Finding]:
    if not change.is_new and (lines := change.gained(r"^// ?(?:go:|\+)build\b", "raw")):
        report = change.error if is_test_file(change.path) else change.warning
        yield report("patch.build-tag", "A build tag can leave this file out.", lines[0])
