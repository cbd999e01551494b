"""Reads which tests and steps ran, to distinguish a fixed test from one that did not run."""

import re
from itertools import islice

from rules.evidence import Passes, RunnerTotals
from rules.logs import actions
from rules.logs.lines import Log
from rules.logs.terminal import printable
from rules.patterns import any_of, first_matching, matching_lines
from rules.secrets import Redactor

_MAX_RUNS = 1000

# The line with which each runner ends a run.
_SUMMARIES = {
    "pytest": r"^(?:=+ )?(?:\d+ \w+, )*\d+ (?:passed|failed|errors?)(?:, \d+ \w+)* in \d",
    "jest": r"^Tests: .*\d+ total",
    "vitest": r"^ *Tests +\d+ (?:failed|passed)",
    "mocha": r"^ +\d+ (?:passing|failing|pending)\b",
    "playwright": r"^ +\d+ (?:failed$|passed \(|skipped$)",
    "node": "^(?:#|\u2139) (?:tests|skipped) \\d+$",
    "unittest": r"^Ran \d+ tests? in |^FAILED \(",
    "rspec": r"^\d+ examples?, \d+ failures?",
    "minitest": r"^\d+ runs, \d+ assertions",
    "exunit": r"\d+ tests?, \d+ failures?",
    "phpunit": r"^Tests: \d+, Assertions: ",
    "cargo": r"^test result: ",
    "nextest": r"^ *Summary \[.*\] \d+ tests? run",
    "gotestsum": r"^DONE (?:\d+ runs, )?\d+ tests?",
    "surefire": r"Tests run: \d+, .*Skipped: \d+(?:, Flakes: \d+)?$",
    "dotnet": r"^(?:Failed|Passed)! +- Failed: ",
    "ctest": r"^\d+% tests passed, ",
    "go": r"^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))",
    "gradle": r"^> Task \S+ FAILED$",
}
_PART = r"^(?:ok|FAIL|> Task)\s+(\S+)"  # Go's package, Gradle's task
_RAN = (
    r"(\d{1,9}) (?:passed|passing|failed|failing|errors?|examples?|runs|tests?)\b"
    r"|(?:Tests run:|Tests:|Total:|^\W tests) +(\d{1,9})(?:,|$)"
)
_SKIPPED = (
    r"(\d{1,9}) (?:skipped|skips|pending|ignored|deselected|excluded|xfailed|todo|filtered)"
    r"|[Ss]kipped[:= ] *(\d{1,9})"
)
_STOPPED_EARLY = any_of(
    r"^!{3,} |^_+ ERROR collecting |_FailedTest|^ERROR: setUp(?:Class|Module)",
    r"^panic: |^fatal error: |\[(?:build|setup) failed\]",
    r"Test suite failed to run|Failed Suites|^Test Suites: .*\d+ of \d+ total|\" hook\b",
    r"^ +\d+ (?:did not run|interrupted)|errors? occurred outside of examples",
    r"forked VM terminated|[Tt]est run was aborted|was cancell?ed|has timed out",
    r"-(?:bail|fail-?fast|stop-on-\w+|lf|last-failed|onlyChanged|changed\w*|testmon)\b",
)
_PASSED_TEST = r"^(\S+::\S+) PASSED|PASSED (\S+::\S+)$|^test (\S+) \.\.\. ok$"


def runner_totals(output: str) -> RunnerTotals:
    """Adds up the runners' summaries in a step's output, which may begin with its command."""
    runners, patterns = [*_SUMMARIES], tuple(_SUMMARIES.values())
    lines = [line for _, line in islice(matching_lines(any_of(*patterns), output), _MAX_RUNS)]
    runs = [
        " ".join([runners[first_matching(patterns, line) or 0], *re.findall(_PART, line)])
        for line in lines
    ]
    ran, skipped = (
        sum(int("".join(groups)) for line in lines for groups in re.findall(pattern, line))
        for pattern in (_RAN, _SKIPPED)
    )
    stopped_early = any(matching_lines(_STOPPED_EARLY, output))
    return RunnerTotals(tuple(sorted(runs)), ran, skipped, stopped_early)


def passes_in(log: Log, output: str, redactor: Redactor) -> Passes:
    """The scripts of an Actions job that passed, and the tests that `output` names as passed."""
    sections = actions.sections(log)
    last_failed = max((each.output.start for each in sections if each.errors), default=0)
    scripts: dict[bool, set[str | None]] = {True: set(), False: set()}
    for section in sections:
        has_passed = not section.errors and section.output.start < last_failed
        scripts[has_passed].add(actions.script(log, section))
    named = (re.search(_PASSED_TEST, line) for _, line in matching_lines(_PASSED_TEST, output))
    return Passes(
        frozenset(
            redactor.redact(printable(each)) for each in scripts[True] - scripts[False] if each
        ),
        frozenset(found[found.lastindex or 0] for found in named if found),
    )
