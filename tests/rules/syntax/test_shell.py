import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.syntax import shell
from rules.syntax.shell import TooComplexError, parse_shell


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("a 1 && (b; { c; }) | d || ! e &", ["a 1", "b", "c", "d", "e"]),
        ("x=$(a) b `c` <(d)", ["a", "c", "d", "b `c` <(d)"]),
        ('if [ -z "$(a)" ]; then b; elif c; then d; fi', ["a", "b", "c", "d"]),
        ("for x in $(a); do case $x in b|c) d;; esac; done", ["a", "d"]),
        ('retry() { "$@" || "$@"; }; retry 3 a b', ["$@", "$@", "a b"]),
        ("sudo -u me env -u X A=1 timeout -k 1 5m xargs -n 1 a -b", ["a -b"]),
        ("time { a; }; command -v b; timeout -v 1 c", ["a", "command -v b", "c"]),
        ('bash -euo pipefail -c \'a; sh -c "b \\"c\\""\'', ["a", "b c"]),
        ("eval 'a b'; trap 'c' EXIT", ["a b", "c"]),
        (
            "find . -exec a {} \\; -exec b {} +",
            ["find . -exec a {} ; -exec b {} +", "a {}", "b {}"],
        ),
        ("RUN='a -b'; $RUN c", ["a -b c"]),
        ("cat <<E\na\n  $(b) `c`\nE\nd", ["b", "c", "cat", "d"]),
        ("cat <<'E'\n$(a)\nE", ["cat"]),
        ("cat <<E | sudo bash\na\nE", ["cat", "a"]),
        ("sh -s x <<E && b\na\nE", ["a", "b"]),
        ("bash run.sh <<E\na\nE", ["bash run.sh"]),
        ("echo 'a b' | sh; bash <<< c", ["echo a b", "a b", "c"]),
        ("# a; b\nc d#e '#f' # g && h", ["c d#e #f"]),
        ("a \\\n  b\\\nc \\\r\n d\r\ne\r\n", ["a bc d", "e"]),
        ("a 2>&1 b >out c", ["a b c"]),
        ("a | b | c\nd e > f\n\\g", ["a", "b", "c", "d e", "g"]),
        ("a ${{ b && 'c; d' }} e", ["a ${{ b && 'c; d' }} e"]),
        ("é ü \ud800; b", ["é ü \ud800", "b"]),
        ("if a; then 'b' c", ["a", "b c"]),
    ],
)
def test_commands_are_found(script, commands):
    assert [" ".join(command.words) for command in parse_shell(script)] == commands


def test_cd_lasts_to_the_end_of_its_subshell():
    script = "cd a; (cd b; x); x; pushd c; x; popd; bash -c 'cd ../d; x'; x"
    folders = [command.directory for command in parse_shell(script) if command.words == ("x",)]
    assert folders == ["a/b", "a", "a/c", "d", "a"]


def test_a_command_knows_its_place_outputs_and_surroundings():
    script = "echo é $(a) >>log 2>&1 && sh -c 'sudo b \"c\"' &"
    a, echo, b = parse_shell(script)
    assert (a.substituted, echo.substituted, echo.outputs) == (True, False, ("log",))
    assert (script[slice(*b.span)], b.background, echo.background) == ('b "c"', True, False)


def test_a_script_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(shell, "MAX_CPU_SECONDS", 0.02)
    with pytest.raises(TooComplexError):
        parse_shell("a=(" * 40_000)


PIECES = [*"a(){}'\"`\\\n;&|<>#$= ", "<<E", "\nE\n", "$(", "sh -c ", "if ", "cd ", "find -exec "]


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_whole_commands(script):
    assert all(0 < len(c.words) == len(c.written) for c in parse_shell(script))


def test_the_grammar_is_not_loaded_on_import():
    code = "import sys, rules.syntax.shell; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
