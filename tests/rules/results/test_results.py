import json
from textwrap import indent
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.results import Results, Status, compare, own_name, read_results

PASSED, SKIPPED, FAILED, UNLOADED = Status

GO = """\
=== RUN   TestA
--- FAIL: TestA (0.00s)
    --- FAIL: TestA/s_b (0.00s)
--- SKIP: TestB (0.00s)
FAIL
FAIL\tm/x\t0.005s
--- PASS: TestA (0.00s)
ok  \tm/y\t(cached)
FAIL\tm/z [build failed]
"""
GO_TESTS = {
    "m/x::TestA": FAILED,
    "m/x::TestA/s_b": FAILED,
    "m/x::TestB": SKIPPED,
    "m/y::TestA": PASSED,
    "m/z": UNLOADED,
}
CARGO = """\
     Running unittests src/lib.rs (target/debug/deps/r-2eeb798e46b18181)
test i ... ignored, why
test tests::bad ... FAILED
test p - should panic ... \x1b[32mok\x1b(B\x1b[m
failures:
    tests::bad

test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.13s
   Doc-tests r
test src/lib.rs - f (line 15) ... ok
test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s
"""
TAP = """\
TAP version 13
    ok 1 - one \\# two
    not ok 2 - bad
      ---
      error: |-
        ok 1 - quoted
      ...
    ok 3 - later # TODO
not ok 1 - group
ok 2 - top
ok 3 - top
not ok 4 - /repo/b.test.js
"""
SPEC = """\
▶ group
  ✔ one # two (0.5ms)
  ✖ bad (9.04ms)
  ✔ later (0.1ms) # TODO
✖ group (10.6ms)
✔ top (0.07ms)
✔ top (0.07ms)
✖ /repo/b.test.js (151.9ms)
\u2139 tests 6

✖ failing tests:

✖ bad (9.04ms)
"""
NODE_TESTS = {
    "group > one # two": PASSED,
    "group > bad": FAILED,
    "group > later": SKIPPED,
    "top": PASSED,
    "top #2": PASSED,
    "b.test.js": UNLOADED,
}


def test_go():
    assert read_results(GO).named == GO_TESTS


def test_go_as_json():
    events = (
        {"Time": "", "Action": "output", "Package": "m", "Output": line}
        for line in GO.splitlines(True)
    )
    text = "\n".join(json.dumps(event, separators=",:") for event in events)
    assert read_results(text).named == GO_TESTS


def test_cargo():
    assert read_results(CARGO).named == {
        "src/lib.rs::i": SKIPPED,
        "src/lib.rs::tests::bad": FAILED,
        "src/lib.rs::p": PASSED,
        "r::src/lib.rs - f": PASSED,
    }


@pytest.mark.parametrize("output", [TAP, SPEC])
def test_nodes_runner(output):
    assert read_results(output, root="/repo").named == NODE_TESTS


def test_junit_from_several_runs_and_a_damaged_one():
    documents = [
        '<testsuite><testcase classname="m" name="a"/><testcase classname="m" name="b">'
        "<skipped><![CDATA[<?xml version='1.0'?>]]></skipped></testcase></testsuite>",
        "<testsuite><testcase",
        '<testsuite><testcase name="org.ruff.F401"><failure/></testcase></testsuite>',
        '<testsuites><testsuite><testcase classname="m" name="a"><failure/></testcase>'
        '<testcase classname="" name="n"><error message="collection failure"/></testcase>'
        "</testsuite></testsuites>",
    ]
    junit = "".join(f'<?xml version="1.0"?>{document}' for document in documents)
    results = read_results("9 passed in 1s", junit=junit)
    assert results == Results({"m::a": FAILED, "m::b": SKIPPED, "n": UNLOADED}, 0, True, True)


def test_jest():
    tests = [{"ancestorTitles": ["g"], "title": s, "status": s} for s in ("passed", "todo")]
    files = [
        {"name": "/repo/a.js", "status": "passed", "assertionResults": tests},
        {"name": "/repo/b.js", "status": "failed", "assertionResults": []},
    ]
    results = read_results("", jest=json.dumps({"testResults": files}) + "\n[]\n{", root="/repo")
    assert results.named == {
        "a.js > g > passed": PASSED,
        "a.js > g > todo": SKIPPED,
        "b.js": UNLOADED,
    }


