import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.catalog import limit_failures, match
from rules.evidence import Cause

DNS = "curl: (6) Could not resolve host: get.shop.dev"
EXIT = "##[error]Process completed with exit code 1."


def log(*lines):
    return "\n".join(lines)


def progress(count):
    return log(*(f"step {number}" for number in range(count)))


def causes(matches):
    return [failure.cause for failure in matches.failures]


def failed(test, error):
    return f"FAILED tests/{test} - {error}"


class TestWhatIsBelieved:
    def test_a_network_error_that_ends_the_step(self, explain):
        (failure,) = explain(log(progress(500), DNS, EXIT)).failures
        assert (failure.cause, failure.in_code) == (Cause.INFRASTRUCTURE, False)

    def test_a_long_stack_trace_does_not_part_an_error_from_the_end(self, explain):
        frames = ["\tat shop.Cart.total(Cart.java:4)"] * 300
        matches = explain(log("java.net.UnknownHostException: repo", *frames, "ERROR: no clone"))
        assert causes(matches) == [Cause.INFRASTRUCTURE]

    @pytest.mark.parametrize(
        ("ending", "cause"),
        [
            (log(progress(60), EXIT), Cause.UNKNOWN),
            (log(progress(20), "Error: the schema is stale"), Cause.UNKNOWN),
            (log(progress(20), "ERROR: No matching distribution found for a"), Cause.DEPENDENCY),
            (failed("test_a.py::test_a", "assert 1 == 2"), Cause.TEST),
            ("3 passed, 1 failed", Cause.TEST),
        ],
    )
    def test_not_a_network_error_that_the_step_recovered_from(self, explain, ending, cause):
        assert causes(explain(log(DNS, ending))) == [cause]

    def test_not_a_network_error_in_cleaning_up(self, explain):
        matches = explain(log("E: Unable to locate package pay", DNS, progress(20)))
        assert causes(matches) == [Cause.DEPENDENCY]

    def test_not_what_a_failing_test_only_prints(self, explain):
        matches = explain(
            log(
                "=== FAILURES ===",
                "___ test_build ___",
                "E   assert False",
                "a.c:1:1: error: expected ';'",
                "The runner has received a shutdown signal",
                "=== 1 failed in 0.1s ===",
            )
        )
        assert causes(matches) == [Cause.TEST]

    def test_a_full_disk_explains_a_count_of_failed_tests(self, explain):
        matches = explain(log("write: No space left on device", "3 passed, 9 failed"))
        assert causes(matches) == [Cause.INFRASTRUCTURE]

    def test_a_job_stopped_from_outside_keeps_its_failing_tests_first(self, explain):
        stopped = "##[error]The action 'Test' has timed out after 5 minutes."
        matches = explain(log("--- FAIL: TestTotal (0.00s)", stopped))
        assert causes(matches) == [Cause.TEST, Cause.INFRASTRUCTURE]

    def test_the_lines_that_a_finding_was_made_from_are_named(self, explain):
        lines = ["=== FAILURES ===", "___ test_a ___", "    pay()", "E   assert 0", "done"]
        assert explain(log(*lines, failed("a.py::test_a", "assert 0"))).quoted == ((1, 0, 3, 5),)


class TestGrouping:
    def test_one_exception_in_many_files_is_one_failure(self, explain):
        def outage(numbers):
            error = "KeyError: 'url'"
            lines = (failed(f"test_{n}.py::test_{n}", error) for n in numbers)
            (failure,) = explain(log(*lines)).failures
            return failure

        failure = outage(range(40))
        assert failure.summary.endswith("KeyError: 'url' (and 39 more tests)")
        assert len({finding.fingerprint for finding in failure.findings}) == 40
        assert failure.fingerprint == outage(range(50, 3, -1)).fingerprint

    def test_like_assertions_in_different_files_are_different_failures(self, explain):
        lines = [failed(f"test_{name}.py::test_it", "assert False") for name in "ab"]
        first, second = explain(log(*lines)).failures
        assert first.fingerprint != second.fingerprint

    def test_the_cases_of_one_test_are_one_failure(self, explain):
        lines = [failed(f"test_a.py::test_a[{n}.5]", f"assert {n} == 0") for n in range(9)]
        (failure,) = explain(log(*lines)).failures
        assert len(failure.findings) == 9

    def test_failures_of_one_cause_are_one_when_there_are_more_than_five(self, explain):
        lines = [failed(f"test_a.py::test_{n}", f"assert {n} == 0") for n in range(12)]
        failures = limit_failures(explain(log(*lines)).failures)
        assert [len(failure.findings) for failure in failures] == [12]
        assert failures[-1].summary.endswith("; also 11 other failures")

    @pytest.mark.parametrize(("count", "told"), [(700, "699"), (5000, "at least 999")])
    def test_findings_that_are_not_kept_are_counted(self, explain, count, told):
        lines = [f"a.py:{n + 1}: error: No  [misc]" for n in range(count)]
        (failure,) = explain(log(*lines)).failures
        assert len(failure.findings) == min(count, 1000)
        assert failure.summary.endswith(f"(and {told} more findings)")

    def test_a_tools_fingerprint_does_not_depend_on_its_order(self, explain):
        lines = ["b.py:1: error: One  [misc]", "a.py:1: error: Two  [misc]"]
        forward, backward = explain(log(*lines)), explain(log(*reversed(lines)))
        assert forward.failures[0].fingerprint == backward.failures[0].fingerprint


