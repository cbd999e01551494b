import pytest

from app.agent.tools import ToolError
from app.fix.engines.files import numbered_lines, replace_once
from rules.secrets import MARK, Redactor

REDACTOR = Redactor(["first-secret", "second-secret"])
TEXT = 'a = "first-secret"\nb = open("second-secret", port=1)\n'


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("port=1", "port=2", TEXT.replace("port=1", "port=2")),
        (f'open("{MARK}", port=1', f'dial("{MARK}", port=1', TEXT.replace("open", "dial")),
        (f'a = "{MARK}', 'a = "', TEXT.replace("first-secret", "")),
        (
            f'"{MARK}"\nb = open("{MARK}"',
            f'"{MARK}"\nc = open("{MARK}"',
            TEXT.replace("b =", "c ="),
        ),
    ],
)
def test_an_edit_keeps_what_the_marks_hide(old, new, expected):
    assert replace_once(TEXT, old, new, REDACTOR) == expected


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("port=1", f"key={MARK}", "must keep every"),
        (f'"{MARK}"\nb = open("{MARK}"', f'"{MARK}"', "must keep every"),
        (" = ", "=", "occurs 2 times"),
        ("port=3", "port=2", "not in the file"),
    ],
)
def test_an_unclear_edit_is_refused(old, new, complaint):
    with pytest.raises(ToolError, match=complaint):
        replace_once(TEXT, old, new, REDACTOR)


@pytest.mark.parametrize(("old", "new"), [("a\nb", "a\nx\nb"), ("b", "x\nb"), ("\nb", "\nx\nb")])
def test_windows_line_endings_stay(old, new):
    assert replace_once("a\r\nb\r\n", old, new, REDACTOR) == "a\r\nx\r\nb\r\n"


def test_a_file_that_is_shown_in_part_says_so():
    text = "one\r\ntwo\r\nthree\r\n"
    assert numbered_lines(text, 100) == "1\tone\n2\ttwo\n3\tthree"
    assert numbered_lines(text, 8, start=2) == "2\ttwo\n[1 of the file's 3 lines shown]"
    assert numbered_lines("x" * 5000, 2000).endswith("x [... line cut ...]")
