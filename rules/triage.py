"""Explains one log."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import BinaryIO

from rules.catalog import Matches, Rank, Rule, limit_failures, match
from rules.evidence import Failure, Signature, Triage
from rules.logs.excerpt import excerpt, redacted, shortened
from rules.logs.lines import Log
from rules.logs.reader import UnreadableLog, read_log
from rules.logs.runners import FailedStep, failed_steps
from rules.logs.terminal import printable
from rules.secrets import Redactor
from rules.signature import signatures
from rules.totals import passes_in, runner_totals

__all__ = ["UnreadableLog", "triage"]

_STEPS_MATCHED = 3
_FINDINGS_CITED = 2
_FLAKES_KEPT = 20


def triage(
    log: bytes | BinaryIO,
    extra_rules: Sequence[Rule] = (),
    redactor: Redactor | None = None,
    *,
    command: str | None = None,
    comparable: bool = False,
) -> Triage:
    """Finds a log's failures and its excerpt, all redacted. Raises UnreadableLog.

    `command` is what printed the log, for a log that does not say so itself. `comparable` adds what
    is needed to compare the failures with another run's.
    """
    redactor = redactor or Redactor()
    lines = read_log(log)
    steps = [replace(step, command=step.command or command) for step in failed_steps(lines)]
    matches = [_match(lines, step, extra_rules, redactor) for step in steps[:_STEPS_MATCHED]]
    main = _main_step(matches)
    step = steps[main]
    cited = [step.output[row] for row in chain(*matches[main].quoted[:_FINDINGS_CITED])]
    found = Triage(
        failures=_failures(matches, main),
        excerpt=excerpt(lines, steps, cited, redactor),
        command=step.command and redactor.redact(printable(step.command)),
    )
    if not comparable:
        return found
    text = matches[main].text
    output = text.rows(0, len(text)).decode()
    marked = [*map(partial(_mark_incomplete, lines), steps, matches)]
    return replace(
        found,
        signatures=signatures(found.failures, marked),
        tally=runner_totals(f"{step.command}\n{output}"),
        passes=replace(passes_in(lines, output, redactor), on_retry=_flakes(matches)),
    )


def _mark_incomplete(log: Log, step: FailedStep, matches: Matches) -> Matches:
    """Marks matches that begin before a cut in a very large log: more may be left out."""
    first = min((step.output[hit.row] for hit in matches.hits.values()), default=step.output.stop)
    return replace(matches, is_whole=False) if first < log.last_cut < step.output.stop else matches


def _flakes(matches: Sequence[Matches]) -> tuple[tuple[Failure, Signature], ...]:
    flakes: list[tuple[Failure, Signature]] = []
    for flaky in (step.flaky for step in matches if step.flaky):
        failures = flaky.failures[:_FLAKES_KEPT]
        flakes += zip(failures, signatures(failures, [flaky]), strict=True)
    return tuple(flakes)


def _match(log: Log, step: FailedStep, extra_rules: Sequence[Rule], redactor: Redactor) -> Matches:
    """Matches a step. Redacting costs more, so it comes first only if a quoted line needs it."""
    lines = shortened(log, step.output)
    matches = match(lines, extra_rules, step.command or "")
    rows = sorted(set(chain(*matches.quoted)))
    if redacted(log, [step.output[row] for row in rows], redactor) == [lines[row] for row in rows]:
        return matches
    return match(redacted(log, step.output, redactor), extra_rules, step.command or "")


def _main_step(matches: Sequence[Matches]) -> int:
    """The first step that a rule explains. A later symptom may only follow an unknown error."""
    too_weak = {None, Rank.SYMPTOM} if matches[0].failures[0].fingerprint else {None}
    known = (index for index, step in enumerate(matches) if step.rank not in too_weak)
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
    return limit_failures([*unique.values()])
