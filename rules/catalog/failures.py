"""Groups findings into failures. Each becomes an incident, so they are few and stable."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rules.catalog.findings import MatchedFinding, error_kind
from rules.catalog.hits import MAX_HITS_PER_RULE
from rules.evidence import Failure
from rules.fingerprint import fingerprint, shape

MAX_FAILURES = 5
MAX_FINDINGS = MAX_HITS_PER_RULE


def group_findings(found: Iterable[MatchedFinding]) -> list[list[MatchedFinding]]:
    """Groups each tool's complaints, and the tests that fail with one error."""
    groups = defaultdict(list)
    errors: dict[tuple[str, str | None, str], str] = {}
    members = _without_parent_tests(list(found))
    # The cases of one parametrised test stay together, whatever their values and their order.
    for each in sorted(filter(_test_function, members), key=lambda each: each.identity or ""):
        errors.setdefault(_test_key(each), _error(each))
    for each in members:
        rule, error = each.hit.rule, errors.get(_test_key(each), "")
        groups[rule.tool, rule.cause, rule.in_code, error].append(each)
    return list(groups.values())


def failure_of(members: list[MatchedFinding]) -> Failure:
    rule = members[0].hit.rule
    findings = tuple(each.finding for each in members[:MAX_FINDINGS])
    return Failure(rule.cause, _summary(members), _fingerprint(members), findings, rule.in_code)


def limit_failures(failures: Sequence[Failure]) -> tuple[Failure, ...]:
    """Merges failures of one cause, the most numerous first, down to MAX_FAILURES.

    Which are merged never depends on their order, which many test runners shuffle.
    """
    kinds = defaultdict(list)
    for failure in failures:
        kinds[failure.cause, failure.in_code].append(failure)
    kept = list(failures)
    for _, members in sorted(kinds.items(), key=lambda kind: (-len(kind[1]), kind[0])):
        if len(kept) > MAX_FAILURES:
            kept = _merge(members, kept)
    if len(kept) > MAX_FAILURES:
        by_cause = sorted(kept, key=lambda failure: (failure.cause, failure.in_code))
        rest = by_cause[MAX_FAILURES - 1 :]
        kept = _merge([failure for failure in kept if failure in rest], kept)
    return tuple(kept)


def _merge(members: list[Failure], failures: list[Failure]) -> list[Failure]:
    first, *others = members
    if not others:
        return failures
    rest = [finding for each in others for finding in each.findings]
    whole = replace(
        first,
        summary=f"{first.summary}; also {_count(len(rest), 'other failure')}",
        fingerprint=fingerprint(*sorted(each.fingerprint or "" for each in members)),
        findings=(*first.findings, *rest)[:MAX_FINDINGS],
        in_code=any(each.in_code for each in members),
    )
    gone = set(others)
    return [whole if each is first else each for each in failures if each not in gone]


def _summary(members: list[MatchedFinding]) -> str:
    first, others = members[0].finding, len(members) - 1
    is_test = "test" in members[0].hit.fields
    summary = first.message
    if first.path and not (is_test or first.path.startswith("/") or first.path in summary):
        summary = f"{first.location}: {summary}"
    if not others:
        return summary
    more = _count(others, "more test" if is_test else "more finding")
    return f"{summary} (and {'at least ' if len(members) >= MAX_HITS_PER_RULE else ''}{more})"


def _fingerprint(members: list[MatchedFinding]) -> str | None:
    """A group's fingerprint, which survives reordering and most changes in its size."""
    first = min(members, key=lambda each: each.identity or "")
    tool = first.hit.rule.tool
    identities = [each.identity for each in members if each.identity]
    if not identities:
        return None
    if error_kind(first.hit.fields.get("error", "")) and _test_function(first):
        error = min(map(_error, members))
        if len({_test_function(each) for each in members}) > 1:
            return fingerprint(tool, error)
        return fingerprint(tool, error, min(identities))
    return fingerprint(tool, min(identities))


def _error(found: MatchedFinding) -> str:
    """The key that groups tests: an exception anywhere, or a failed assertion within its file."""
    error = found.hit.fields.get("error", "")
    return shape(error) if error_kind(error) else f"{found.finding.path} {shape(error)}"


def _test_key(found: MatchedFinding) -> tuple[str, str | None, str]:
    return found.hit.rule.tool, found.finding.path, _test_function(found)


def _test_function(found: MatchedFinding) -> str:
    """The test's name without its parameters, or nothing where the finding is not a test's."""
    fields = found.hit.fields
    return fields.get("parent") or re.sub(r"(?<=\w)[\[(].*", "", fields.get("test", ""))


def _without_parent_tests(found: list[MatchedFinding]) -> list[MatchedFinding]:
    """Drops the test that Go reports as failed beside its failed subtests."""
    fields = [each.hit.fields for each in found]
    parents = {(each.get("suite"), each["parent"]) for each in fields if "parent" in each}
    names = [(each.get("suite"), each.get("test")) for each in fields]
    return [each for each, name in zip(found, names, strict=True) if name not in parents] or found


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
