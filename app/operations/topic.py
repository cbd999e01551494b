"""What a request is about, as things stand now."""

from dataclasses import dataclass, replace

from app.domain.cases import Case, by_urgency, runs_of
from app.domain.errors import RefusedError
from app.domain.groups import is_group
from app.domain.incidents import Incident, Scope, ScopeKind, report_identity
from app.domain.runs import Run
from app.github.models import Issue, PullRequest
from app.project import Project
from app.publish.issues import subject_of, tracked_cases
from app.publish.mirror import cases_of_thread
from app.triage import pulls
from app.triage.ledger import Observation
from app.triage.observing import own_rules, triage_message
from app.triage.places import place_of
from app.triage.recording import changing
from rules.evidence import MAX_MESSAGE_CHARS, Cause, Evidence, Failure


@dataclass(frozen=True)
class Topic:
    scope: Scope
    cases: list[Case]
    """What is failing now, most urgent first."""
    pull: PullRequest | None = None


async def read_topic(project: Project, about: int | str) -> Topic:
    if isinstance(about, str):
        return await _thread_topic(project, about)
    issue = await project.read.issue(about)
    if issue.pull_request:
        return await _pull_topic(project, about)
    if issue.closed_at:
        raise RefusedError("This issue is closed. Reopen it, and ask again.")
    scope = Scope.report(about)
    if subject := await subject_of(project, issue):
        cases = await tracked_cases(project, subject)
        return Topic(scope, [case for case in cases if case.incident.is_open])
    return Topic(scope, [await project.store.case(await _report(project, scope, issue))])


async def runs_about(project: Project, about: int | str) -> list[Run]:
    """Newest first."""
    if isinstance(about, int):
        return await project.store.runs.of_conversation(about)
    return runs_of(await _cases(project, about))


async def _cases(project: Project, about: str) -> list[Case]:
    """That of an incident, or those of a group's thread."""
    if is_group(about):
        cases = await cases_of_thread(project, about)
    else:
        incident = await project.store.incidents.get(about)
        cases = [await project.store.case(incident)] if incident else []
    if not cases:
        raise RefusedError(f"There is no incident `{about}`.")
    return cases


async def _thread_topic(project: Project, about: str) -> Topic:
    cases = await _cases(project, about)
    scope, ids = cases[0].incident.scope, {case.incident.id for case in cases}
    if scope.kind is ScopeKind.PULL_REQUEST:
        whole = await _pull_topic(project, int(scope.name))
        return replace(whole, cases=[case for case in whole.cases if case.incident.id in ids])
    return Topic(scope, by_urgency([case for case in cases if case.incident.is_open]))


async def _pull_topic(project: Project, number: int) -> Topic:
    scope, pull = Scope.pull_request(number), await project.read.pull(number)
    await pulls.follow(project, pull)
    if pull.is_open:
        await pulls.read_all_checks(project, place_of(pull), pull.head.sha)
    cases = await project.store.open_cases(await project.store.incidents.board(scope))
    return Topic(scope, [case for case in cases if case.showing], pull)


async def _report(project: Project, scope: Scope, issue: Issue) -> Incident:
    """A bug report is an incident whose only evidence is its own words, as they now stand."""
    title, body = project.redactor.redact(issue.title), project.redactor.redact(issue.body)
    pasted = await triage_message(project, body, await own_rules(project), title)
    seen = pasted.failures[0]
    evidence = Evidence(
        message=f"{title}\n\n{body}".strip()[:MAX_MESSAGE_CHARS],
        failures=(
            Failure(
                seen.cause, title, findings=() if seen.cause is Cause.UNKNOWN else seen.findings
            ),
        ),
        excerpt=pasted.excerpt,
    )
    identity = report_identity(scope)
    async with changing(project, scope, identity) as ledger:
        return ledger.describe(Observation(identity, evidence))
