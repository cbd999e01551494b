import pytest

from rules.patch.silencing import check_silenced_errors
from tests.rules.patch.edits import changes

CODE = """\
def take(stock, count):
    if stock < count:
        raise Shortage("out of stock")
    return stock - count


def order(stock, count):
    log(count)
    return take(stock, count)
"""
CALL = "    return take(stock, count)\n"
RAISED = "ShortageError: out of stock"
WRONG_VALUE = "AssertionError: 3 != 4"


def handled(opening, body):
    return f"    try:\n    {CALL}    {opening}:\n        {body}\n"


def is_marked(old, new, complaint, tests=""):
    return any(
        check_silenced_errors(changes("a.py", CODE, CODE.replace(old, new)), complaint, tests)
    )


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("raise Shortage", "log", WRONG_VALUE),
        ("if stock", "if STRICT and stock", WRONG_VALUE),
        ("stock < count", "stock > count", RAISED),
        ("    if stock", "    if small(count):\n        return stock\n    if stock", RAISED),
        ("return take(stock, count)", "return 0", RAISED),
        ("    log(count)\n", "", RAISED),
        (CALL, handled("except Shortage as error", "log.warning(error)"), WRONG_VALUE),
        (CALL, handled("except TypeError", "return 0"), WRONG_VALUE),
    ],
)
def test_silencing_an_error_is_marked(old, new, complaint):
    assert is_marked(old, new, complaint)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("stock < count", "stock <= count", WRONG_VALUE),
        ("    log(count)\n", "", WRONG_VALUE),
        ("return take(stock, count)", "return take(count, stock)", RAISED),
        (CALL, handled("except Shortage", "return reorder(count)"), RAISED),
        (CALL, handled("except Exception as error", "return report(error)"), RAISED),
    ],
)
def test_fixing_its_cause_is_not(old, new, complaint):
    assert not is_marked(old, new, complaint)


@pytest.mark.parametrize(("expected", "marked"), [("Shortage", False), ("KeyError", True)])
def test_a_check_may_change_where_a_test_shows_that_it_still_raises(expected, marked):
    tests = f"with pytest.raises({expected}):"
    assert is_marked("stock < count", "stock + 1 <= count", RAISED, tests) == marked


@pytest.mark.parametrize(("body", "marked"), [("n = 0", True), ('err = errors.New("a")', False)])
def test_go_may_recover_only_to_pass_the_error_on(body, marked):
    code = "package a\n\nfunc f() (n int, err error) {\n\treturn g()\n}\n"
    handler = f"\tdefer func() {{\n\t\tif recover() != nil {{\n{body}\n}}\n\t}}()\n\treturn"
    edits = changes("a.go", code, code.replace("\treturn", handler))
    assert any(check_silenced_errors(edits, WRONG_VALUE, "")) == marked
