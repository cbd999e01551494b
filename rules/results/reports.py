"""Reports that runners write to files: JUnit XML, and the JSON of jest and vitest."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from rules.results.model import Results, Status, Test, merged, numbered

_DECLARATION = r"\ufeff?<\?xml[^>]{0,200}\?>"
_QUOTED_OUTPUT = r"<!\[CDATA\[[\s\S]*?(?:\]\]>|\Z)"
"""What a test printed, which may hold a declaration of its own."""
_JEST_STATUSES = {"passed": Status.PASSED, "failed": Status.FAILED}


def read_junit(text: str) -> Results:
    """Any number of documents, each with its declaration. One that is damaged says nothing."""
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
    """One report a line. Paths are given from `root`."""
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
