"""Compares one run's failure with another's: the same, related, or fixed since."""

import re
from collections import Counter
from collections.abc import Iterable

from rules.evidence import Cause, Evidence, Failure, Finding, Passes, Signature
from rules.signature import signature_of
from rules.totals import runner_totals


def digests_of(signatures: Iterable[Signature]) -> set[str]:
    return {digest for each in signatures for digest in (*each.lines, *each.context)}


def is_repeated(evidence: Evidence, digests: set[str]) -> bool:
    """Whether all of this failure's error lines are among those digests. If in doubt, no."""
    signature = signature_of(evidence)
    is_known = evidence.failures[0].fingerprint is not None and signature.is_whole
    return is_known and digests.issuperset(signature.lines)


def are_alike(one: Evidence, other: Evidence) -> bool:
    """Whether either failure's error lines are all in the other, as far as they were read."""
    a, b = signature_of(one), signature_of(other)
    return digests_of([a]).issuperset(b.lines) or digests_of([b]).issuperset(a.lines)


def is_reordered(one: Evidence, other: Evidence) -> bool:
    """Whether two failures that no rule knows differ only in which line gave the fingerprint."""
    failures = one.failures[0], other.failures[0]
    is_unknown = all(each.cause is Cause.UNKNOWN and each.fingerprint for each in failures)
    return is_unknown and bool(one.signature and other.signature) and are_alike(one, other)


def merge_signatures(one: Signature, other: Signature) -> Signature:
    """Combines the signatures of a failure that two jobs show, each in its own words."""
    lines = {*one.lines, *other.lines}
    context = {*one.context, *other.context} - lines
    return Signature(tuple(sorted(lines)), tuple(sorted(context)), one.is_whole and other.is_whole)


def subject(finding: Finding, cause: Cause) -> str | None:
    """What a finding is about: a test's name, whatever its error, or else its fingerprint."""
    name, failed, _ = finding.message.partition(" failed")
    if cause is Cause.TEST and failed and finding.fingerprint:
        # Where a name does not hold its file or package, the command that runs the test does.
        return name if "::" in name else f"{name} in {re.sub(r':[0-9]+', '', finding.next or '')}"
    return finding.fingerprint


def subjects(failure: Failure) -> set[str]:
    """What the failure is about. Two failures that share any of it are related."""
    found = {subject(finding, failure.cause) for finding in failure.findings}
    return {each for each in found or {failure.fingerprint} if each}


def is_fixed(earlier: Evidence, later: Evidence, passes: Passes) -> bool:
    """Whether a later log of the job, which lacks this failure, shows that the same check ran."""
    failure = earlier.failures[0]
    if earlier.command in passes.commands:
        return True
    if failure.cause is not Cause.TEST or not failure.fingerprint:
        return False
    if passes.tests >= {finding.message.partition(" failed")[0] for finding in failure.findings}:
        return bool(failure.findings)
    before = earlier.tally or runner_totals("\n".join(shown.text for shown in earlier.excerpt))
    now = later.tally
    return bool(
        before.runs
        and earlier.command == later.command
        and (now and not now.stopped_early)
        and (later.signature and later.signature.is_whole)
        and Counter(before.runs) <= Counter(now.runs)
        and now.skipped <= before.skipped
        and now.ran >= before.ran - len(failure.findings)  # They may have been deleted.
    )