class TestFingerprints:
    @staticmethod
    def of(matches):
        failure = matches.failures[0]
        return failure.fingerprint, failure.findings[0].fingerprint

    @pytest.mark.parametrize(
        ("one", "other"),
        [
            ("tests/test_a.py::test_a - assert 1", r"tests\test_a.py::test_a - assert 1"),
            (
                "a.py::test_a - TimeoutError: 127.0.0.1:5001 took 3.1s at 2026-01-02T03:04:05Z",
                "a.py::test_a - TimeoutError: 127.0.0.1:49152 took 12s at 2026-02-03T04:05:06Z",
            ),
            ("a.py::test_a - assert 'Kim' == 'Ada'", "a.py::test_a - assert 'Lee' == 'Ada'"),
        ],
    )
    def test_hold(self, explain, one, other):
        assert self.of(explain(f"FAILED {one}")) == self.of(explain(f"FAILED {other}"))

    @pytest.mark.parametrize(
        ("one", "other"),
        [
            ("FAILED a.py::test_1001 - assert 0", "FAILED a.py::test_1002 - assert 0"),
            ("FAILED a.py::test_a - assert 0", "FAILED a.py::test_a - ImportError: no"),
            ("FAILED a.py::test_a - KeyError: 'a'", "FAILED a.py::test_b - KeyError: 'a'"),
            ("FAILED a.py::test_a - KeyError: 'a'", "FAILED b.py::test_a - KeyError: 'a'"),
            ("a/cart.py:1:1: F401 'os' unused", "b/cart.py:1:1: F401 'os' unused"),
            ("a.py:1:1: F401 'os' unused", "a.py:1:1: F401 'sys' unused"),
            ("Error: got 404", "Error: got 410"),
            (DNS, "curl: (6) Could not resolve host: github.com"),
        ],
    )
    def test_differ(self, explain, one, other):
        for mine, theirs in zip(self.of(explain(one)), self.of(explain(other)), strict=True):
            assert mine != theirs


class TestNoRuleMatches:
    def test_the_first_of_the_last_errors_is_the_summary(self, explain):
        lines = ["error: early", progress(9), "error: stale schema", "error: giving up", EXIT]
        matches = explain(log(*lines))
        (failure,) = matches.failures
        assert (failure.cause, failure.summary) == (Cause.UNKNOWN, "error: stale schema")
        assert failure.fingerprint == failure.findings[0].fingerprint is not None
        assert matches.rank is None

    @pytest.mark.parametrize(
        "line",
        [
            "",
            EXIT,
            "Error: Process completed with exit code 2.",
            'The command "make" failed and exited with 2 during .',
            "make: *** [Makefile:2: all] Error 1",
            "ERROR: Job failed: exit code 1",
            "error Command failed with exit code 1.",
            "npm ERR! code 1",
            "BUILD FAILED in 1m 4s",
            "exit status 1",
            "Error: failed",
        ],
    )
    def test_a_generic_line_has_no_fingerprint(self, explain, line):
        (failure,) = explain(line).failures
        assert failure.fingerprint is None
        assert failure.summary

    def test_a_generic_line_is_shown_with_the_output_before_it(self, explain):
        (failure,) = explain(log("3174 lines is over the limit", EXIT)).failures
        assert failure.summary.endswith("code 1. Last output: 3174 lines is over the limit")


class TestHostileLogs:
    @pytest.mark.parametrize("unit", ["_ ", "a.py:1:", "/a", "a", "1", "1.", " > ", "\ud800\0"])
    def test_very_long_lines_give_short_findings(self, explain, unit):
        long = unit * 200_000
        failure = explain(log(long, f"FAILED a.py::test_a - KeyError: {long}x", long)).failures[0]
        assert failure.cause is Cause.TEST
        assert len(failure.summary) <= 300

    def test_a_rule_finds_its_line_behind_a_flood_of_near_misses(self, explain):
        flood = (f"Error: no entry {n}" for n in range(5000))
        matches = explain(log(*flood, "Error: Unsupported argument", "  on main.tf line 3:"))
        assert matches.failures[0].findings[0].path == "main.tf"

    @settings(max_examples=200)
    @given(st.lists(st.tuples(st.sampled_from(["", "error: ", "FAILED a.py::", "\n"]), st.text())))
    def test_any_text_gives_a_failure(self, parts):
        lines = "".join(map("".join, parts)).split("\n")
        assert all(failure.summary for failure in match(lines).failures)
