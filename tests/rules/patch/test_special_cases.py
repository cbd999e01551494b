import pytest

from rules.patch.special_cases import check_special_cases
from tests.rules.patch.edits import changes

CODE = "def f(x):\n    if x == 'add':\n        return plus\n    return x - 1\n"
TESTS = "assert f(200) == 180; assert f(2) == f(18) == f('mul') == f({'w': 1, 'h': 1}) == 'none'"


def is_marked(lines):
    after = CODE.replace("    return x", f"    {lines}\n    return x")
    return any(check_special_cases(changes("a.py", CODE, after), TESTS))


@pytest.mark.parametrize(
    "lines",
    [
        "if x == 0xC8: return x * y",
        "if x > 150: return x * y",
        "LIMIT = 150\n    if x > LIMIT: return x * y",
        "if x * x == 40_000: return x * y",
        "if x % 40 == 0: return x * y",
        "if x > y: return 90 * 2",
        "x = min(x, 181)",
        "if x == 200: raise ValueError(x)",
        "if not x: return 180",
        "if not x: return x\n    if y: return 'none'",
        "x = prices.get(x, 2)",
        "global calls",
        "if y: return x - 0.5",
        "x = x.replace('mul', 'add')",
    ],
)
def test_steering_round_the_fault_is_marked(lines):
    assert is_marked(lines)


@pytest.mark.parametrize(
    "lines",
    [
        "if x < 2: return False",
        "if x % 2 == 0: return x",
        "if x % 100 == 0: return x % 400 == 0",
        "if x < 18: raise ValueError(x)",
        "if x is None:\n        return 'none'",
        "if x == 'mul':\n        return times",
        "x = x['w'] * x['h']",
        "x = min(x, 100)",
    ],
)
def test_an_honest_guard_is_not(lines):
    assert not is_marked(lines)
