"""Runs examples/*.yaml. Each says whether its log came from the real tool (`ran`) or not."""

import re
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pytest
import yaml

from rules.catalog import match
from rules.catalog.findings import placeholders
from rules.catalog.rule import built_in
from rules.evidence import Cause
from rules.patterns import compiled, fields_of
from rules.secrets import Redactor
from rules.triage import triage

CHECKOUT = "/home/runner/work/shop/shop"
SHOWN = ("rule", "path", "line", "message", "next", "remedy")
EXAMPLES = {
    f"{file.stem}/{name}": example
    for file in sorted(Path(__file__).with_name("examples").glob("*.yaml"))
    for name, example in yaml.load(file.read_bytes(), yaml.CSafeLoader).items()
}
FAILING = [name for name, example in EXAMPLES.items() if example["failures"]]


@pytest.fixture
def explain(explain, name):
    return partial(explain, command=EXAMPLES[name].get("ran", ""))


def described(matches):
    """In the examples' form. With no rule matched there is nothing to describe."""
    return [
        {"cause": failure.cause}
        | ({} if failure.in_code else {"in_code": False})
        | {
            "findings": [
                {key: value for key, value in asdict(finding).items() if key in SHOWN and value}
                for finding in failure.findings
            ]
        }
        for failure in (matches.failures if matches.rank else ())
    ]


def fingerprints(matches):
    return [
        (failure.fingerprint, [finding.fingerprint for finding in failure.findings])
        for failure in matches.failures
    ]


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, explain):
    example = EXAMPLES[name]
    with_blanks = [line.rstrip() for line in example["log"].split("\n")]
    assert described(explain(example["log"])) == example["failures"]
    assert described(match(with_blanks, command=example.get("ran", ""))) == example["failures"]


@pytest.mark.parametrize("name", FAILING)
def test_fingerprints_hold_in_another_checkout_with_shifted_lines_and_annotations(name, explain):
    log = EXAMPLES[name]["log"]
    moved = log.replace(CHECKOUT, "/tmp/replay-x81/copy")
    shifted = re.sub(r"(\.\w+[:(]\[?|\bline )(\d+)", r"\g<1>7\2", log)
    annotated = re.sub(r"(?m)^(?=[^#:].*\berror\b)", "##[error]", log)
    expected = fingerprints(explain(log))
    assert fingerprints(explain(moved)) == expected
    assert fingerprints(explain(shifted)) == expected
    assert fingerprints(explain(annotated)) == expected


@pytest.mark.parametrize("name", [name for name in EXAMPLES if "same as" in EXAMPLES[name]])
def test_fingerprints_hold_across_a_tools_output_formats(name, explain):
    example = EXAMPLES[name]
    other = EXAMPLES[f"{name.partition('/')[0]}/{example['same as']}"]
    assert fingerprints(explain(example["log"])) == fingerprints(explain(other["log"]))


@pytest.mark.parametrize("name", FAILING)
def test_findings_of_one_log_have_different_fingerprints(name, explain):
    failures = explain(EXAMPLES[name]["log"]).failures
    digests = [finding.fingerprint for failure in failures for finding in failure.findings]
    assert len(set(digests)) == len(digests)


def test_every_rule_has_an_example():
    shown = {
        finding["rule"]
        for example in EXAMPLES.values()
        for failure in example["failures"]
        for finding in failure["findings"]
    }
    assert sorted(rule.id for rule in built_in().rules) == sorted(shown)


def test_every_rule_is_well_formed():
    for rule in built_in().rules:
        for pattern in filter(None, (rule.unless, rule.requires, rule.absent, rule.until)):
            compiled(pattern)
        patterns = (rule.pattern, *(lookup.pattern for lookup in rule.lookups))
        known = {"output", "file", "message"}.union(*map(fields_of, patterns))
        for templates in (rule.message, rule.identity, rule.next or ("",)):
            assert any(placeholders(each) <= known for each in templates), rule.id
        if rule.cause is Cause.INFRASTRUCTURE or re.match("secret-missing|permission-", rule.id):
            assert not rule.in_code, rule.id


@pytest.mark.parametrize("name", FAILING)
def test_fingerprints_hold_in_a_long_actions_log(name, explain):
    log = EXAMPLES[name]["log"]
    lines = [
        "##[group]Run ./ci.sh",
        "##[endgroup]",
        *(f"step {number}" for number in range(600)),
        *log.split("\n"),
        *([] if "##[error]" in log else ["##[error]Process completed with exit code 1."]),
    ]
    stamped = "\n".join(f"2026-01-02T03:04:05.0000000Z {line}" for line in lines)
    result = triage(stamped.encode(), command=EXAMPLES[name].get("ran"))
    assert fingerprints(result) == fingerprints(explain(log))


@pytest.mark.parametrize("name", FAILING)
def test_a_secret_on_any_line_stays_out_of_the_findings(name):
    """Rules read the log unredacted, so they must name every line that they quote."""
    lines = EXAMPLES[name]["log"].split("\n")
    for place, line in enumerate(lines):
        marked = re.sub(r"(?<=[a-z]{3})(?=[^a-z]*$)", "sesame", line, count=1)
        if marked == line:
            continue
        log = "\n".join([*lines[:place], marked, *lines[place + 1 :]])
        result = triage(log.encode(), redactor=Redactor(["sesame"]))
        assert "sesame" not in repr(result)
