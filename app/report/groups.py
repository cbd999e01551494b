"""The issue and the Slack thread that a group of failures shares."""

from collections import Counter
from collections.abc import Collection
from itertools import accumulate

from app.domain.cases import Case, by_urgency
from app.domain.incidents import Incident, ScopeKind
from app.domain.posts import Post, SlackMessage
from app.domain.repository import Repository
from app.report import failures, issues, mrkdwn, slack
from app.report import markdown as md
from app.report.causes import HEADINGS
from app.report.issues import IssueText

LIST_CHARS = 40_000
"""The rest of an issue's body is for the details of one failure."""
LISTED_IN_SLACK = 5
SHARES_A_THREAD = "This now shares one thread with the failures that began with it."


def issue(cases: list[Case], repository: Repository, *, is_open: bool) -> IssueText:
    """The shared issue. `cases` come in the order in which they joined."""
    first, failing = cases[0].incident, _failing(cases)
    ended = [case for case in cases if not case.incident.is_open]
    commit = _first_commit(first)
    lines = [_line(case, repository) for case in (*_one_of_each_job_first(failing), *ended)]
    fitting = sum(total <= LIST_CHARS for total in accumulate(map(len, lines)))
    body = md.paragraphs(
        f"**{md.counted(len(cases), 'failure')}** since "
        f"{failures.commit_link(repository, commit)}{_count_by_state(cases)}.",
        md.bullets(lines, fitting),
        _details(failing[0], repository) if failing else None,
        "<sub>`/autofix` fixes one job's failures at a time. "
        "Autofix closes this issue when all have recovered.</sub>"
        if is_open
        else None,
    )
    if first.scope.kind is ScopeKind.BRANCH:
        title = f"{first.scope.name} is failing: several failures since {commit[:7]}"
    else:
        title = f"Several failures in deployments since {commit[:7]}"
    return IssueText(md.inert(md.clip(title, issues.TITLE_CHARS)), body, is_open)


def replaced_issue(incident: Incident, shared: Post) -> IssueText:
    """The last text of an issue that opened before its failure was known to be one of many."""
    body = md.paragraphs(
        f"This is one of several failures, which are tracked in #{shared.ref}.", _summary(incident)
    )
    return IssueText("", body, is_open=False, is_replaced=True)


def first_message(cases: list[Case], repository: Repository) -> SlackMessage:
    first, failing = cases[0].incident, _failing(cases)
    commit, scopes = _first_commit(first), {case.incident.scope for case in cases}
    numbers = {case.issue and case.issue.ref for case in cases}
    shared = cases[0].issue if len(numbers) == 1 else None
    facts = [
        f"*{md.counted(len(cases), 'failure')}* since "
        f"{mrkdwn.link(commit[:7], repository.commit_url(commit))}{_count_by_state(cases)}",
        mrkdwn.link(f"issue #{shared.ref}", shared.url) if shared else None,
    ]
    elsewhere = f" and {len(scopes) - 1} more" if len(scopes) > 1 else ""
    summaries = [
        f"{HEADINGS[case.incident.failure.cause]}: {md.clip(case.incident.failure.summary, 300)}"
        for case in _one_of_each_job_first(failing) or cases
    ]
    return SlackMessage(
        markup=f"{slack.state(*cases)} {mrkdwn.link(repository.full_name, repository.html_url)}, "
        f"{slack.where(first, repository)}{elsewhere}\n{' · '.join(filter(None, facts))}",
        plain=md.bullets(summaries, LISTED_IN_SLACK),
    )


def replies(
    cases: list[Case], repository: Repository, posted: Collection[str]
) -> dict[str, SlackMessage]:
    """What has happened to the group as a whole, each under a name that lets it be posted once."""
    incidents, thread = [case.incident for case in cases], {}
    recoveries = sum(name.startswith("all-recovered:") for name in posted)
    said_recovered = recoveries > 0 and f"failing-again:{recoveries}" not in posted
    if said_recovered and any(incident.is_open for incident in incidents):
        thread[f"failing-again:{recoveries}"] = SlackMessage(markup="It is failing again.")
    pushed = [each for each in incidents if each.scope.kind is not ScopeKind.ENVIRONMENT]
    for commit in list(dict.fromkeys(map(_first_commit, pushed))):
        if commit != _first_commit(incidents[0]):
            name = mrkdwn.link(commit[:7], repository.commit_url(commit))
            thread[f"more:{commit}"] = SlackMessage(markup=f"More failures began at {name}.")
    thread |= slack.replies_of_runs(*cases)
    if slack.have_recovered(*cases) and not said_recovered:
        thread[f"all-recovered:{recoveries + 1}"] = SlackMessage(markup="All have recovered.")
    return thread


def _failing(cases: list[Case]) -> list[Case]:
    return by_urgency([case for case in cases if case.incident.is_open])


def _one_of_each_job_first(cases: list[Case]) -> list[Case]:
    """Reorders the cases, so that a list which is cut short names as many jobs as it can."""
    seen = Counter[object]()

    def place_in_its_job(case: Case) -> int:
        source = case.incident.source
        seen[job := (case.incident.scope, source and source.check)] += 1
        return seen[job]

    return sorted(cases, key=place_in_its_job)


def _first_commit(incident: Incident) -> str:
    return incident.opening.commit if incident.opening else incident.evidence.commit


def _count_by_state(cases: list[Case]) -> str:
    states = Counter(_state(case.incident) for case in cases)
    if set(states) == {"still failing"}:
        return ""
    return ": " + ", ".join(f"{count} {state}" for state, count in sorted(states.items()))


def _state(incident: Incident) -> str:
    if incident.is_open:
        return "still failing"
    if incident.recovered_in:
        return "recovered"
    return "no longer counted" if incident.is_dropped else "not seen to recover"


def _summary(incident: Incident) -> str:
    return f"**{HEADINGS[incident.failure.cause]}:** {md.prose(incident.failure.summary, 200)}"


def _line(case: Case, repository: Repository) -> str:
    incident, fix = case.incident, case.open_fix
    if incident.scope.service:
        place = f"{md.code(incident.scope.service)} in {md.code(incident.scope.name)}"
    else:
        place = failures.jobs(case)
    line = f"{place}: {md.prose(incident.failure.summary, 200)}"
    if incident.is_open and fix:
        return f"{line} **Fix to review:** {md.link(f'#{fix.number}', fix.url)}."
    return line + issues.closure(incident, repository)


def _details(case: Case, repository: Repository) -> str:
    incident = case.incident
    return md.paragraphs(
        "### The most urgent",
        _summary(incident),
        None if incident.scope.service else failures.advice(case),
        failures.findings(incident, repository),
        failures.evidence(incident),
    )
