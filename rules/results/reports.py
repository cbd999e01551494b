"""Reads all of a command's results: JUnit XML, jest's and vitest's JSON, and its output."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree

from rules.results.model import Results, Status, Test, merged, numbered
from rules.results.printed import read_cargo, read_go, read_spec, read_tap, read_totals

_DECLARATION = r"\ufeff?<\?xml[^>]{0,200}\?>"
_QUOTED_OUTPUT = r"<!\[CDATA\[[\s\S]*?(?:\]\]>|\Z)"
"""What a test printed, which may hold a declaration of its own."""
_JEST_STATUSES = {"passed": Status.PASSED, "failed": Status.FAILED}


def read_results(
    output: str, *, junit: str = "", jest: str = "", tap: str = "", found: str = "", root: str = ""
) -> Results:
    """Merges the reports that were asked for with what the command printed.

    `found` is JUnit that the command wrote unasked. Tests' names leave out `root`, the project.
    """
    text = re.sub(r"\x1b(?:\[[0-9;]*[A-Za-z]|\(B)|\r", "", output)
    reported = merged([read_junit(junit), read_jest(jest, root), read_tap(tap, root)])
    reported = replace(reported, on_request=True) if reported.from_runner else read_junit(found)
    is_tap = re.search(r"(?m)^(?:TAP version \d|1\.\.\d)", text)
    return merged(
        [
            reported if reported.from_runner else read_totals(text),
            read_tap(text, root) if is_tap else Results(),
            read_spec(text, root),
            read_go(text),
            read_cargo(text),
        ]
    )


def read_junit(text: str) -> Results:
    """Reads any number of documents, each with its declaration, and skips damaged ones."""
    parts = []
    for document in re.split(_DECLARATION, re.sub(_QUOTED_OUTPUT, "", text)):
        # Linters borrow the format, with a "test" for each complaint.
        if re.search(r'<!DOCTYPE|"org\.(?:ruff|eslint)', document[:1000]):
            continue
        with suppress(ElementTree.ParseError):
            cases = ElementTree.fromstring(document.strip()).iter("testcase")
            parts += [Results(from_runner=True), *(numbered([_case(case)]) for case in cases)]
    return merged(parts)


def _case(case: ElementTree.Element) -> Test:
    name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
    if case.find("error[@message='collection failure']") is not None:
        return name, Status.UNLOADED
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return name, Status.FAILED
    return name, Status.SKIPPED if "skipped" in tags else Status.PASSED


def read_jest(text: str, root: str = "") -> Results:
    """Reads one report from each line, and makes its paths relative to `root`."""
    parts = []
    for line in text.split("\n"):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            parts += [numbered(_jest_tests(line, root)), Results(from_runner=True)]
    return merged(parts)


def _jest_tests(report: str, root: str) -> Iterator[Test]:
    for file in json.loads(report)["testResults"]:
        path = file["name"].removeprefix(f"{root}/")
        tests = [
            (
                " > ".join(filter(None, [path, *test["ancestorTitles"], test["title"]])),
                _JEST_STATUSES.get(test["status"], Status.SKIPPED),
            )
            for test in file["assertionResults"]
        ]
        yield from tests
        if file["status"] == "failed" and all(status != Status.FAILED for _, status in tests):
            yield path, Status.UNLOADED
