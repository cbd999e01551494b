"""Keeps one issue for each subject: opens it, updates it, and closes it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.domain.cases import Case, Verdict
from app.domain.errors import RefusedError
from app.domain.identity import digest
from app.domain.incidents import Closure
from app.domain.posts import CONFIG_ISSUE, FLAKY_ISSUE, Post
from app.domain.vouching import APPROVAL_ISSUE
from app.github.api import NotFoundError
from app.github.models import Issue
from app.github.tokens import Purpose
from app.project import CONFIG_PROBLEM, Project
from app.publish.disclosure import Disclosure
from app.publish.posts import finished, upsert
from app.report import issues as report
from app.report.issues import IssueText
from app.report.markdown import marker_of
from app.store.approvals import approvals
from app.store.queue import KEPT_FOR, Chore
from app.store.tables import setting

MARKER = "issue:"
DISMISSED = ("not_planned", "duplicate")
"""A person who closed an issue for one of these reasons does not want to hear of it again."""


async def publish_issue(project: Project, subject: str) -> Post | None:
    store = project.store
    async with store.lease(f"issue:{subject}"):
        await project.chores.begin(Chore.ISSUE, subject)
        before, text = await store.issue(subject), await _render(project, subject)
        begun = f"issue-begun:{subject}"  # GitHub may have opened it, and the answer been lost.
        if text is None or not (text.is_open or before or await store.noted(begun)):
            return before
        if before is None:
            await store.note(begun, "yes", KEPT_FOR)
        issue = await _keep_issue(project, subject, text)
    if issue and (before is None or before.ref != issue.ref):
        await project.announce(await store.incidents.sharing(subject))  # They link to it.
    return issue


@asynccontextmanager
async def touched_by_hand(project: Project, subject: str) -> AsyncIterator[None]:
    """Holds the issue still while the store follows a person, and then doubts what it says."""
    async with project.store.lease(f"issue:{subject}"):
        yield
        await project.store.posts.update(f"issue:{subject}", setting(content=""))


async def subject_of(project: Project, issue: Issue) -> str | None:
    """What an issue is about, if Autofix opened it."""
    marker = marker_of(issue.body) or ""
    is_ours = issue.user is not None and issue.user.login == await project.github.app.login()
    return marker.removeprefix(MARKER) if is_ours and marker.startswith(MARKER) else None


async def tracked_cases(project: Project, identity: str) -> list[Case]:
    """A failure in each scope that its issue speaks for. Open and recent ones come first."""
    incidents = [
        incident
        for incident in await project.store.incidents.sharing(identity)
        if incident.wants_issue or project.is_shipped(incident.scope)
    ]
    incidents.sort(
        key=lambda each: (each.is_open, project.is_shipped(each.scope), each.last_seen),
        reverse=True,
    )
    return [await project.store.case(incident) for incident in incidents]


async def _render(project: Project, subject: str) -> IssueText | None:
    if subject == FLAKY_ISSUE:
        return report.flaky_issue(await project.store.incidents.latest_flakes())
    if subject == CONFIG_ISSUE:
        return report.config_issue(await project.store.noted(CONFIG_PROBLEM))
    if subject.startswith(APPROVAL_ISSUE):
        approval = await approvals(project.store).get(subject.removeprefix(APPROVAL_ISSUE))
        return report.approval_issue(approval, project.repository) if approval else None
    cases = await Disclosure(project).cases(await tracked_cases(project, subject))
    if not cases:
        return None
    return report.failure_issue(cases, project.repository, is_open=_needs_an_issue(cases))


def _needs_an_issue(cases: list[Case]) -> bool:
    """A failure outlives its pull request until it is seen to recover somewhere else."""
    closed = [case.incident for case in cases if not case.incident.is_open]
    last_closed = max(closed, key=lambda each: each.closed_at or each.last_seen, default=None)
    return bool(last_closed and last_closed.closure is Closure.PULL_CLOSED) or any(
        # A known flake has its line in the rolling issue, and needs none of its own.
        case.incident.is_open and (case.incident.wants_issue or case.verdict is not Verdict.FLAKY)
        for case in cases
    )


async def _keep_issue(project: Project, subject: str, text: IssueText) -> Post | None:
    github, body = project.github, finished(project, text.body, MARKER + subject)

    async def find() -> Post | None:
        async for issue in github.read.issues_by(await github.app.login()):
            if await subject_of(project, issue) == subject:
                return _post_of(issue)
        return None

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
        state = {}
        if not text.is_open and issue.state == "open":
            state = {"state": "closed", "state_reason": "completed"}
        elif text.is_open and issue.state == "closed" and issue.state_reason not in DISMISSED:
            state = {"state": "open"}
        async with github.writer(Purpose.ISSUE) as writer:
            return _post_of(await writer.edit_issue(post.ref, body=body, **state))

    content = (body, text.is_open)
    return await upsert(project, f"issue:{subject}", content, find=find, create=create, edit=edit)


def _post_of(issue: Issue) -> Post:
    content = digest((issue.body, issue.state == "open"))
    return Post(ref=str(issue.number), url=issue.html_url, content=content)
