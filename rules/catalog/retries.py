"""Finds the tests that failed and then passed on a retry, by what each runner says of them.

A pass of the same name is not enough: it may be from another package, or another interpreter.
pytest, Jest, Vitest, Mocha, Cypress and RSpec report only a test's last attempt as a failure.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise

from rules.catalog.hits import Hit
from rules.catalog.text import LineMatch, StepText
from rules.logs.signals import LineKind, kind_of


def passed_on_retry(hits: Sequence[Hit], text: StepText) -> list[Hit]:
    flaky = []
    for rules, reader in _READERS.items():
        if own := [hit for hit in hits if hit.rule.id in rules]:
            flaky += reader(own, text)
    return flaky


def without_flaky(
    flaky: Sequence[Hit], hits: Sequence[Hit], text: StepText
) -> tuple[list[Hit], StepText]:
    """The other hits, and the step's text with the lines about flaky tests made blank."""
    starts = {hit.row for hit in flaky}
    tests = [hit for hit in hits if "test" in hit.fields and hit.row not in starts]
    kept = {row for hit in tests for row in (*range(hit.row, hit.end + 1), *hit.sources)}
    rows: set[int] = set()
    for hit in flaky:
        end = hit.end
        while not hit.rule.until and end + 1 < len(text) and end + 1 not in kept:
            if end + 1 in starts or not _continues_report(text.row(end + 1)):
                break
            end += 1
        rows.update(range(hit.row, end + 1))
    names = {re.escape(hit.fields["test"]) for hit in flaky}
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(names)})(?!\w)")
    rows.update(row for row, line in enumerate(text.lines) if mention.search(line))
    rows = rows - kept | starts
    return [hit for hit in hits if hit.row not in rows], text.with_blank_rows(rows)


def _continues_report(line: str) -> bool:
    return not line or (
        not line.startswith("[") and kind_of(line) in (LineKind.DETAIL, LineKind.ERROR)
    )


def _entries_under(text: StepText, heading: str, end: str, entry: str) -> list[dict[str, str]]:
    entries: list[LineMatch] = []
    for start in text.find_all(heading):
        stop = text.first(end, start.row + 1, len(text))
        entries += text.search(entry, start.row + 1, stop.row if stop else len(text))
    return [found.fields for found in entries]


def _playwright(hits: list[Hit], text: StepText) -> list[Hit]:
    """Reads the flaky list by whole titles: a test may be flaky in only one browser."""
    title = r"(?P<title>\S.*?)(?: ─+)?$"
    listed = _entries_under(text, r"^ +\d+ flaky$", r"^ {0,2}\S", f"^ {{3,}}{title}")
    flaky = {each["title"] for each in listed}
    return [
        hit
        for hit in hits
        if (found := text.first(rf"^ *\d+\) {title}", hit.row, hit.row + 1))
        and found.fields["title"] in flaky
    ]


def _surefire(hits: list[Hit], text: StepText) -> list[Hit]:
    listed = _entries_under(
        text,
        r"^(?:\[WARNING\] )?(?:Flakes|Flaked tests):$",
        r"Tests run: \d",
        r"^(?:\[WARNING\] )?(?P<name>[\w.$]+\.\w+(?:[(\[{].*)?)$",
    )
    flaky = {each["name"] for each in listed}

    def names(fields: dict[str, str]) -> set[str]:
        suite, case = fields.get("suite"), fields.get("case", "")
        name = f"{suite}.{fields['test']}{case}"
        return {name, f"{name}({suite})"}

    return [hit for hit in hits if flaky & names(hit.fields)]


def _nextest(hits: list[Hit], text: StepText) -> list[Hit]:
    passes = r"^ *(?:TRY \d+ PASS|FLAKY \d+/\d+) \[.*?\] (?:\( *\S+\) )?(?P<name>\S+ \S+)$"
    flaky = {found.fields["name"] for found in text.find_all(passes)}
    return [hit for hit in hits if "{suite} {test}".format_map(hit.fields) in flaky]


def _gotestsum(hits: list[Hit], text: StepText) -> list[Hit]:
    """Reads the numbered reruns in the summary. What did not fail in the last has passed."""
    for done in text.find_all(r"^DONE (?P<runs>\d{1,3}) runs, ")[-1:]:
        last = rf"^=== FAIL: \S+ (?P<test>\S+) \(re-run {int(done.fields['runs']) - 1}\)"
        failing = {found.fields["test"] for found in text.find_all(last)}
        if failing or not text.contains(r"^=== Errors$|^ERROR rerun aborted"):
            return [hit for hit in hits if hit.row < done.row and hit.fields["test"] not in failing]
    return []


def _gradle(hits: list[Hit], text: StepText) -> list[Hit]:
    """Compares rounds, each of which reruns the last one's failures. Passes may not be shown."""
    ends = [found.row for found in text.find_all(r"^\d+ tests? completed, \d+ failed")]
    tasks = {found.fields["task"] for found in text.find_all(r"^> Task (?P<task>\S+) FAILED$")}
    rounds: list[set[str]] = [set() for _ in range(len(ends) + 1)]
    for hit in hits:
        rounds[bisect_left(ends, hit.row)].add(text.row(hit.row))
    rounds = [*filter(None, rounds)]
    if len(tasks) > 1 or not all(later <= earlier for earlier, later in pairwise(rounds)):
        rounds = [set().union(*rounds)]  # They are different tasks' tests.
    passes = {text.row(found.row): found.row for found in text.find_all(r"^\S+ > .* PASSED$")}
    starts = [found.row for found in text.find_all(r"^> Task \S+$")]

    def has_passed(hit: Hit) -> bool:
        line = text.row(hit.row)
        row = passes.get(line.removesuffix("FAILED") + "PASSED", -1)
        is_same_task = bisect_left(starts, hit.row) == bisect_left(starts, row)
        return line not in rounds[-1] or (row > hit.row and is_same_task)

    return [*filter(has_passed, hits)]


_READERS: dict[tuple[str, ...], Callable[[list[Hit], StepText], list[Hit]]] = {
    ("playwright-failed",): _playwright,
    ("surefire-failed", "surefire-failed-older"): _surefire,
    ("cargo-nextest",): _nextest,
    ("go-test", "gotestsum-failed"): _gotestsum,
    ("gradle-test",): _gradle,
}
