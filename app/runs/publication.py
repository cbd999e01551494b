"""Publishes a proven patch: as a pull request, as a commit, or only as a diff to read."""

from dataclasses import dataclass

from app.context import RepoContext
from app.domain.fix import FixResult, Outcome, RunEnded
from app.domain.incidents import CiStatus, Scope, ScopeKind
from app.domain.runs import BRANCH_PREFIX, FixPull, Run, Target, Withheld
from app.errors import RefusedError
from app.github.api import GitHubRefusedError
from app.github.models import PullRequest
from app.github.staging import FileChange
from app.github.tokens import Purpose
from app.github.writer import Writer
from app.publish.disclosure import Disclosure
from app.publish.posts import redact_and_mark
from app.refresh import refresh_run
from app.report import pull_request as report
from app.report.services import UNRELEASED
from app.runs.preconditions import BaseMovedError, check_publishable, is_rewritten, rewritten_reason
from app.store.tables import set_fields
from app.triage import pull_requests
from rules.patch import parse_patch
from sandbox.git import GitError

WORKFLOW_FOLDERS = (".github/workflows/", ".github/actions/")
RENOVATE_FILES = (
    *(f"{folder}renovate.json{five}" for folder in ("", ".github/") for five in ("", "5")),
    *(".renovaterc", ".renovaterc.json", ".renovaterc.json5"),
)


@dataclass(frozen=True)
class ProvenPatch:
    """Publishes a run's patch. Each step skips what is done, so it can run again after a crash."""

    repo: RepoContext
    run: Run
    result: FixResult
    target: Target

    @classmethod
    def of(cls, repo: RepoContext, run: Run) -> "ProvenPatch":
        if not (run.result and run.result.outcome is Outcome.FIXED and run.target):
            raise ValueError(f"Run {run.id} has no proven patch.")
        return cls(repo, run, run.result, run.target)

    async def publish(self) -> None:
        """Publishes or withholds the patch. Raises RunEnded or BaseMovedError if it is outdated."""
        if self.run.approved:
            await self.apply()
        elif withheld := await self._reason_to_withhold():
            await self._check()
            await self._update(withheld=withheld)
        elif self.run.revises:
            await self._revise(self.run.revises)
        else:
            await self._open_pull()

    async def apply(self) -> None:
        """Publishes a patch that was shown, now that a person has asked."""
        if self.run.revises:
            await self._revise(self.run.revises)
        elif self.run.scope.kind is ScopeKind.PULL_REQUEST:
            await self._check_renovate_will_rebase()
            await self._push(self.target.branch, parent=self.target.head)
        else:
            await self._open_pull()
        await self._update(applied=True)

    async def _check(self) -> None:
        await check_publishable(self.repo, self.run.id, self.target)

    async def _reason_to_withhold(self) -> Withheld | None:
        paths = [path for file in parse_patch(self.result.patch) for path in file.paths]
        on_a_pull_request = self.run.scope.kind is ScopeKind.PULL_REQUEST
        if self.target.from_fork:
            return Withheld.FORK
        if any(path.lower().startswith(WORKFLOW_FOLDERS) for path in paths):
            return Withheld.WORKFLOW
        if await Disclosure(self.repo).holds_back_patch(self.run):
            return Withheld.UNRELEASED
        if self.run.revises:
            return None
        if self.target.from_service_log:
            return Withheld.SERVICE_LOG
        if self.target.dependency_bot:
            return Withheld.DEPENDENCY_BOT
        if self.target.from_outsider:
            return Withheld.OUTSIDER
        return Withheld.REMEDY if self.result.remedy and on_a_pull_request else None

    async def _open_pull(self) -> None:
        github, branch = self.repo.github, f"{BRANCH_PREFIX}{self.run.id}"
        owner = self.repo.repository.full_name.partition("/")[0]
        if opened := await github.read.pulls_from(owner, branch, state="all"):
            async with github.writer(Purpose.PUBLISH) as writer:
                await self._record_new_pull(writer, opened[0])
            return
        try:
            await self._check()
            changes = await self._changes()
            async with github.writer(Purpose.PUBLISH) as writer:
                commit = await self._commit(writer, changes, parent=self.target.head)
                texts = await self._texts()
                if await github.read.branch_head(branch) is None:
                    await self._check()
                    await self._create_branch(writer, branch, commit)
                await self._check()
                pull = await writer.open_pull(branch, self.target.branch, *texts)
                await self._record_new_pull(writer, pull)
        except (RunEnded, BaseMovedError):
            await self._discard(branch)
            raise

    async def _discard(self, branch: str) -> None:
        """Deletes a branch that got no pull request, and would keep its base's commits alive."""
        if await self.repo.read.branch_head(branch):
            async with self.repo.github.writer(Purpose.PUBLISH) as writer:
                await writer.delete_branch(branch)
        await self._update(commit=None)

    async def _record_new_pull(self, writer: Writer, pull: PullRequest) -> None:
        """Records and labels the pull request, then catches up with what has happened to it."""
        run = await self._record_pull(
            FixPull(number=pull.number, url=pull.html_url, branch=pull.head.ref)
        )
        await writer.label(pull.number)
        await pull_requests.follow(self.repo, await self.repo.read.pull(pull.number))
        if run:
            await _withdraw_if_outdated(self.repo, run)

    async def _revise(self, earlier_run: str) -> None:
        runs = self.repo.store.runs
        earlier = await runs.get(earlier_run)
        pull = self.run.pull or (earlier and earlier.pull)
        if not (earlier and earlier.commit and pull):
            raise RunEnded(Outcome.NOT_NEEDED, "The pull request is no longer open.")
        await self._push(pull.branch, parent=earlier.commit, describe=pull.number)
        await self._record_pull(pull.model_copy(update={"standing": CiStatus.PENDING}))
        await runs.update(earlier.id, set_fields(pull=None))

    async def _push(self, branch: str, parent: str, describe: int | None = None) -> None:
        github = self.repo.github
        is_pushed = self.run.commit and await github.read.is_ancestor(self.run.commit, of=branch)
        if not is_pushed:
            await self._check()
        changes = await self._changes()
        async with github.writer(Purpose.PUBLISH) as writer:
            if not is_pushed:
                commit = await self._commit(writer, changes, parent)
                await self._check()
                await writer.advance_branch(branch, commit)
            if describe:
                await writer.edit_pull(describe, *await self._texts())

    async def _changes(self) -> list[FileChange]:
        """The files that the patch changes on the head. The proof may have run on a merge."""
        if await Disclosure(self.repo).holds_back_patch(self.run):
            raise RefusedError(UNRELEASED)
        if self.run.commit:
            return []  # An earlier try has made the commit.
        async with self.repo.folder() as folder, self.repo.github.checkout(folder) as checkout:
            try:
                return await checkout.changes(self.result.patch, self.target.head)
            except GitError:
                raise RefusedError(
                    "The patch works on the merge commit that CI tested, but does not apply "
                    "to the branch alone. Update the branch from its base."
                ) from None

    async def _commit(self, writer: Writer, changes: list[FileChange], parent: str) -> str:
        if self.run.commit:
            return self.run.commit
        result = await Disclosure(self.repo).result(self.run, self.result)
        message = report.commit_message(result, self.target.dependency_bot)
        commit = await writer.commit(message, changes, base=self.target.head, parent=parent)
        await self._update(commit=commit)
        return commit

    async def _create_branch(self, writer: Writer, branch: str, commit: str) -> None:
        try:
            await writer.create_branch(branch, commit)
        except GitHubRefusedError as refusal:
            if "workflow" not in str(refusal):
                raise
            raise RefusedError(
                "GitHub will not let Autofix branch from this commit, whose workflows differ from "
                "the default branch's. Update the branch, or copy the patch."
            ) from None

    async def _texts(self) -> tuple[str, str]:
        disclosure, store = Disclosure(self.repo), self.repo.store
        incidents = await disclosure.incidents(await store.incidents.get_many(self.run.incidents))
        result = await disclosure.result(self.run, self.result)
        body = report.description(self.run, result, incidents, self.repo.repository)
        return report.title(result), redact_and_mark(self.repo, body, f"run:{self.run.id}")

    async def _record_pull(self, pull: FixPull) -> Run | None:
        await self.repo.store.runs.link_pull(pull.number, self.run.id)
        return await self.repo.store.runs.update(self.run.id, set_fields(pull=pull))

    async def _check_renovate_will_rebase(self) -> None:
        """Refuses unless Renovate ignores Autofix's commits: it would abandon the branch."""
        if self.target.dependency_bot != "renovate":
            return
        github, repository = self.repo.github, self.repo.repository
        account = await github.app.account(repository)
        address = f"{account.id}+{account.login}@users.noreply."
        for path in RENOVATE_FILES:
            if address.encode() in (await github.read.file(path) or b""):
                return
        host = repository.html_url.split("/")[2]
        raise RefusedError(
            "A commit by Autofix would stop Renovate from rebasing this branch. "
            f"Add `{address}{host}` to `gitIgnoredAuthors` in this repository's Renovate file."
        )

    async def _update(self, **fields: object) -> None:
        await self.repo.store.runs.update(self.run.id, set_fields(**fields))


