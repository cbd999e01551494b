"""Keeps one issue for each subject: opens it, updates it, and closes it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from app.context import RepoContext
from app.domain.cases import Case, Verdict, by_urgency
from app.domain.groups import is_group
from app.domain.ids import digest
from app.domain.incidents import Closure, Incident
from app.domain.posts import CONFIG_ISSUE, FLAKY_ISSUE, Post
from app.domain.services import APPROVAL_ISSUE
from app.errors import RefusedError
from app.github.api import NotFoundError
from app.github.models import Issue
from app.github.tokens import Purpose
from app.publish.disclosure import Disclosure
from app.publish.posts import redact_and_mark, upsert
from app.queue.jobs import JobKind
from app.refresh import refresh_incidents
from app.report import groups
from app.report import issues as report
from app.report.issues import IssueText
from app.report.markdown import marker_of
from app.store.tables import set_fields

MARKER = "issue:"
DISMISSED = ("not_planned", "duplicate")
"""A person who closed an issue for one of these reasons does not want to hear of it again."""


async def publish_issue(repo: RepoContext, subject: str) -> Post | None:
    store, being_opened = repo.store, repo.store.issue_being_opened(subject)
    async with store.lease(f"issue:{subject}"):
        await repo.jobs.begin(JobKind.ISSUE, subject)
        before, text = await store.issue(subject), await _render(repo, subject)
        is_begun = await being_opened.is_set()
        if text is None or not (text.is_open or before or is_begun):
            return before
        if before is None:
            await being_opened.set()
        issue = await _keep_issue(repo, subject, text)
    if issue and (is_begun or before is None or before.ref != issue.ref):
        await refresh_incidents(repo, await incidents_of(repo, subject))  # They link to it.
        await being_opened.clear()
    return issue


async def publish_issue_of(repo: RepoContext, incident: Incident) -> Post | None:
    return await publish_issue(repo, await repo.store.issue_subject(incident))


async def incidents_of(repo: RepoContext, subject: str) -> list[Incident]:
    """A group's members, or one failure in every scope."""
    if is_group(subject):
        return (await repo.store.groups.get(subject)).members
    return await repo.store.incidents.sharing(subject)


@asynccontextmanager
async def following_manual_edit(repo: RepoContext, subject: str) -> AsyncIterator[None]:
    """Locks the issue while a person's change is stored, and then marks its text as unknown."""
    async with repo.store.lease(f"issue:{subject}"):
        yield
        await repo.store.posts.update(f"issue:{subject}", set_fields(content=""))


async def subject_of(repo: RepoContext, issue: Issue) -> str | None:
    """What an issue is about, if Autofix opened it."""
    marker = marker_of(issue.body) or ""
    is_ours = issue.user is not None and issue.user.login == await repo.github.app.login()
    return marker.removeprefix(MARKER) if is_ours and marker.startswith(MARKER) else None


async def tracked_cases(repo: RepoContext, subject: str) -> list[Case]:
    """The cases that an issue covers: open ones first, and of those the urgent or the recent."""
    if is_group(subject):
        return by_urgency(await repo.store.group_cases(subject))
    incidents = [
        incident
        for incident in await repo.store.incidents.sharing(subject)
        if incident.wants_issue or repo.is_shipped(incident.scope)
    ]
    incidents.sort(
        key=lambda each: (each.is_open, repo.is_shipped(each.scope), each.last_seen),
        reverse=True,
    )
    return [await repo.store.case(incident) for incident in incidents]


async def _render(repo: RepoContext, subject: str) -> IssueText | None:
    if subject == FLAKY_ISSUE:
        return report.flaky_issue(await repo.store.incidents.latest_flakes())
    if subject == CONFIG_ISSUE:
        return report.config_issue(await repo.store.config_problem.get() or "")
    if subject.startswith(APPROVAL_ISSUE):
        approval = await repo.store.approvals.get(subject.removeprefix(APPROVAL_ISSUE))
        return report.approval_issue(approval, repo.repository) if approval else None
    if is_group(subject):
        cases = await Disclosure(repo).cases(await repo.store.group_cases(subject))
        is_open = _needs_an_issue(cases)
        return groups.issue(cases, repo.repository, is_open=is_open) if cases else None
    return await _render_failure(repo, subject)


