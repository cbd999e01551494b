"""A service's records as the public may see them.

Each is built afresh from harmless fields, so a new field cannot leak.
"""

from app.domain.cases import Case
from app.domain.fixing import FixResult
from app.domain.incidents import CheckResult, Incident
from app.domain.runs import Run, Withheld
from app.report.services import KEPT_PRIVATE
from rules.evidence import Cause, Evidence, Failure


def veiled_case(case: Case) -> Case:
    runs = list(map(veiled_run, case.runs))
    return Case(veiled_incident(case.incident), showing=[], runs=runs, issue=case.issue)


def veiled_incident(incident: Incident) -> Incident:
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


def veiled_run(run: Run) -> Run:
    harmless = {"id", "scope", "incidents", "conversations", "requester", "allowance", "created_at"}
    harmless |= {"step", "finished", "commit", "pull", "applied"}
    veiled = Run.model_validate(run.model_dump(include=harmless))
    veiled.result = run.result and veiled_result(run.result)
    veiled.withheld = run.withheld and Withheld.UNRELEASED
    return veiled


def veiled_result(result: FixResult) -> FixResult:
    return FixResult(
        outcome=result.outcome,
        reason=KEPT_PRIVATE,
        needs_review=result.needs_review,
        cost_usd=result.cost_usd,
        model=result.model,
    )
