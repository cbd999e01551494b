"""What go test and cargo test print, and the totals of runners that wrote no report."""

import json
import re
from collections import defaultdict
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


def _without_json(text: str) -> str:
    """`go test -json` wraps the same lines, and mixes those of several packages."""
    packages = defaultdict(list)
    for line in re.findall(r'(?m)^\{"Time":.*"Action":"output".*', text):
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            event = json.loads(line)
            packages[event["Package"]].append(str(event["Output"]))
    return "".join(line for lines in packages.values() for line in lines) or text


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


def _cargo_name(target: str, title: str) -> str:
    """Without a doctest's line, which any edit above it would change."""
    return target + re.sub(r" \(line \d+\).*| - should panic$", "", title.strip())


def read_totals(text: str) -> Results:
    """Failures by name where they are printed so, and the number of passes."""
    failed = re.findall(r"(?m)^(?:FAILED|ERROR) (\S+\.py(?:::\S+)?)", text)
    tests = [(name, Status.FAILED if "::" in name else Status.UNLOADED) for name in failed]
    passes = [int("".join(groups)) for groups in re.findall(_TOTALS, text)]
    spoke = bool(tests or passes or re.search(_NOTHING_RAN, text))
    return merged([Results(dict(tests), sum(passes), spoke), _unittest_totals(text)])


def _unittest_totals(text: str) -> Results:
    named = {}
    for test, where in re.findall(r"(?m)^(?:FAIL|ERROR): ([\w.]+) \(([\w.]+)\)", text):
        status = Status.UNLOADED if "_FailedTest" in where else Status.FAILED
        named[f"{where.removesuffix(f'.{test}')}::{test}"] = status
    runs = re.findall(r"(?m)^Ran (\d{1,9}) tests? in .*\n\n(.*)", text)
    ran = sum(int(count) for count, _ in runs)
    idle = re.findall(r"(?:skipped|expected failures)=(\d{1,9})", "".join(end for _, end in runs))
    return Results(named, max(0, ran - len(named) - sum(map(int, idle))), from_runner=bool(runs))
