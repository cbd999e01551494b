"""Matches the patterns of line_rules.yaml against the lines that a patch adds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from rules.evidence import Finding, Severity
from rules.patch import paths
from rules.patch.change import Change
from rules.syntax.source import View, lines_of

_FILES = {
    "code": paths.is_code_file,
    "product": paths.is_product_code,
    "tests": paths.is_test_code,
    "scripts": paths.is_script_file,
    "checks": paths.configures_checks,
}


@dataclass(frozen=True, slots=True)
class LineRule:
    name: str
    severity: str
    message: str
    files: list[str]
    forms: dict[str, str]
    view: View = "resolved"


def check_lines(change: Change) -> Iterator[Finding]:
    kinds = {kind for kind, fits in _FILES.items() if fits(change.path)}
    for rule in (rule for rule in line_rules() if kinds.intersection(rule.files)):
        lines = {n for form in rule.forms.values() for n in change.gained(expand(form), rule.view)}
        # No tool can have complained of a test that did not exist.
        if lines and rule.name == "suppression":
            lines -= lines_of(change.added_tests)
        if lines:
            severity = Severity(rule.severity)
            yield Finding(f"patch.{rule.name}", severity, rule.message, change.path, min(lines))
    if not change.is_new and (tags := change.gained(r"^// ?(?:go:|\+)build\b", "raw")):
        report = change.error if paths.is_test_file(change.path) else change.warning
        yield report("patch.build-tag", "A build tag can leave this file out.", tags[0])


def line_rules() -> list[LineRule]:
    return [LineRule(**entry) for entry in _table()["rules"]]


@cache
def expand(pattern: str) -> str:
    """Puts each term's own pattern in place of its `<name>`."""
    return re.sub(r"<([a-z-]+)>", lambda term: f"(?:{expand(_table()['terms'][term[1]])})", pattern)


@cache
def _table() -> Any:
    return yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
