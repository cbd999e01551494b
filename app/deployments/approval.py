"""The deployment protection rule: a commit is deployed once a member has approved it."""

from http import HTTPStatus

from app.context import RepoContext
from app.domain.events import DeploymentWaiting
from app.domain.services import APPROVAL_ISSUE, Approval, Gate
from app.github.api import GitHubRefusedError
from app.github.tokens import Purpose
from app.publish.issues import publish_issue, subject_of
from app.queue.jobs import JobKind
from app.report import services as report


async def review_deployment(repo: RepoContext, waiting: DeploymentWaiting) -> None:
    """Approves a waiting deployment, or else asks for a member's approval in an issue."""
    gate, store = Gate(run=waiting.run_id, environment=waiting.environment), repo.store
    commit = waiting.commit or (await repo.read.workflow_run(gate.run)).head_sha
    async with store.lease(APPROVAL_ISSUE + commit):
        approval = await store.approvals.get(commit) or Approval(commit=commit)
        if comment := await _approval_comment(repo, approval):
            await _review(repo, gate, comment, approve=True)
            return
        if gate not in approval.waiting:
            approval.waiting.append(gate)
            await store.approvals.put(commit, approval)
    issue = await publish_issue(repo, APPROVAL_ISSUE + commit)
    commented = store.gate_commented(gate)
    if issue and not await commented.is_set():
        await commented.set()  # First, because GitHub cannot be asked whether it has it.
        await _review(repo, gate, report.waits(issue.url), approve=False)


async def approve_commit(repo: RepoContext, issue: int, approver: str) -> bool:
    """Lets the deployments of this issue go on. False where none waits."""
    subject = await subject_of(repo, await repo.read.issue(issue)) or ""
    async with repo.store.lease(subject):
        approval = await repo.store.approvals.get(subject.removeprefix(APPROVAL_ISSUE))
        if approval is None or not approval.waiting:
            return False
        approval.approver = approver
        for gate in approval.waiting:
            await _review(repo, gate, report.approved_by(approver, "approved"), approve=True)
        approval.waiting = []
        await repo.store.approvals.put(approval.commit, approval)
    await repo.jobs.wake(JobKind.ISSUE, subject)
    return True


async def _approval_comment(repo: RepoContext, approval: Approval) -> str | None:
    """Says which member approved, merged or pushed the commit. Bots do not count."""
    if approval.approver:
        return report.approved_by(approval.approver, "approved")
    read = repo.read
    for verb, find in (("merged", read.mergers), ("pushed", read.pushers)):
        for user in await find(approval.commit):
            if user.type == "User" and await read.can_write(user.login):
                return report.approved_by(user.login, verb)
    return None


async def _review(repo: RepoContext, gate: Gate, comment: str, *, approve: bool) -> None:
    async with repo.github.writer(Purpose.APPROVE_DEPLOYMENT) as writer:
        try:
            await writer.review_deployment(gate.run, gate.environment, comment, approve=approve)
        except GitHubRefusedError as refusal:
            # A run that was cancelled, or has been answered already, no longer waits.
            if refusal.status not in (HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_FOUND):
                raise
