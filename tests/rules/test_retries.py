"""Model-written logs in which `lock` fails and then passes, and `total` fails every time."""

import pytest

from rules.triage import triage
from tests.rules.logs import builders

PLAYWRIGHT_LOCK = """\
  1) [webkit] › door.spec.ts:8:1 › lock ────
    Error: the door is busy
"""  # noqa: RUF001
PLAYWRIGHT_FLAKY = "  1 flaky\n    [webkit] › door.spec.ts:8:1 › lock ──\n"  # noqa: RUF001
PLAYWRIGHT_TOTAL = """\
  2) [webkit] › till.spec.ts:4:1 › total ────
    Error: 7 is not 8
  1 failed
    [webkit] › till.spec.ts:4:1 › total ──
"""  # noqa: RUF001
SUREFIRE_LOCK = """\
[ERROR] shop.DoorTest.lock -- Time elapsed: 0.3 s <<< ERROR!
java.io.IOException: the door is busy
\tat shop.DoorTest.lock(DoorTest.java:31)
"""
SUREFIRE_FLAKES = """\
[WARNING] Flakes:
[WARNING] shop.DoorTest.lock
[ERROR]   Run 1: DoorTest.lock:31 IO the door is busy
[INFO]   Run 2: PASS
[WARNING] Tests run: 9, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1
"""
NAMED_AS_FLAKY = {
    "playwright": PLAYWRIGHT_LOCK + PLAYWRIGHT_TOTAL + PLAYWRIGHT_FLAKY,
    "surefire": f"""{SUREFIRE_LOCK}\
[ERROR] shop.TillTest.total -- Time elapsed: 0.1 s <<< FAILURE!
java.lang.AssertionError: 7 is not 8
{SUREFIRE_FLAKES}""",
    "nextest": """\
  TRY 1 FAIL [   0.020s] shop door::lock
    thread 'door::lock' panicked at src/door.rs:3:5:
  TRY 2 PASS [   0.010s] shop door::lock
  TRY 1 FAIL [   0.020s] shop till::total
    thread 'till::total' panicked at src/till.rs:9:5:
  TRY 2 FAIL [   0.020s] shop till::total
     Summary [   0.100s] 2 tests run: 1 passed (1 flaky), 1 failed, 0 skipped
   FLAKY 2/2 [   0.010s] shop door::lock
  TRY 2 FAIL [   0.020s] shop till::total
error: test run failed
""",
    "gotestsum": """\
=== Failed
=== FAIL: shop Test_lock (0.20s)
    door_test.go:8: the door is busy
=== FAIL: shop Test_total (0.00s)
    till_test.go:5: 7 is not 8
=== FAIL: shop Test_lock (re-run 1) (0.20s)
    door_test.go:8: the door is busy
=== FAIL: shop Test_total (re-run 1) (0.00s)
    till_test.go:5: 7 is not 8
=== FAIL: shop Test_total (re-run 2) (0.00s)
    till_test.go:5: 7 is not 8
DONE 3 runs, 9 tests, 5 failures in 2.1s
""",
    "gradle": """\
> Task :test
DoorTest > lock() FAILED
    java.io.IOException at DoorTest.java:31
TillTest > total() FAILED
    java.lang.AssertionError at TillTest.java:9
9 tests completed, 2 failed
TillTest > total() FAILED
    java.lang.AssertionError at TillTest.java:9
11 tests completed, 3 failed
> Task :test FAILED
""",
}
ONLY_THE_LAST_ATTEMPT_COUNTS = {
    "pytest-rerunfailures": """\
=========== FAILURES ===========
___________ test_total ___________
E   assert 7 == 8
=========== rerun test summary info ===========
RERUN t.py::test_lock
E   OSError: the door is busy
PASSED t.py::test_lock
RERUN t.py::test_total
E   assert 7 == 8
FAILED t.py::test_total
=========== short test summary info ===========
FAILED t.py::test_total - assert 7 == 8
1 failed, 1 passed, 2 rerun in 0.03s
""",
    "jest": """\
 LOGGING RETRY ERRORS  lock
 RETRY 1
    Error: the door is busy
FAIL shop.test.js
  ● total
    Error: 7 is not 8
Tests:       1 failed, 1 passed, 2 total
""",
    "cypress": """\
    (Attempt 1 of 2) lock
    ✓ lock (310ms)
    (Attempt 1 of 2) total
    1) total
  1 passing (2s)
  1 failing
  1) shop
       total:
     AssertionError: 7 is not 8
""",
    "rspec-retry": """\
1st Try error in ./spec/door_spec.rb:3:
the door is busy
RSpec::Retry: 2nd try ./spec/door_spec.rb:3
Failures:
  1) Till total
     Failure/Error: expect(7).to eq(8)
Finished in 0.2 seconds
2 examples, 1 failure
rspec ./spec/till_spec.rb:4 # Till total
""",
}


def read(output):
    found = triage(builders.actions("./test", output).encode(), comparable=True)
    flakes = [failure.summary for failure, _ in found.passes.on_retry]
    return [finding.message for failure in found.failures for finding in failure.findings], flakes


@pytest.mark.parametrize("runner", NAMED_AS_FLAKY | ONLY_THE_LAST_ATTEMPT_COUNTS)
def test_a_test_that_passed_on_retry_is_no_failure(runner):
    (failure,), flakes = read((NAMED_AS_FLAKY | ONLY_THE_LAST_ATTEMPT_COUNTS)[runner])
    assert "total" in failure
    assert ["lock" in flake for flake in flakes] == [True] * (runner in NAMED_AS_FLAKY)


@pytest.mark.parametrize(
    "tests", [PLAYWRIGHT_LOCK + PLAYWRIGHT_FLAKY, SUREFIRE_LOCK + SUREFIRE_FLAKES]
)
def test_a_flake_is_not_blamed_for_what_failed_after_it(tests):
    assert read(f"{tests}Error: the report is empty\n")[0] == ["Error: the report is empty"]


def test_a_test_that_is_flaky_in_one_browser_still_fails_in_another():
    other = PLAYWRIGHT_LOCK.replace("webkit", "firefox")
    (failure,), _ = read(f"{PLAYWRIGHT_LOCK}{other}  1 failed\n{PLAYWRIGHT_FLAKY}")
    assert "lock" in failure


def test_two_gradle_tasks_are_not_two_rounds():
    log = NAMED_AS_FLAKY["gradle"].replace("2 failed\n", "2 failed\n> Task :slow FAILED\n")
    failures, flakes = read(log)
    assert (len(failures), flakes) == (2, [])