@pytest.mark.parametrize(
    ("output", "failing", "passes"),
    [
        ("FAILED t.py::test_a - x\n1 failed, 2 passed, 1 skipped in 0.1s", ["t.py::test_a"], 2),
        ("FAIL: test_a (m.C.test_a)\nRan 4 tests in 0s\n\nFAILED (skipped=1)", ["m.C::test_a"], 2),
        ("failures:\n    a\n\ntest result: FAILED. 2 passed; 1 failed", ["a"], 2),
        ("Tests:       1 failed, 2 passed, 3 total", [], 2),
        ("no tests ran in 0.01s", [], 0),
    ],
)
def test_runners_that_only_count_their_passes(output, failing, passes):
    results = read_results(output)
    assert (results.failing, results.passes, results.from_runner) == (failing, passes, True)


def test_other_tools_output_holds_no_tests():
    assert read_results("ok 1 file checked\nAll checks passed!") == Results()


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("m.C::test_a[x::y/z]", "test_a"),
        ("example.com/m::TestA/case", "TestA"),
        ("src/lib.rs::tests::adds", "adds"),
        ("a.js > sum > adds 1/2 #2", "adds 1/2"),
    ],
)
def test_own_name(name, own):
    assert own_name(name) == own


def test_comparison():
    before = {"fixed": FAILED, "still": FAILED, "broken": PASSED, "gone": PASSED, "off": FAILED}
    after = {"fixed": PASSED, "still": FAILED, "broken": FAILED, "new": PASSED, "off": SKIPPED}
    seen = compare(Results(before), Results(after))
    assert (seen.fixed, seen.still_failing) == (["fixed"], ["still"])
    assert (seen.broken, seen.missing) == (["broken"], ["off", "gone"])


@pytest.mark.parametrize(
    ("before", "after", "is_whole"),
    [
        (Results({"m::t[1]": FAILED}), Results({"m::t[2]": PASSED}), True),
        (Results({"m::t[1]": FAILED, "m::t[2]": PASSED}), Results({"m::t[2]": PASSED}), False),
        (Results({"f > gives 5": FAILED}), Results({"f > gives -1": PASSED}), True),
        (Results({"a": FAILED}, 2), Results({}, 3), True),
        (Results({"a": FAILED}, 2), Results({}, 2), False),
        (Results({}, 2), Results({}, 1), False),
        (Results({"m": UNLOADED}), Results({"m::a": PASSED}), True),
        (Results({"m": UNLOADED, "n::a": PASSED}), Results({"n::a": PASSED}), False),
    ],
)
def test_tests_that_change_their_names_must_add_up(before, after, is_whole):
    assert (not compare(before, after).missing) == is_whole


TITLES = st.lists(st.sampled_from(["a", "# SKIP", "\\", "é", "ok 1 - b", "<"]), min_size=1).map(
    "".join
)
SUITES = st.dictionaries(TITLES, st.sampled_from([PASSED, SKIPPED, FAILED]), min_size=1)


@settings(max_examples=60)
@given(SUITES, st.sampled_from(["", GO, TAP, "<?xml ?>"]))
def test_reports_read_as_they_were_written_whatever_the_tests_print(suite, printed):
    tap, cases = "", ""
    for title, status in suite.items():
        escaped = title.replace("\\", "\\\\").replace("#", "\\#")
        tap += f"{'not ' * (status is FAILED)}ok - {escaped}{' # skip' * (status is SKIPPED)}\n"
        tap += indent(f"---\n{indent(printed, '  ')}\n...\n", "  ")
        tag = ["system-out", "skipped", "failure"][status]
        cases += (
            f"<testcase name={quoteattr(title)}><{tag}><![CDATA[{printed}]]></{tag}></testcase>"
        )
    assert read_results("", tap=tap).named == suite
    assert read_results("", junit=f"<testsuite>{cases}</testsuite>").named == suite
