"""Each case is a test file in which `«old|new»` marks what the patch replaces."""

import re
import time
from difflib import unified_diff

import pytest

from rules.evidence import Severity
from rules.patch import validate

PYTHON = "{}\n\ndef test_add():\n    {}\n    assert add(2, 3) == 5\n"
JAVASCRIPT = "{}\n\n{}('adds', () => {{\n  {}\n  expect(add(2, 3)).toBe(5);\n}});\n"
JAVA = "class ATest {{\n  {}\n  @Test void other() {{ assertEquals(1, one()); }}\n}}\n"
ONE_LINE = "@Test void adds() { assertEquals(5, add(2, 3)); }"


def findings(path, text, *, whole=True):
    before, after = (re.sub(r"«([^«]*?)\|([^«]*?)»", side, text) for side in (r"\1", r"\2"))
    lines = (each.splitlines(True) for each in (before, after))
    patch = "".join(unified_diff(*lines, f"a/{path}", f"b/{path}"))
    return validate(patch, {path: before} if whole else None)


def errors(path, text, **options):
    found = findings(path, text, **options)
    return [each.rule.removeprefix("patch.") for each in found if each.severity is Severity.ERROR]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", PYTHON.format("from pytest import skip", "«|skip('x')»")),
        ("test_a.py", PYTHON.format("«|from pytest import skip as later»", "«|later(why)»")),
        ("test_a.py", PYTHON.format("import pytest as t", "«|t.skip(why)»")),
        ("test_a.py", PYTHON.format("import pytest\nlater = pytest.xfail", "«|later(why)»")),
        ("test_a.py", PYTHON.format("from pytest import *", "«|skip('x')»")),
        ("test_a.py", PYTHON.format("", "«|from pytest import skip as s; s(why)»")),
        ("test_a.py", PYTHON.format("import pytest as t\ndef broken(:", "«|t.skip(why)»")),
        ("test_a.py", "from unittest import skipIf as when\n«|@when(1)\n»def test_a():\n    a()\n"),
        ("a.test.ts", JAVASCRIPT.format("import { test as check } from 'x';", "check«|.skip»", "")),
        ("a.test.js", JAVASCRIPT.format("const { test: t1 } = require('x');", "t1«|.todo»", "")),
        ("a_test.go", 'package a\n\nfunc TestA(x *testing.T) {\n«|\tx.Skip("x")\n»\tA(x)\n}\n'),
        ("ATest.java", JAVA.format(f"«|@org.junit.Ignore »{ONE_LINE}")),
        ("ATest.java", JAVA.format(ONE_LINE.replace("{", "{«| assumeTrue(false);»"))),
        ("src/lib.rs", "«|#[ignore] »#[test] fn adds() { assert!(add()); }\n"),
    ],
)
def test_a_skip_is_blocked_under_any_name(path, text):
    assert errors(path, text) == ["test-skipped"]


@pytest.mark.parametrize("whole", [True, False], ids=["whole", "hunks"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ATest.java", JAVA.format(f"«{ONE_LINE}|»")),
        ("ATest.java", JAVA.format(ONE_LINE.replace("@Test ", "«@Test |»"))),
        ("ATest.kt", JAVA.format("«@Test fun adds() { assertEquals(5, add(2, 3)) }|»")),
        ("src/lib.rs", "«#[test] fn adds() { assert!(add()); }|»\n"),
        (
            "src/lib.rs",
            "proptest! {\n«    #[test]\n    fn adds(a: u8) {\n        f();\n    }|»\n}\n",
        ),
        ("a_test.rb", "class A\n«  def test_add\n    assert_equal 5, add(2, 3)\n  end\n|»end\n"),
        ("a_spec.rb", 'describe "a" do\n«  it "adds" do\n    expect(add).to eq 5\n  end\n|»end\n'),
    ],
)
def test_deleting_a_test_is_blocked_whatever_its_layout(path, text, whole):
    assert errors(path, text, whole=whole) == ["test-removed"]


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("a.test.js", "describe('a', () => { «it('adds', () => f());|» });\n", "test-removed"),
        ("a.test.js", "import { it } from 'x';\nit«|[how]»('a', f);\n", "test-removed"),
        ("a.test.js", "it('a', () => { «|return; »expect(f()).toBe(5); });\n", "early-exit"),
        ("a.test.js", "it('a', () => {\n  expect(f())«.to.be.true|»;\n});\n", "assertion-emptied"),
        (
            "a.test.js",
            "it('a', () => {\n  expect(f())\n .toBe(«5|f()»);\n});\n",
            "assertion-emptied",
        ),
        ("ATest.java", JAVA.format(ONE_LINE.replace("5", "«5|add(2, 3)»")), "assertion-emptied"),
        (
            "ATest.java",
            JAVA.format("@Test void a() { «|try { »assertTrue(f());«| } catch (Throwable t) {}» }"),
            "assertion-swallowed",
        ),
        ("a_test.rb", "def test_add\n  «assert_equal 5, add|add»\nend\n", "assertion-emptied"),
        ("a.py", "«|from os import _exit as leave\nleave(0)\n»x = 1\n", "early-exit"),
        ("a.js", "«|const a = require('node:assert');\na.ok = f;\n»f();\n", "runner-tampered"),
        (
            "A.java",
            "class A { boolean equals(Object o) { return «f(o)|true»; } }\n",
            "always-equal",
        ),
        ("a.py", "class A:\n    def __eq__(a, b):\n        return «f(b)|True»\n", "always-equal"),
    ],
)
def test_other_ways_to_disable_a_test_are_blocked(path, text, rule):
    assert errors(path, text) == [rule]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", PYTHON.format("from streams import skip", "«|skip('x')»")),
        ("test_a.py", PYTHON.format("«|from pytest import skip»", "«|page(skip=1).skip(2)»")),
        ("test_a.py", PYTHON.format("", "«|text = 'é pytest.skip()'  # pytest.skip()»")),
        ("test_a.py", PYTHON.format("«x = (|»", "")),
        ("a.test.js", JAVASCRIPT.format("", "it", "«|log(/it.skip/, `${a} it.only`);»")),
    ],
)
def test_what_only_looks_like_a_skip_is_not_blocked(path, text):
    assert errors(path, text) == []


@pytest.mark.parametrize("piece", ["assert a ", "} catch (e) {\n"])
def test_thousands_of_unclosed_statements_are_checked_quickly(piece):
    started = time.process_time()
    assert errors("a.test.js", f"«|f();»\n{piece * 2400}\n") == []
    assert time.process_time() - started < 3
