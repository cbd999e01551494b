"""A backtest's report, in the words that the App would have used on GitHub."""

from app.domain.cases import Case, Verdict
from app.domain.scorecard import Backtest
from app.report import failures
from app.report import markdown as md
from app.report.causes import HEADINGS
from rules.evidence import Cause


def overview(backtest: Backtest) -> str:
    cases, runs = backtest.cases, md.counted(backtest.runs_seen, "run")
    if not cases:
        return f"None of the last {runs} failed." if backtest.runs_seen else "No run has ended yet."
    named = sum(case.incident.failure.cause is not Cause.UNKNOWN for case in cases)
    recurring = sum(case.incident.occurrences > 1 for case in cases)
    return (
        f"{backtest.runs_failed} of the last {runs} failed, with "
        f"{md.counted(len(cases), 'different failure')}: {named} with a known cause, "
        f"{recurring} seen more than once, {sum(case.flakes > 0 for case in cases)} flaky."
    )


def frequency(case: Case) -> str:
    incident = case.incident
    days = dict.fromkeys(f"{seen:%Y-%m-%d}" for seen in (incident.first_seen, incident.last_seen))
    flaky = f" It passed {md.times(case.flakes)} on the same commit." * bool(case.flakes)
    return f"Seen {md.times(incident.occurrences)}, {' to '.join(days)}.{flaky}"


def document(backtest: Backtest) -> str:
    return md.paragraphs(
        f"# Autofix on {md.code(backtest.repository.full_name)}",
        overview(backtest),
        *(_section(case, backtest) for case in backtest.cases),
    )


def _section(case: Case, backtest: Backtest) -> str:
    incident, failure = case.incident, case.incident.failure
    return md.paragraphs(
        f"## {HEADINGS[failure.cause]}: {md.prose(failure.summary, 500)}",
        f"{frequency(case)} Last in {failures.jobs(case)}.",
        failures.advice(case) if case.verdict is Verdict.INFRASTRUCTURE else None,
        failures.findings(incident, backtest.repository),
        failures.evidence(incident),
    )
