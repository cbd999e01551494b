"""How well Autofix has done over some days."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Literal, Self

from pydantic import BaseModel

from app.domain.cases import Case
from app.domain.fix import Outcome
from app.domain.repository import Repository
from app.domain.runs import FixMerge, Run
from rules.evidence import Cause


class RunScore(BaseModel):
    """The little that the scorecard reads of a run."""

    incidents: list[str]
    outcome: Outcome | None
    is_proven: bool
    """False for a revision, which is not a second fix."""
    by_remedy: bool
    cost_usd: float
    pull: Literal["open", "merged", "closed"] | None
    applied: bool
    landing: FixMerge | None
    recurred: bool = False

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(
            incidents=run.incidents,
            outcome=run.outcome,
            is_proven=run.outcome is Outcome.FIXED and not run.revises,
            by_remedy=bool(run.result and run.result.remedy),
            cost_usd=run.result.cost_usd if run.result else 0,
            pull=run.pull.state if run.pull else None,
            applied=run.applied and not run.pull,
            landing=run.landing,
        )


class Fixes(BaseModel):
    proven: int
    committed: int
    """Straight to the branch of the pull request that had the failure."""
    opened: int
    merged: int
    closed: int
    reverted: int
    recurred: int


class Scorecard(BaseModel):
    """Totals for some days. A run counts on the day it began, whenever its fix was merged."""

    failures: int
    by_cause: dict[Cause, int]
    by_day: dict[date, int]
    outcomes: dict[Outcome, int]
    fixes: Fixes
    share_without_model: float | None
    median_seconds_to_fix: float | None
    cost_usd: float
    usd_per_merged_fix: float | None


def add_up(
    days: Sequence[date], failures: Mapping[tuple[date, Cause], int], runs: Sequence[RunScore]
) -> Scorecard:
    by_cause, by_day = Counter[Cause](), dict.fromkeys(days, 0)
    for (day, cause), count in failures.items():
        if day in by_day:
            by_cause[cause] += count
            by_day[day] += count
    proven = [run for run in runs if run.is_proven]
    merges = [run.landing for run in runs if run.landing]
    waits = [(merge.at - merge.failing_since).total_seconds() for merge in merges]
    cost = round(sum(run.cost_usd for run in runs), 6)
    fixes = Fixes(
        proven=len(proven),
        committed=sum(run.applied for run in runs),
        opened=sum(run.pull is not None for run in runs),
        merged=sum(run.pull == "merged" for run in runs),
        closed=sum(run.pull == "closed" for run in runs),
        reverted=sum(merge.reverted for merge in merges),
        recurred=sum(run.recurred for run in runs),
    )
    return Scorecard(
        failures=by_cause.total(),
        by_cause=dict(by_cause.most_common()),
        by_day=by_day,
        outcomes=dict(Counter(run.outcome for run in runs if run.outcome).most_common()),
        fixes=fixes,
        share_without_model=sum(run.by_remedy for run in proven) / len(proven) if proven else None,
        median_seconds_to_fix=median(waits) if waits else None,
        cost_usd=cost,
        usd_per_merged_fix=cost / fixes.merged if fixes.merged else None,
    )


@dataclass(frozen=True)
class Backtest:
    repository: Repository
    runs_seen: int
    runs_failed: int
    """Those that passed only when they were run again count too."""
    cases: list[Case]
    """One for each failure, whatever its branch. The most frequent comes first."""
