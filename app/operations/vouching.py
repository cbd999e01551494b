"""The deployment protection rule: a commit is deployed once a member stands behind it."""

from http import HTTPStatus

from app.domain.events import DeploymentWaiting
from app.domain.identity import digest
from app.domain.vouching import APPROVAL_ISSUE, Approval, Gate
from app.github.api import GitHubRefusedError
from app.github.deployments import History, review_gate
from app.github.tokens import Purpose
from app.operations.request import Answer, Request
from app.project import Project
from app.publish.issues import publish_issue, subject_of
from app.report import services as report
from app.store.approvals import approvals
from app.store.queue import Chore


async def judge_gate(project: Project, waiting: DeploymentWaiting) -> None:
    gate, store = Gate(run=waiting.run_id, environment=waiting.environment), project.store
    commit = waiting.commit or (await project.read.workflow_run(gate.run)).head_sha
    async with store.lease(APPROVAL_ISSUE + commit):
        approval = await approvals(store).get(commit) or Approval(commit=commit)
        if voucher := await _voucher(project, approval):
            await _review(project, gate, voucher, approve=True)
            return
        if gate not in approval.waiting:
            approval.waiting.append(gate)
            await approvals(store).put(commit, approval)
    issue, told = await publish_issue(project, APPROVAL_ISSUE + commit), f"told:{digest(gate)}"
    if issue and not await store.noted(told):
        await store.note(told, "yes")  # First, because GitHub cannot be asked whether it has it.
        await _review(project, gate, report.waits(issue.url), approve=False)


async def approve_commit(project: Project, request: Request) -> Answer:
    """The sender is known to have write access."""
    if request.sender.granted is not None or not isinstance(request.about, int):
        return Answer(report.APPROVE_ON_GITHUB, is_refusal=True)
    subject = await subject_of(project, await project.read.issue(request.about)) or ""
    stored = approvals(project.store)
    async with project.store.lease(subject):
        approval = await stored.get(subject.removeprefix(APPROVAL_ISSUE))
        if approval is None or not approval.waiting:
            return Answer(report.NOTHING_TO_APPROVE, is_refusal=True)
        approval.approver = request.sender.name
        for gate in approval.waiting:
            await _review(
                project, gate, report.vouched(approval.approver, "approved"), approve=True
            )
        approval.waiting = []
        await stored.put(approval.commit, approval)
    await project.chores.wake(Chore.ISSUE, subject)
    return Answer()


async def _voucher(project: Project, approval: Approval) -> str | None:
    """Who stands behind the commit, in a sentence. A bot never does, Autofix least of all."""
    if approval.approver:
        return report.vouched(approval.approver, "approved")
    read = project.read
    history = History(read.api)
    for deed, find in (("merged", history.mergers), ("pushed", history.pushers)):
        for user in await find(approval.commit):
            if user.type == "User" and await read.can_write(user.login):
                return report.vouched(user.login, deed)
    return None


async def _review(project: Project, gate: Gate, comment: str, *, approve: bool) -> None:
    async with project.github.writer(Purpose.VOUCH) as writer:
        try:
            await review_gate(writer.api, gate, comment, approve=approve)
        except GitHubRefusedError as refusal:
            # A run that was cancelled, or has been answered already, no longer waits.
            if refusal.status not in (HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_FOUND):
                raise