async def _render_failure(repo: RepoContext, identity: str) -> IssueText | None:
    tracked = await tracked_cases(repo, identity)
    if not tracked:
        return None
    cases = await Disclosure(repo).cases(tracked)
    text = report.failure_issue(cases, repo.repository, is_open=_needs_an_issue(cases))
    group = await _replacing_group(repo, tracked)
    if group is None:
        return text
    if shared := await repo.store.issue(group):
        return groups.replaced_issue(cases[0].incident, shared)
    return None if text.is_open else text  # The group's issue is on its way, and refreshes it.


async def _replacing_group(repo: RepoContext, tracked: list[Case]) -> str | None:
    """The group whose issue replaces this failure's, unless it still needs its own elsewhere."""
    incidents = [case.incident for case in tracked]
    current = [each for each in incidents if each.is_open or each.wants_issue]
    subjects = [await repo.store.issue_subject(each) for each in (*incidents[:1], *current)]
    return subjects[0] if subjects and all(map(is_group, subjects)) else None


def _needs_an_issue(cases: list[Case]) -> bool:
    """Whether the issue stays open. A closed pull request's failure must first pass elsewhere."""
    closed = [case.incident for case in cases if not case.incident.is_open]
    last_closed = max(closed, key=lambda each: each.closed_at or each.last_seen, default=None)
    return bool(last_closed and last_closed.closure is Closure.PULL_CLOSED) or any(
        # A known flake has its line in the rolling issue, and needs none of its own.
        case.incident.is_open and (case.incident.wants_issue or case.verdict is not Verdict.FLAKY)
        for case in cases
    )


async def _keep_issue(repo: RepoContext, subject: str, text: IssueText) -> Post | None:
    github, body = repo.github, redact_and_mark(repo, text.body, MARKER + subject)

    async def create() -> Post | None:
        if not text.is_open:
            return None
        try:
            async with github.writer(Purpose.ISSUE) as writer:
                return _post_of(await writer.open_issue(text.title, body))
        except NotFoundError:
            raise RefusedError("Issues are switched off in this repository.") from None

    async def edit(post: Post) -> Post:
        issue = await github.read.issue(int(post.ref))
        if text.is_replaced and issue.state == "closed":
            return post
        changes = _change_of_state(issue, text, await github.app.login())
        if is_group(subject) and await subject_of(repo, issue) != subject:
            changes["title"] = text.title
        async with github.writer(Purpose.ISSUE) as writer:
            return _post_of(await writer.edit_issue(post.ref, body=body, **changes))

    content = (body, text.is_open)
    find = partial(_find_issue, repo, subject)
    return await upsert(repo, f"issue:{subject}", content, find=find, create=create, edit=edit)


async def _find_issue(repo: RepoContext, subject: str) -> Post | None:
    others: dict[str, Issue] = {}
    async for issue in repo.read.issues_by(await repo.github.app.login()):
        other = await subject_of(repo, issue)
        if other == subject:
            return _post_of(issue)
        if other and issue.state == "open":
            others[other] = issue
    if is_group(subject) and not await repo.store.issue(subject):
        return await _take_over_an_issue(repo, subject, others)
    return None


async def _take_over_an_issue(
    repo: RepoContext, group: str, open_issues: dict[str, Issue]
) -> Post | None:
    """Reuses the issue of a group that the store has lost, or else a member's oldest."""
    store = repo.store
    for subject, issue in open_issues.items():
        if is_group(subject) and not await incidents_of(repo, subject):
            return _post_of(issue)
    members = {each.identity for each in await incidents_of(repo, group) if each.openings == 1}
    for identity in sorted(members & open_issues.keys(), key=lambda each: open_issues[each].number):
        async with store.lease(f"issue:{identity}"):
            if await _replacing_group(repo, await tracked_cases(repo, identity)) == group:
                post = _post_of(open_issues[identity]).model_copy(update={"content": ""})
                await store.issue_being_opened(identity).clear()
                await store.posts.put(f"issue:{identity}", post)
                await store.posts.rename(f"issue:{identity}", f"issue:{group}")
                return post
    return None


def _change_of_state(issue: Issue, text: IssueText, own_login: str) -> dict[str, str]:
    if issue.state == "open":
        reason = "not_planned" if text.is_replaced else "completed"
        return {} if text.is_open else {"state": "closed", "state_reason": reason}
    is_by_autofix = issue.closed_by is not None and issue.closed_by.login == own_login
    is_dismissed = issue.state_reason in DISMISSED and not is_by_autofix
    return {"state": "open"} if text.is_open and not is_dismissed else {}


def _post_of(issue: Issue) -> Post:
    content = digest((issue.body, issue.state == "open"))
    return Post(ref=str(issue.number), url=issue.html_url, content=content)
