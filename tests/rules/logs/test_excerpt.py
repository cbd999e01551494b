import pytest

from tests.rules.logs.builders import (
    COMPILE_ERROR,
    PYTEST_FAILURE,
    actions,
    chatter,
    explain,
    passing,
    shown,
)

GO_FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 3, want 4\n"
DIFF = "diff --git a/go.sum b/go.sum\n--- a/go.sum\n+++ b/go.sum\n@@ -1 +1 @@\n-old v1\n+new v2\n"
COVERAGE = "".join(f"src/module_{n}.py    120     4    97%\n" for n in range(400))


def retries(count):
    return "".join(f"ERROR: attempt {n}: the cache did not answer\n" for n in range(count))


@pytest.mark.parametrize(
    ("before", "cause", "after"),
    [
        pytest.param("", GO_FAILURE, passing(900), id="behind passing tests"),
        pytest.param("", GO_FAILURE, COVERAGE, id="behind a coverage table"),
        pytest.param("", COMPILE_ERROR, chatter(900), id="behind unknown output"),
        pytest.param(chatter(200), DIFF, chatter(200), id="only a diff"),
        pytest.param("", "index.rst:4: WARNING: no title\n", chatter(200), id="only a warning"),
        pytest.param(retries(3000), COMPILE_ERROR, retries(3000), id="among repeats"),
        pytest.param(retries(3000), "KeyError: 'port'\n", retries(3000), id="error among repeats"),
        pytest.param(chatter(200), "3 links point nowhere\n", retries(200), id="before repeats"),
        pytest.param(chatter(200), "The bundle is too large\n", chatter(100), id="only words"),
        pytest.param("", "Unknown option --fast\n", chatter(200), id="before a usage text"),
    ],
)
def test_the_cause_is_shown(before, cause, after):
    assert cause in shown(actions("make check", before + cause + after))


def test_the_report_of_a_test_that_the_summary_names_is_shown():
    report = "~~ cart_rounds_down\nleft 3, right 4\n"
    summary = "These tests failed:\n  cart_rounds_down\n"
    assert report in shown(actions("make check", report + chatter(900) + summary))


def test_an_assertion_in_no_known_form_is_shown():
    cause = "ASSERT:expected:<4> but was:<3>\n"
    noise = "".join(f"cannot reach {name}\n" for name in chatter(40).split("\n"))
    assert cause in shown(actions("make check", cause + chatter(900) + noise))


def test_an_expected_failure_gives_way_to_the_real_one():
    expected = "".join(
        f"ValueError: bad input {name}\n" + "    at parse (cart.js:3:1)\n" * 30 + passing(1)
        for name in "abcdef"
    )
    real = GO_FAILURE + "".join(f"        row {name} differs\n" for name in "abcdefghijklmnopqrst")
    assert real in shown(actions("make check", expected + real + chatter(300)))


def test_a_report_is_shown_whole_and_in_preference_to_the_list_of_results():
    results = "".join(f"test_{name} FAILED\n{passing(2)}" for name in "abcdefghijklmnopqrstuvwxyz")
    report = PYTEST_FAILURE.replace("\n\n", "\n")
    assert report in shown(actions("pytest -v", results + report + chatter(300)))


def test_a_distant_report_leaves_room_for_the_errors_at_the_end():
    ending = "".join(f"error: {name} is not compatible\n    see {name}.md\n" for name in "abcdefg")
    report = GO_FAILURE + chatter(30)
    assert ending in shown(actions("make check", report + chatter(900) + ending))


def test_the_error_at_the_end_of_a_long_test_report_is_shown():
    source = "".join(f"        step_{n:x}()\n" for n in range(200))
    report = PYTEST_FAILURE.replace(">   ", f"{source}>   ").replace("\ntests/", f"{source}tests/")
    assert "E       assert 3 == 4" in shown(actions("pytest", report))


def test_the_steps_last_lines_are_always_shown():
    output = GO_FAILURE + "    more\n" * 500 + "1 of 9 tests went wrong\n"
    assert "1 of 9 tests went wrong\n##[error]Process" in shown(actions("go test", output))


def test_passing_tests_do_not_pad_the_excerpt():
    assert shown(actions("go test", passing(100) + GO_FAILURE + passing(100))).count("PASSED") < 15


def test_long_lines_share_the_room():
    excerpt = explain("".join(f"error: {name} {'x' * 900}\n" for name in range(200))).excerpt
    assert len(excerpt) <= 60
    assert 7900 < sum(len(line.text) for line in excerpt) <= 8000


def test_an_error_deep_inside_one_giant_line_is_shown():
    filler = "item, " * 100_000
    (line,) = explain(f"{filler}TypeError: total is not a function {filler}").excerpt
    assert line.line == 1
    assert "TypeError: total is not a function" in line.text
