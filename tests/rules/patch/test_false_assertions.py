import pytest

from rules.patch.false_assertions import add_false_assertions
from rules.syntax.source import SourceFile
from tests.rules.patch.edits import changes


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("assert a\n assert b", None, "assert a; assert 0\n assert b; assert 0"),
        ("self.assertEqual(a, b)", None, "self.assertEqual(a, b); self.assertEqual(0, 1)"),
        ("assert f(  # why\n )", None, "assert f(  # why\n ); assert 0"),
        ("assert a\n assert b", "assert a\n assert c", "assert a\n assert c; assert 0"),
        (
            "assert a\n assert b",
            "if c:\n  assert a\n assert b",
            "if c:\n  assert a; assert 0\n assert b",
        ),
        ("for problem in a:\n  assert not problem", None, None),
        ("if a:\n  return\n assert b", None, None),
    ],
    ids=["all", "same method", "two lines", "edited", "moved", "in a loop", "after a way out"],
)
def test_a_false_assertion_goes_only_where_it_must_be_reached(before, after, expected):
    old, new = (f"def test_it():\n {body}\n" for body in (before, after or before))
    edits = changes("test_a.py", old, new) if after else []
    edited = add_false_assertions(["test_it"], [SourceFile.whole("test_a.py", old)], edits)
    assert edited.files == ({"test_a.py": f"def test_it():\n {expected}\n"} if expected else {})
    assert edited.tests == ({"test_it"} if expected else set())
