"""Decides, from how things stand on GitHub now, whether a run is needed and where its fix goes."""

from collections.abc import Sequence

from app.deployments.fixing import require_fault_in_code, service_in
from app.domain.cases import Verdict
from app.domain.fixing import Outcome, RunEnded
from app.domain.incidents import CheckResult, Incident, ScopeKind
from app.domain.runs import Run, Target
from app.errors import RefusedError
from app.repo_context import RepoContext
from app.runs.preconditions import check_no_open_fix, check_open, check_still_failing


async def find_target(repo: RepoContext, run: Run, incidents: list[Incident]) -> Target:
    check_still_failing(incidents)
    lead = incidents[0]
    await check_no_open_fix(repo, lead)
    case = await repo.store.case(lead)
    if case.verdict is Verdict.FLAKY and not run.hint:
        raise RunEnded(Outcome.NOT_CODE, "It is flaky: it has passed with no change to the code.")
    if lead.source is None:
        return await _for_report(repo, int(lead.scope.name))
    if lead.scope.kind is ScopeKind.PULL_REQUEST:
        return await _for_pull_request(repo, int(lead.scope.name), lead.source)
    on_branch = lead.scope.kind is ScopeKind.BRANCH
    branches = [lead.scope.name] if on_branch else [lead.source.ref, repo.repository.default_branch]
    await require_fault_in_code(repo, run, lead)
    target = await _for_commit(repo, lead.source.commit, branches)
    service = service_in(repo, run.scope)
    is_trusted = service is not None and service.open_pull_requests
    target.from_service_log = lead.source.has_service_log and not is_trusted
    return target


async def _for_pull_request(repo: RepoContext, number: int, failed: CheckResult) -> Target:
    pull = await repo.read.pull(number)
    check_open(pull)
    if pull.head.sha != failed.head:
        raise RunEnded(Outcome.NOT_NEEDED, "A newer commit has superseded the one that failed.")
    return Target(
        commit=failed.commit,
        head=pull.head.sha,
        branch=pull.head.ref,
        from_fork=pull.from_fork,
        dependency_bot=pull.dependency_bot,
    )


async def _for_commit(repo: RepoContext, commit: str, branches: Sequence[str | None]) -> Target:
    """A pull request to a branch that lacks the commit would bring other changes along."""
    read = repo.read
    for branch in filter(None, branches):
        if await read.branch_head(branch) and await read.is_ancestor(commit, of=branch):
            return Target(commit=commit, head=commit, branch=branch)
    raise RefusedError(
        f"Commit {commit[:7]} is not on `{branches[-1]}`: its branch was deleted or rewritten."
    )


async def _for_report(repo: RepoContext, number: int) -> Target:
    read, branch = repo.read, repo.repository.default_branch
    author, head = (await read.issue(number)).user, await read.branch_head(branch)
    if head is None:
        raise RefusedError(f"The branch `{branch}` has no commits.")
    is_member = author is not None and await read.can_write(author.login)
    return Target(commit=head, head=head, branch=branch, from_outsider=not is_member)
