"""Lines as programs print them. In `leaks.txt`, each secret stands between ⟦ and ⟧."""

import re
from pathlib import Path

import pytest

from rules.secrets import MARK, Redactor


def lines_of(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [line.replace("⏎", "\n") for line in text.splitlines()]


@pytest.mark.parametrize("line", lines_of("leaks.txt"))
def test_the_secret_is_hidden_and_nothing_else(line):
    assert Redactor().redact(re.sub("[⟦⟧]", "", line)) == re.sub("⟦.*?⟧", MARK, line)


@pytest.mark.parametrize("line", lines_of("ordinary.txt"))
def test_an_ordinary_line_stays(line):
    assert Redactor().redact(line) == line
