"""A command from a person, the failures that it is about, and the answer to it."""

from dataclasses import dataclass, field, replace

from app.context import RepoContext
from app.domain.cases import Case, by_urgency, runs_of
from app.domain.events import Command, Moment
from app.domain.groups import is_group
from app.domain.incidents import Incident, Scope, ScopeKind, report_identity
from app.domain.posts import Post
from app.domain.runs import Run
from app.errors import RefusedError
from app.github.models import Issue, PullRequest
from app.publish.issues import subject_of, tracked_cases
from app.publish.threads import cases_of_thread
from app.triage import pull_requests
from app.triage.job_logs import repository_rules, triage_message
from app.triage.ledger import Observation
from app.triage.results import open_ledger
from app.triage.scopes import scope_of
from rules.evidence import MAX_MESSAGE_CHARS, Cause, Evidence, Failure


@dataclass(frozen=True)
class Sender:
    name: str
    granted: tuple[str, ...] | None = None
    """Patterns of the repositories that the operator has granted. None for a GitHub login."""


@dataclass(frozen=True)
class Request:
    command: Command
    about: int | str
    """The number of a pull request or an issue, an incident's id, or a group's thread's name."""
    sender: Sender
    key: str
    """The same whenever this one request is delivered again."""
    moment: Moment = field(default_factory=Moment)


@dataclass(frozen=True)
class Answer:
    text: str | None = None
    """In Markdown. None where the effect speaks for itself."""
    is_refusal: bool = False
    run: str | None = None
    issues: list[Post] = field(default_factory=list)


@dataclass(frozen=True)
class Topic:
    scope: Scope
    cases: list[Case]
    """What is failing now, most urgent first."""
    pull: PullRequest | None = None


async def read_topic(repo: RepoContext, about: int | str) -> Topic:
    if isinstance(about, str):
        return await _thread_topic(repo, about)
    issue = await repo.read.issue(about)
    if issue.pull_request:
        return await _pull_topic(repo, about)
    if issue.closed_at:
        raise RefusedError("This issue is closed. Reopen it, and ask again.")
    scope = Scope.report(about)
    if subject := await subject_of(repo, issue):
        cases = await tracked_cases(repo, subject)
        return Topic(scope, [case for case in cases if case.incident.is_open])
    return Topic(scope, [await repo.store.case(await _report(repo, scope, issue))])


async def runs_about(repo: RepoContext, about: int | str) -> list[Run]:
    """The runs of a conversation, an incident or a thread, newest first."""
    if isinstance(about, int):
        return await repo.store.runs.of_conversation(about)
    return runs_of(await _cases(repo, about))


async def _cases(repo: RepoContext, about: str) -> list[Case]:
    """The case of an incident, or the cases of a group's thread."""
    if is_group(about):
        cases = await cases_of_thread(repo, about)
    else:
        incident = await repo.store.incidents.get(about)
        cases = [await repo.store.case(incident)] if incident else []
    if not cases:
        raise RefusedError(f"There is no incident `{about}`.")
    return cases


async def _thread_topic(repo: RepoContext, about: str) -> Topic:
    cases = await _cases(repo, about)
    scope, ids = cases[0].incident.scope, {case.incident.id for case in cases}
    if scope.kind is ScopeKind.PULL_REQUEST:
        whole = await _pull_topic(repo, int(scope.name))
        return replace(whole, cases=[case for case in whole.cases if case.incident.id in ids])
    return Topic(scope, by_urgency([case for case in cases if case.incident.is_open]))


async def _pull_topic(repo: RepoContext, number: int) -> Topic:
    scope, pull = Scope.pull_request(number), await repo.read.pull(number)
    await pull_requests.follow(repo, pull)
    if pull.is_open:
        await pull_requests.read_all_checks(repo, scope_of(pull), pull.head.sha)
    cases = await repo.store.open_cases(await repo.store.incidents.board(scope))
    return Topic(scope, [case for case in cases if case.showing], pull)


async def _report(repo: RepoContext, scope: Scope, issue: Issue) -> Incident:
    """Records a bug report as an incident, whose only evidence is the issue's current text."""
    title, body = repo.redactor.redact(issue.title), repo.redactor.redact(issue.body)
    pasted = await triage_message(repo, body, await repository_rules(repo), title)
    seen = pasted.failures[0]
    findings = () if seen.cause is Cause.UNKNOWN else seen.findings
    evidence = Evidence(
        message=f"{title}\n\n{body}".strip()[:MAX_MESSAGE_CHARS],
        failures=(Failure(seen.cause, title, findings=findings),),
        excerpt=pasted.excerpt,
    )
    identity = report_identity(scope)
    async with open_ledger(repo, scope, identity) as ledger:
        return ledger.describe(Observation(identity, evidence))