async def withdraw_outdated_fixes(repo: RepoContext, scope: Scope) -> None:
    """Closes the fixes for a pull request or a branch whose base a force push has taken away.

    Merging such a fix would bring back everything that the force push removed.
    """
    for run in await repo.store.runs.with_open_pull():
        if run.finished and run.target and scope in (run.scope, Scope.branch(run.target.branch)):
            await _withdraw_if_outdated(repo, run)


async def _withdraw_if_outdated(repo: RepoContext, run: Run) -> None:
    if run.pull and run.target and await is_rewritten(repo, run.target):
        async with repo.store.lease(f"withdraw:{run.id}"):
            await _withdraw(repo, run, run.target, await repo.read.pull(run.pull.number))


async def _withdraw(repo: RepoContext, run: Run, target: Target, pull: PullRequest) -> None:
    """Closes the pull request, unless a person has pushed to it or changed its base."""
    runs = repo.store.runs
    if pull.is_open and (pull.head.sha, pull.base.ref) == (run.commit, target.branch):
        await runs.update(run.id, set_fields(base_rewritten=True))
        async with repo.github.writer(Purpose.PUBLISH) as writer:
            await writer.delete_branch(pull.head.ref)  # GitHub then closes the pull request.
    elif pull.is_open or pull.merged_at or not run.base_rewritten:
        return

    def end(run: Run) -> None:
        run.pull = None
        reason = f"{rewritten_reason(target)} Pull request {pull.number} was withdrawn."
        run.end(Outcome.NOT_NEEDED, reason)

    await runs.update(run.id, end)
    await refresh_run(repo, run)
