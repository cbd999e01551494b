import random
import re
from itertools import groupby
from pathlib import Path

import pytest
import yaml

from rules.comparison import digests_of, is_fixed, is_repeated
from rules.evidence import Evidence
from rules.signature import signature_of
from rules.triage import triage
from tests.rules.logs import builders

PAIRS = yaml.safe_load(Path(__file__).with_name("pairs.yaml").read_text())
# The first two have no fingerprint. The others print a varying number in a form that is not masked.
NOT_RECOGNISED = ("grype", "goreleaser", "liquibase", "latex", "checkov")


def printed(template, fault, seed):
    draw = random.Random(seed)
    noise = {
        "time": lambda: (
            f"2026-0{draw.randint(1, 9)}-12T1{draw.randint(0, 9)}:04:{draw.randint(10, 59)}Z"
        ),
        "secs": lambda: f"{draw.uniform(1, 9):.2f}",
        "n": lambda: str(draw.randint(10, 99)),
        "pid": lambda: str(draw.randint(2000, 60000)),
        "hex": lambda: f"7{draw.getrandbits(60):015x}",
        "tmp": lambda: f"/home/runner{draw.randint(1, 99)}/work/shop",
    }
    text = re.sub(r"«(.*?)\|(.*?)»", lambda either: either[fault + 1], template)
    text = re.sub("\u2039(\\w+)\u203a", lambda name: noise[name[1]](), text)
    lines = []
    for is_shuffled, run in groupby(text.split("\n"), key=lambda line: line.startswith("~")):
        part = [line.removeprefix("~") for line in run]
        lines += draw.sample(part, len(part)) if is_shuffled else part
    return "\n".join(lines)


def read(output, command="./ci.sh"):
    found = triage(builders.actions(command, output).encode(), comparable=True)
    evidence = [
        Evidence("", "", (failure,), found.excerpt, found.command, signature, found.tally)
        for failure, signature in zip(found.failures, found.signatures, strict=True)
    ]
    return evidence, found.passes


def is_excused(output, by):
    said = digests_of(signature_of(each) for each in read(by)[0])
    return all(is_repeated(each, said) for each in read(output)[0])


@pytest.mark.parametrize("name", PAIRS)
def test_a_different_fault_is_not_excused(name):
    assert not is_excused(printed(PAIRS[name], 1, seed=1), by=printed(PAIRS[name], 0, seed=1))


@pytest.mark.parametrize("name", [name for name in PAIRS if name not in NOT_RECOGNISED])
def test_the_same_fault_is_recognised_on_another_run(name):
    for fault in (0, 1):
        assert is_excused(printed(PAIRS[name], fault, 2), by=printed(PAIRS[name], fault, 3))


def failing(numbers, summary=""):
    return "".join(f"FAILED t.py::test_{n} - assert {n} == 0\n" for n in numbers) + summary


def test_fewer_complaints_are_excused_and_one_more_is_not():
    def mypy(count):
        lines = (f"m{n}.py:1: error: No  [misc]\n" for n in range(count))
        return "".join(lines) + f"Found {count} errors in {count} files (checked 9 source files)\n"

    assert is_excused(mypy(350), by=mypy(400))
    assert not is_excused(mypy(401), by=mypy(400))


def test_more_failures_than_are_read_excuse_nothing():
    assert not is_excused(failing(range(1101)), by=failing(range(1100)))


def test_one_row_changed_in_a_long_table_is_not_excused():
    def table(odd):
        rows = (f"│ lib{n} │ CVE-2024-{odd if n == 70 else 1000 + n} │\n" for n in range(200))
        return "".join(rows) + "Error: the image is vulnerable\n"

    assert is_excused(table(5555), by=table(5555))
    assert not is_excused(table(5556), by=table(5555))


def test_a_second_failed_step_that_no_rule_knows_is_not_excused():
    def log(*more):
        steps = builders.travis_command("pytest", failing([1]), 1), *more
        return triage("".join(steps).encode(), comparable=True).signatures

    other = builders.travis_command("./smoke", "Error: nobody home\n", 1)
    assert not digests_of(log()).issuperset(log(other)[0].lines)


def test_the_order_of_failing_tests_changes_no_fingerprint():
    lines = [f"FAILED t.py::test_{n % 9}[{n}] - {'AB'[n % 2]}Error: {n % 7}\n" for n in range(30)]
    for count in (4, 12, 30):
        orders = (random.Random(seed).sample(lines[:count], count) for seed in range(5))
        found = (triage("".join(order).encode()).failures for order in orders)
        assert len({frozenset(each.fingerprint for each in failures) for failures in found}) == 1


def go(test, *packages):
    return f"--- FAIL: {test} (0.00s)\n    a_test.go:9: wrong\nFAIL\n" + "\n".join(packages) + "\n"


def cargo(test, passed_binaries=0):
    passed = "test result: ok. 5 passed; 0 failed; 0 ignored\n" * passed_binaries
    return f"{passed}test {test} ... FAILED\ntest result: FAILED. 5 passed; 1 failed; 0 ignored\n"


BEFORE = failing([1], "1 failed, 8 passed in 0.1s\n")
STOPPED = "!!!!!! stopping after 1 failures !!!!!!\n1 failed, 8 passed in 0.1s\n"
LATER_RUNS = {
    "all ran": (BEFORE, failing([2], "1 failed, 8 passed in 0.1s\n"), True),
    "stopped at the first": (BEFORE, failing([2], STOPPED), False),
    "named as passed": (BEFORE, "t.py::test_1 PASSED [ 10%]\n" + failing([2], STOPPED), True),
    "skipped": (BEFORE, failing([2], "1 failed, 7 passed, 1 skipped in 0.1s\n"), False),
    "fewer ran": (BEFORE, failing([2], "1 failed, 2 passed in 0.1s\n"), False),
    "cut short": (BEFORE, failing([2]), False),
    "did not compile": (BEFORE, "a.c:1:1: error: expected ';'\n", False),
    "second suite not reached": (
        "3 passed in 0.1s\n" + BEFORE,
        failing([2], "1 failed, 30 passed in 0.1s\n"),
        False,
    ),
    "package ran": (
        go("TestA", "FAIL\ta\t0.1s"),
        go("TestB", "FAIL\tb\t0.1s", "ok  \ta\t0.1s"),
        True,
    ),
    "package did not run": (go("TestA", "FAIL\ta\t0.1s"), go("TestB", "FAIL\tb\t0.1s"), False),
    "binary ran": (cargo("a"), cargo("b", 1), True),
    "binary not reached": (cargo("a", 1), cargo("b"), False),
}


@pytest.mark.parametrize("name", LATER_RUNS)
def test_a_test_is_fixed_only_if_it_ran(name):
    before, after, fixed = LATER_RUNS[name]
    ([earlier], _), ([later], passes) = read(before), read(after)
    assert is_fixed(earlier, later, passes) is fixed
