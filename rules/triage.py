"""Explains one log."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import BinaryIO

from rules.catalog import Matches, Rank, Rule, folded, match
from rules.evidence import Failure, Triage
from rules.logs.excerpt import excerpt, legible, redacted
from rules.logs.lines import Log
from rules.logs.reading import UnreadableLog, read_log
from rules.logs.runners import FailedStep, failed_steps
from rules.logs.terminal import printable
from rules.secrets import Redactor

__all__ = ["UnreadableLog", "triage"]

_STEPS_MATCHED = 3
_FINDINGS_CITED = 2


def triage(
    log: bytes | BinaryIO,
    extra_rules: Sequence[Rule] = (),
    redactor: Redactor | None = None,
    *,
    command: str | None = None,
) -> Triage:
    """Everything in the result is redacted. Raises UnreadableLog.

    `command` is what printed the log, for a log that does not say so itself.
    """
    redactor = redactor or Redactor()
    lines = read_log(log)
    steps = [replace(step, command=step.command or command) for step in failed_steps(lines)]
    matches = [_match(lines, step, extra_rules, redactor) for step in steps[:_STEPS_MATCHED]]
    main = _main_step(matches)
    step = steps[main]
    cited = [step.output[row] for row in chain(*matches[main].quoted[:_FINDINGS_CITED])]
    return Triage(
        failures=_failures(matches, main),
        excerpt=excerpt(lines, steps, cited, redactor),
        command=step.command and redactor.redact(printable(step.command)),
    )


def _match(log: Log, step: FailedStep, extra_rules: Sequence[Rule], redactor: Redactor) -> Matches:
    """Redacting costs more than matching, so it is done only if a quoted line holds a secret."""
    lines = legible(log, step.output)
    matches = match(lines, extra_rules, step.command or "")
    rows = sorted(set(chain(*matches.quoted)))
    if redacted(log, [step.output[row] for row in rows], redactor) == [lines[row] for row in rows]:
        return matches
    return match(redacted(log, step.output, redactor), extra_rules, step.command or "")


def _main_step(matches: Sequence[Matches]) -> int:
    """The first step that rules know. A later one's mere symptom may be an unknown error's echo."""
    too_weak = {None, Rank.SYMPTOM} if matches[0].failures[0].fingerprint else {None}
    known = (place for place, step in enumerate(matches) if step.rank not in too_weak)
    return 0 if matches[0].rank else next(known, 0)


def _failures(matches: Sequence[Matches], main: int) -> tuple[Failure, ...]:
    """The main step's failures, then what rules know of the others, and the first one's error."""
    failures = [*matches[main].failures]
    for step in matches:
        if step.rank or (step is matches[0] and step.failures[0].fingerprint):
            failures += step.failures
    unique: dict[str, Failure] = {}
    for failure in failures:
        unique.setdefault(failure.fingerprint or failure.summary, failure)
    return folded([*unique.values()])
