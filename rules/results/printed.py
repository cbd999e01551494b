"""Reads what runners print: go test, cargo test, TAP, node's `spec` format, and totals."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from rules.results.model import Results, Status, Test, merged, numbered

_STATUSES = {
    "PASS": Status.PASSED,
    "ok": Status.PASSED,
    "SKIP": Status.SKIPPED,
    "ignored": Status.SKIPPED,
}
_GO = (
    r"(?m)--- (?P<verdict>PASS|FAIL|SKIP): (?P<test>\S+) \(\d"
    r"|^(?P<ending>ok|FAIL|\?) *\t(?P<package>\S+)"
)
_CARGO = (
    r"(?m)^ +(?:Running (?:unittests )?|Doc-tests )(?P<target>\S+)"
    r"|^test (?P<test>.{1,500}?) \.\.\. (?P<verdict>ok|ignored)\b"
    # Under -q or --nocapture, only this list is sure to name the failures.
    r"|^failures:\n(?P<failures>(?:    .+\n)+)"
)
_TOTALS = (
    r"(?m)^(?:=+ )?(?:\d+ \w+, )*(\d{1,9}) passed(?:, \d+ \w+)* in \d"  # pytest
    r"|^ *Tests:? +(?:\d+ \w+(?:,| \|) )*(\d{1,9}) passed"  # jest, vitest
    r"|^ +(\d{1,9}) passing \("  # mocha
)
_NOTHING_RAN = (
    r"(?m)^(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected|xfailed)[\w ,]*) in \d"
    r"|^No test(?:s| files) found|^(?:#|\u2139) tests 0$"
)

_TAP = (
    r"(?m)^( *)(ok|not ok)(?: \d+(?: -)?| -) "
    r"((?>(?:[^#\\\n]|\\.)*))"  # the title, in which a backslash escapes
    r"(?:# ?(?i:(skip|todo|unloaded)))?"
)
# The block under a result. It quotes the test's error, which may look like a result itself.
_TAP_DETAILS = r"(?m)^( +)---\n(?>(?:(?!\1\.\.\.$)(?:\1.*)?\n)*)"
_SPEC = r"(?m)^( *)([✔✖﹣▶⚠]) (.{1,1000}) \([\d.]+ms\)( # .*)?$"


def read_go(text: str) -> Results:
    tests: list[Test] = []
    pending: list[Test] = []
    ran = False
    for line in re.finditer(_GO, _without_json(text)):
        if line["test"]:
            pending.append((line["test"], _STATUSES.get(line["verdict"], Status.FAILED)))
            continue
        ran = True
        tests += [(f"{line['package']}::{name}", status) for name, status in pending]
        if line["ending"] == "FAIL" and all(status != Status.FAILED for _, status in pending):
            tests.append((line["package"], Status.UNLOADED))
        pending = []
    return replace(numbered(tests), from_runner=ran)


def read_cargo(text: str) -> Results:
    totals = re.findall(r"(?m)^test result: \w+\. (\d{1,9}) passed", text)
    if not totals:
        return Results()
    tests: list[Test] = []
    target = ""
    for part in re.finditer(_CARGO, text):
        if part["target"]:
            target = f"{part['target']}::"
        elif part["failures"]:
            names = (_cargo_name(target, title) for title in part["failures"].splitlines())
            tests += [(name, Status.FAILED) for name in names]
        else:
            tests.append((_cargo_name(target, part["test"]), _STATUSES[part["verdict"]]))
    results = numbered(tests)
    return Results(results.named, max(0, sum(map(int, totals)) - results.passes), from_runner=True)


def read_tap(text: str, root: str = "") -> Results:
    def status(verdict: str, directive: str) -> Status:
        if directive:
            return Status.UNLOADED if directive == "unloaded" else Status.SKIPPED
        return Status.PASSED if verdict == "ok" else Status.FAILED

    results = re.sub(_TAP_DETAILS, "", text)
    return _flatten(
        (
            (len(indent), re.sub(r"\\(.)", r"\1", name.strip()), status(verdict, directive))
            for indent, verdict, name, directive in re.findall(_TAP, results)
        ),
        root,
    )


def read_spec(text: str, root: str = "") -> Results:
    def status(symbol: str, note: str) -> Status:
        if note or symbol in "﹣⚠":
            return Status.SKIPPED
        return Status.FAILED if symbol == "✖" else Status.PASSED

    # Each run ends in its totals, and then lists its failures a second time.
    runs = re.split("(?m)^\u2139 tests \\d+$", text)[:-1]
    lines = (
        (len(indent), name, status(symbol, note))
        for run in runs
        for indent, symbol, name, note in re.findall(_SPEC, _without_recap(run))
    )
    return _flatten(lines, root)


def read_totals(text: str) -> Results:
    """Failures by name where they are printed so, and the number of passes."""
    failed = re.findall(r"(?m)^(?:FAILED|ERROR) (\S+\.py(?:::\S+)?)", text)
    tests = [(name, Status.FAILED if "::" in name else Status.UNLOADED) for name in failed]
    passes = [int("".join(groups)) for groups in re.findall(_TOTALS, text)]
    from_runner = bool(tests or passes or re.search(_NOTHING_RAN, text))
    return merged([Results(dict(tests), sum(passes), from_runner), _unittest_totals(text)])


def _without_json(text: str) -> str:
    """Unwraps the lines of `go test -json`, and sorts them by package."""
    packages = defaultdict(list)
    for line in re.findall(r'(?m)^\{"Time":.*"Action":"output".*', text):
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            event = json.loads(line)
            packages[event["Package"]].append(str(event["Output"]))
    return "".join(line for lines in packages.values() for line in lines) or text


def _cargo_name(target: str, title: str) -> str:
    """The test's name without a doctest's line, which any edit above it would change."""
    return target + re.sub(r" \(line \d+\).*| - should panic$", "", title.strip())


def _unittest_totals(text: str) -> Results:
    named = {}
    for test, where in re.findall(r"(?m)^(?:FAIL|ERROR): ([\w.]+) \(([\w.]+)\)", text):
        status = Status.UNLOADED if "_FailedTest" in where else Status.FAILED
        named[f"{where.removesuffix(f'.{test}')}::{test}"] = status
    runs = re.findall(r"(?m)^Ran (\d{1,9}) tests? in .*\n\n(.*)", text)
    ran = sum(int(count) for count, _ in runs)
    idle = re.findall(r"(?:skipped|expected failures)=(\d{1,9})", "".join(end for _, end in runs))
    return Results(named, max(0, ran - len(named) - sum(map(int, idle))), from_runner=bool(runs))


def _without_recap(run: str) -> str:
    return re.sub(r"(?m)^✖ failing tests:\n(?:(?:[ ✖⚠].*|test at .*)?\n)*", "", run)


def _flatten(lines: Iterable[tuple[int, str, Status]], root: str) -> Results:
    """Names tests by their groups, which follow them. A group counts only if it alone failed."""
    done: list[tuple[int, list[Test]]] = []
    for depth, title, status in lines:
        name = title.removeprefix(f"{root}/")
        members = []
        while done and done[-1][0] > depth:
            members.append(done.pop()[1])
        tests = [(f"{name} > {inner}", was) for member in members[::-1] for inner, was in member]
        if status is Status.FAILED and all(was < Status.FAILED for _, was in tests):
            is_file = re.fullmatch(r"\S+\.[cm]?[jt]s", name)
            tests.append((name, Status.UNLOADED if tests or is_file else status))
        done.append((depth, tests or [(name, status)]))
    return numbered(test for _, tests in done for test in tests)
