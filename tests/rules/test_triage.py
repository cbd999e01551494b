import gzip
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.catalog import custom_rule
from rules.evidence import Cause
from rules.logs.excerpt import redacted
from rules.logs.reader import read_log
from rules.logs.terminal import clean_terminal
from rules.secrets import MARK, Redactor
from rules.triage import UnreadableLog, triage
from tests.rules.logs import builders

REAL_LOGS = Path(__file__).parents[3] / "shared/data"
TOKEN = "ghp_" + "a1B2" * 9


def test_no_part_of_the_result_holds_a_secret():
    output = f"FAILED tests/test_a.py::test_login[open.sesame] - KeyError: {TOKEN}\n"
    log = builders.actions(f"pytest --key {TOKEN}", output)
    result = repr(triage(log.encode(), redactor=Redactor(["open.sesame"])))
    assert MARK in result
    assert "sesame" not in result
    assert TOKEN not in result


def test_shortening_a_line_leaves_no_half_of_a_secret():
    for padding in range(100, 1100, 13):
        result = builders.explain(f"Error: {'x ' * (padding // 2)}{TOKEN} and more\n")
        assert TOKEN[:8] not in repr(result)


def test_a_private_key_is_hidden_though_its_first_line_is_not_shown():
    body = "".join(f"MIIE{n:02x}{'Ab+/' * 14}\n" for n in range(100))
    key = "-----BEGIN " + f"PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n"
    (line,) = redacted(read_log(key.encode()), [80], Redactor())
    assert line == MARK


def test_control_characters_do_not_reach_the_reader():
    assert builders.shown("error: \x07bell \x1b escape \x08back\n") == "error: bell  escape back\n"


def test_a_repositorys_rule_sees_every_line_and_its_line_is_shown():
    rule = custom_rule("licence", "licence ran out", Cause.CONFIG, "Renew the licence")
    output = builders.chatter(900) + "the licence ran out\n" + builders.chatter(900)
    result = triage(builders.actions("make", output).encode(), [rule])
    assert result.failures[0].summary == "Renew the licence"
    assert "the licence ran out" in [line.text for line in result.excerpt]


def test_every_failed_test_of_a_long_run_is_a_finding():
    output = "".join(
        f"--- FAIL: Test{n} (0.00s)\n    a_test.go:9: wrong\n{builders.chatter(100)}"
        for n in range(30)
    )
    assert sum(len(failure.findings) for failure in builders.explain(output).failures) == 30


def test_rules_read_the_whole_of_a_long_step():
    files = "".join(f"[warn] src/page{n}.js\n" for n in range(900))
    output = f"{files}[warn] Code style issues found in 900 files.\n{builders.chatter(700)}"
    (failure,) = builders.explain(builders.actions("make", output)).failures
    assert failure.summary.endswith("(and 899 more findings)")


def test_a_secret_is_hidden_though_a_rule_takes_only_a_part_of_it():
    rule = custom_rule("key", r"key (?P<start>\w{12})", Cause.CONFIG, "Bad key {start}")
    assert TOKEN[:12] not in repr(triage(f"key {TOKEN}\n".encode(), [rule]))


@pytest.mark.parametrize(
    "message",
    [
        "Build 12 failed",
        "Health check failed: 503",
        "The self-hosted runner: ci-7 lost communication with the server.",
    ],
)
def test_a_short_message_is_shown_whole(message):
    result = builders.explain(message)
    assert result.failures[0].summary.endswith(message)
    assert "Last output" not in result.failures[0].summary
    assert [line.text for line in result.excerpt] == [message]


def test_a_bare_list_of_files_is_explained_by_its_command():
    command, output = "gofmt -l . | tee /dev/stderr | (! read)", "cart/cart.go\n"
    in_ci = builders.explain(builders.actions(command, output)).failures
    assert in_ci[0].findings[0].remedy == "gofmt"
    assert triage(output.encode(), command=command).failures == in_ci
    assert (
        builders.explain(builders.actions("git ls-files", output)).failures[0].cause
        is Cause.UNKNOWN
    )


def test_an_unknown_runners_failure_is_not_the_error_that_a_passing_test_printed():
    def failure(test):
        output = f"Failures:\nFAIL in ({test})\n{builders.chatter(300)}Error: no cache, going on\n"
        return builders.explain(output).failures[0]

    assert failure("rounds").summary == "FAIL in (rounds)"
    assert failure("rounds").fingerprint != failure("adds").fingerprint


@pytest.mark.parametrize(
    "line",
    [
        "make: Target 'all' not remade because of errors.",
        "──── FAILED in 0.30 seconds ────",
        "[  FAILED  ] 1 test, listed below:",
    ],
)
def test_a_line_that_any_failure_could_print_gives_no_fingerprint(line):
    assert builders.explain(line).failures[0].fingerprint is None


class TestSeveralFailedSteps:
    UNKNOWN = builders.travis_command("./prepare", "Error: nobody home\n", 1)

    def test_a_known_failure_comes_before_an_unknown_one(self):
        result = builders.explain(
            self.UNKNOWN + builders.travis_command("pytest", builders.PYTEST_FAILURE, 1)
        )
        assert [failure.cause for failure in result.failures] == [Cause.TEST, Cause.UNKNOWN]
        assert result.command == "pytest"

    def test_a_mere_symptom_does_not(self):
        later = builders.travis_command("shop", "./ci.sh: line 4: shop: command not found\n", 127)
        result = builders.explain(self.UNKNOWN + later)
        assert [failure.cause for failure in result.failures] == [Cause.UNKNOWN, Cause.CONFIG]
        assert result.command == "./prepare"

    def test_their_failures_are_merged(self):
        def tests(file):
            return "".join(f"FAILED {file}::test_{n} - assert {n} == 9\n" for n in range(4))

        steps = (builders.travis_command("pytest", tests(file), 1) for file in ("a.py", "b.py"))
        failures = builders.explain("".join(steps)).failures
        assert [len(failure.findings) for failure in failures] == [8]


FRAGMENTS = sorted(
    {line for form in builders.FORMS for line in form("make", builders.PYTEST_FAILURE).split("\n")}
)


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=25))
@settings(max_examples=150)
def test_any_mixture_of_lines_is_explained_or_refused(lines):
    log = "\n".join(lines)
    with suppress(UnreadableLog):
        result = builders.explain(log)
        numbers = [line.line for line in result.excerpt]
        assert result.failures
        assert numbers
        assert numbers == sorted(set(numbers))
        assert numbers[-1] <= (log.count("\n") or log.count("\r")) + 1


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=2, max_size=150))
@settings(max_examples=60)
def test_each_line_shown_is_the_logs_however_it_was_saved(lines):
    log = "\n".join([*lines, "done"])
    result = builders.explain(log)
    assert len(result.excerpt) <= 60
    for shown in result.excerpt:
        assert shown.text in clean_terminal(log.split("\n")[shown.line - 1])
    assert triage(log.replace("\n", "\r\n").encode("utf-16")) == result


@pytest.mark.skipif(not REAL_LOGS.is_dir(), reason="needs the public log sets")
def test_every_real_log_is_explained_within_the_limits():
    paths = sorted(REAL_LOGS.glob("*/logs/*.log.gz"))
    assert paths
    for path in paths:
        excerpt = triage(gzip.decompress(path.read_bytes())).excerpt
        assert 0 < len(excerpt) <= 60, path
        assert sum(len(line.text) for line in excerpt) <= 8000, path
