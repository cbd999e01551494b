import re
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.catalog import custom_rule
from rules.catalog.findings import fill_command
from rules.catalog.hits import find_hits
from rules.catalog.text import StepText
from rules.evidence import Cause

DRIFT = r"^DRIFT (?P<path>\S+):(?P<line>\w+) (?P<table>\w+)(?: in (?P<schema>\w+))?"


def test_a_rule_gives_a_finding_for_each_line(explain):
    rule = custom_rule("drift", DRIFT, Cause.POLICY, "{table} drifted", "make sync FILE={path}")
    (failure,) = explain("DRIFT ./db/a.sql:12 users\nDRIFT db/b.sql:x orders", rule).failures
    assert (failure.cause, failure.in_code) == (Cause.POLICY, True)
    assert [(f.rule, f.path, f.line, f.message, f.next) for f in failure.findings] == [
        ("drift", "db/a.sql", 12, "users drifted", "make sync FILE=db/a.sql"),
        ("drift", "db/b.sql", None, "orders drifted", "make sync FILE=db/b.sql"),
    ]


def test_a_rule_takes_its_line_from_the_built_in_ones(explain):
    rule = custom_rule("vpn", "host: vpn", Cause.INFRASTRUCTURE, "The VPN is down")
    (failure,) = explain("FAILED a.py::test_a - OSError: no host: vpn", rule).failures
    assert (failure.summary, failure.in_code) == ("The VPN is down", False)


def test_a_group_that_took_no_part_leaves_the_rest_of_the_message(explain):
    rule = custom_rule("drift", DRIFT, Cause.CONFIG, "{table} of {schema}", "sync {schema}")
    (finding,) = explain("DRIFT a.sql:1 users", rule).failures[0].findings
    assert (finding.message, finding.next) == ("users of …", None)


def test_a_message_written_as_a_yaml_block_is_one_line(explain):
    rule = custom_rule("drift", DRIFT, Cause.CONFIG, "{table}\ndrifted\n", "make sync\n")
    (finding,) = explain("DRIFT a.sql:1 users", rule).failures[0].findings
    assert (finding.message, finding.next) == ("users drifted", "make sync")


def test_a_group_may_have_a_name_that_built_in_rules_use(explain):
    pattern = r"(?P<test>(?P<parent>\w+)) (?P<path>\S+) (?P<file>\S+)"
    rule = custom_rule("sync", pattern, Cause.CONFIG, "{parent} needs {file}")
    assert explain("users a.sql b.sql", rule).failures[0].summary == "users needs b.sql"


PIECES = ["a", "b", ".", r"\S+", r"\s", "[^a]", "^", "$", r"\b", "é?", "(?:a|;)*"]


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=4),
    st.lists(st.text("ab é;'$", min_size=1, max_size=6), min_size=1, max_size=6),
)
@settings(max_examples=150)
def test_a_rule_matches_the_lines_that_python_would_and_quotes_them(pieces, lines):
    pattern = f"(?P<text>{''.join(pieces)}.)"
    rule = custom_rule("own", pattern, Cause.LINT, "found", "echo {text}")
    hits, _ = find_hits(StepText(lines, ""), [rule])
    found = {row: re.search(pattern, line, re.ASCII) for row, line in enumerate(lines)}
    assert [hit.row for hit in hits] == [row for row in found if found[row]]
    for hit in hits:
        command = fill_command(rule.next, hit.fields)
        assert shlex.split(command) == ["echo", found[hit.row]["text"].strip()]


def test_a_pattern_that_would_backtrack_forever_ends(explain):
    rule = custom_rule("slow", r"^(a+)+$", Cause.LINT, "Only a")
    assert explain("\n".join(["a" * 999 + "!"] * 500), rule).rank is None


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"name": ""}, "a name is 1 to 60"),
        ({"pattern": "(a"}, "not valid RE2.*missing \\)"),
        ({"pattern": "a(?=b)"}, "no look-around"),
        ({"pattern": "a*"}, "matches an empty line"),
        ({"pattern": r"a\nb"}, "one line at a time"),
        ({"pattern": r"\ADRIFT"}, r"write \^"),
        ({"pattern": r"\pL{999}"}, "too complex"),
        ({"next": "cd db\nmake sync"}, "several lines"),
        ({"pattern": "(a)" * 21}, "more than 20 groups"),
        ({"pattern": "a" * 1001}, "longer than 1000"),
        ({"pattern": ".{999}"}, "too complex"),
        ({"message": " "}, "message must be 1 to 500"),
        ({"message": "{tabel}"}, "message uses {tabel}, but the pattern has no"),
        ({"next": "make {x}"}, "next uses {x}"),
        ({"next": "make 'sync"}, "not a shell command: no closing quotation"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_with_the_reason(arguments, reason, capfd):
    valid = {"name": "drift", "pattern": DRIFT, "cause": Cause.CONFIG, "message": "Drift"}
    with pytest.raises(ValueError, match=reason):
        custom_rule(**valid | arguments)
    assert capfd.readouterr().err == ""


def test_many_heavy_rules_read_only_the_end_of_a_long_step(explain):
    heavy = [
        custom_rule(f"r{n}", f"^LOST (?P<n>{n}) [ab]{{0,900}}", Cause.LINT, "{n}")
        for n in range(100)
    ]
    light = custom_rule("light", "^EARLY", Cause.LINT, "early")
    log = "\n".join(["EARLY", "LOST 1 a", *["progress"] * 2000, "LOST 2 a"])
    assert [failure.summary for failure in explain(log, light, *heavy).failures] == ["early", "2"]


def test_a_line_break_may_be_named_in_brackets(explain):
    rule = custom_rule("drift", r"DRIFT (?P<rest>[^\r\n]+)", Cause.LINT, "{rest}")
    assert explain("DRIFT users\nnext", rule).failures[0].summary == "users"
