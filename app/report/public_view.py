"""A service's records as the public may see them.

Each is built anew from harmless fields, so a new field cannot leak.
"""

from app.domain.cases import Case
from app.domain.fix import FixResult
from app.domain.incidents import CheckResult, Incident
from app.domain.runs import Run, Withheld
from app.report.services import KEPT_PRIVATE
from rules.evidence import Cause, Evidence, Failure


def public_case(case: Case) -> Case:
    runs = list(map(public_run, case.runs))
    return Case(public_incident(case.incident), showing=[], runs=runs, issue=case.issue)


def public_incident(incident: Incident) -> Incident:
    commit = incident.evidence.commit
    return Incident(
        scope=incident.scope,
        identity=incident.identity,
        evidence=Evidence(commit, failures=(Failure(Cause.UNKNOWN, KEPT_PRIVATE),)),
        source=CheckResult(check="", name="", commit=commit, passed=False, order=(0, 0)),
        opening=incident.opening,
        first_seen=incident.first_seen,
        last_seen=incident.last_seen,
        closed_at=incident.closed_at,
        closure=incident.closure,
        recovered_in=incident.recovered_in,
    )


def public_run(run: Run) -> Run:
    harmless = {"id", "scope", "incidents", "conversations", "requester", "allowance", "created_at"}
    harmless |= {"step", "finished", "commit", "pull", "applied"}
    public = Run.model_validate(run.model_dump(include=harmless))
    public.result = run.result and public_result(run.result)
    public.withheld = run.withheld and Withheld.UNRELEASED
    return public


def public_result(result: FixResult) -> FixResult:
    return FixResult(
        outcome=result.outcome,
        reason=KEPT_PRIVATE,
        needs_review=result.needs_review,
        cost_usd=result.cost_usd,
        model=result.model,
    )
