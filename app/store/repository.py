"""Everything that is stored for one repository: each key, with its type and its lifetime.

Incidents, groups and runs come with indexes, and so have stores of their own. Besides these, only a
run's transcript and spending, and the queue's counters, lie under a repository's prefix.
"""

from contextlib import AbstractAsyncContextManager
from datetime import timedelta

from redis.asyncio import Redis

from app.domain.cases import BaseBranch, Case, by_urgency, times_flaked
from app.domain.groups import has_issue
from app.domain.ids import digest
from app.domain.incidents import Board, CheckResult, Incident, MergeQueueEntry, Scope, incident_id
from app.domain.posts import Post
from app.domain.runs import Cancellation
from app.domain.services import Approval, Gate
from app.settings.repository import RepositoryConfig
from app.store.groups import GroupStore
from app.store.incidents import IncidentStore
from app.store.keys import repository_prefix
from app.store.leases import lease
from app.store.runs import RunStore
from app.store.tables import Arrivals, Flag, Index, Table, Value

DAY = timedelta(days=1)
REDELIVERABLE_FOR = 8 * DAY
JOURNAL_KEPT_FOR = 30 * DAY


class RepositoryStore:
    def __init__(self, redis: Redis, repository: int) -> None:
        self.redis = redis
        self.repository = repository
        self.prefix = repository_prefix(repository)
        self._note = f"{self.prefix}note:"
        self.incidents = IncidentStore(redis, repository)
        self.groups = GroupStore(redis, repository, self.incidents)
        self.runs = RunStore(redis, repository)
        self.posts = Table(redis, f"{self.prefix}post:", Post)
        self.cancellations = Table(redis, f"{self.prefix}cancellation:", Cancellation)
        """The latest in each conversation, by its number, and of each incident, by its id."""
        self.approvals = Table(redis, f"{self.prefix}approval:", Approval)
        """Of deployments, by commit."""
        self.config_problem = Value(redis, f"{self._note}config-problem", str)
        self.pulls_read_until = Value(redis, f"{self._note}heads-read-until", float)
        """The time of the last update to a pull request that `pulls_with_head` knows."""
        self.has_merged_fixes = Flag(redis, f"{self._note}has-landings")
        self.suites_switched_off = Flag(redis, f"{self._note}suites-switched-off", DAY)

    def lease(self, name: str, *, wait: bool = True) -> AbstractAsyncContextManager[None]:
        return lease(self.redis, f"{self.prefix}lease:{name}", wait=wait)

    async def is_leased(self, name: str) -> bool:
        return bool(await self.redis.exists(f"{self.prefix}lease:{name}"))

    # What was read from GitHub

    def triage_config(self, commit: str) -> Value[RepositoryConfig]:
        key = f"{self._note}config:{commit}"
        return Value(self.redis, key, RepositoryConfig, timedelta(minutes=5))

    def workflow_hashes(self, commit: str) -> Value[dict[str, str]]:
        """By path."""
        return Value(self.redis, f"{self._note}workflows:{commit}", dict[str, str], DAY)

    def pulls_with_head(self, commit: str) -> Index[int]:
        return Index(self.redis, f"{self._note}head-of:{commit}", int)

    def queued_behind(self, commit: str) -> Index[MergeQueueEntry]:
        return Index(self.redis, f"{self.prefix}merge-queue:{commit}", MergeQueueEntry, 3 * DAY)

    # Triage

    def job_failed_lately(self, branch: str, job: str) -> Flag:
        return Flag(self.redis, f"{self._note}failed-lately:{digest(branch, job)}", DAY)

    def pull_has_failed(self, branch: str) -> Flag:
        return Flag(self.redis, f"{self._note}pull-has-failed:{branch}")

    def passed_runs(self, commit: str, workflow: str) -> Index[int]:
        """A pull request's workflow runs that passed, and may have been left unread."""
        return Index(self.redis, f"{self._note}passes:{digest(commit, workflow)}", int, DAY)

    def ended_jobs(self, workflow_run: int, attempt: int) -> Arrivals:
        return Arrivals(self.redis, f"{self._note}jobs-ended:{workflow_run}:{attempt}", DAY)

    def awaits_log(self, key: str) -> Flag:
        return Flag(self.redis, f"{self._note}awaits-log:{key}", timedelta(minutes=30))

    # Commands, issues and fixes

    def command_handled(self, request: str) -> Flag:
        return Flag(self.redis, f"{self._note}obeyed:{request}", REDELIVERABLE_FOR)

    def attempt_to_rerun(self, workflow_run: int) -> Value[int]:
        return Value(self.redis, f"{self._note}rerun:{workflow_run}", int, 3 * DAY)

    def issue_being_opened(self, subject: str) -> Flag:
        """Set from before the request, whose answer may be lost, until the issue is linked to."""
        return Flag(self.redis, f"{self._note}issue-begun:{subject}", 7 * DAY)

    def finished_step(self, run: str, step: str) -> Value[str]:
        return Value(self.redis, f"{self._note}step:{run}:{step}", str, JOURNAL_KEPT_FOR)

    def fix_merged_as(self, commit: str) -> Value[str]:
        """The id of the run whose merged fix this commit holds."""
        return Value(self.redis, f"{self._note}landed:{commit}", str)

    # Deployments

    def report_handled(self, service: str, report: str | None) -> Flag:
        key = f"{self._note}reported:{digest(service, report)}"
        return Flag(self.redis, key, REDELIVERABLE_FOR)

    def deployment_handled(self, service: str, result: CheckResult) -> Flag:
        key = f"{self._note}deployed:{service}:{result.check}:{result.order}"
        return Flag(self.redis, key, REDELIVERABLE_FOR)

    def fix_deployed(self, run: str) -> Flag:
        return Flag(self.redis, f"{self._note}fix-deployed:{run}")

    def gate_commented(self, gate: Gate) -> Flag:
        return Flag(self.redis, f"{self._note}told:{digest(gate)}")

    # Queries across the above

    async def issue(self, subject: str) -> Post | None:
        return await self.posts.get(f"issue:{subject}")

    async def with_threads(self, incidents: list[str]) -> list[str]:
        """Those that have a Slack thread."""
        return await self._existing({f"{self.posts.prefix}thread:{i}": i for i in incidents})

    async def with_issues(self, subjects: list[str]) -> list[str]:
        """Those that have an issue, or may have."""
        opened = {f"{self.posts.prefix}issue:{each}": each for each in subjects}
        begun = {self.issue_being_opened(each).key: each for each in subjects}
        return await self._existing(opened | begun)

    async def _existing(self, names: dict[str, str]) -> list[str]:
        """Of these names by key, those whose key holds something."""
        found = await self.redis.mget(list(names)) if names else []
        return [name for name, value in zip(names.values(), found, strict=True) if value]

    async def issue_subject(self, incident: Incident) -> str:
        """The subject of the issue that covers an incident: its group's, or else its own."""
        group = (await self.groups.of([incident])).get(incident.id)
        return group if group and has_issue(group) else incident.identity

    async def issue_of(self, incident: Incident) -> Post | None:
        return await self.issue(await self.issue_subject(incident))

    async def group_cases(self, group: str) -> list[Case]:
        """In the order of joining."""
        members = (await self.groups.get(group)).members
        cases = {}
        for scope in {incident.scope for incident in members}:
            within = [incident for incident in members if incident.scope == scope]
            for case in await self._cases(within, await self.incidents.board(scope)):
                cases[case.incident.id] = case
        return [cases[incident.id] for incident in members]

    async def open_cases(self, board: Board) -> list[Case]:
        return by_urgency(await self._cases(await self.incidents.get_many(board.open), board))

    async def case(self, incident: Incident) -> Case:
        board = await self.incidents.board(incident.scope)
        return await self._case(incident, board, await self._base_of(board, [incident]))

    async def _cases(self, incidents: list[Incident], board: Board) -> list[Case]:
        base = await self._base_of(board, incidents)
        return [await self._case(incident, board, base) for incident in incidents]

    async def _case(self, incident: Incident, board: Board, base: BaseBranch | None) -> Case:
        on_base = base.compare(incident) if base else None
        on_base_check = base and incident.source and base.board.results.get(incident.source.check)
        tracked = on_base.closest if on_base and on_base.is_same else incident
        # An issue of the same identity may be about something else.
        may_differ = not on_base.is_same if on_base else base and not incident.failure.fingerprint
        return Case(
            incident=incident,
            showing=board.showing(incident),
            runs=await self.runs.of_incident(tracked.id),
            issue=None if may_differ and not incident.wants_issue else await self.issue_of(tracked),
            on_base=on_base,
            base_passes=bool(on_base_check and on_base_check.passed),
            flakes=times_flaked(incident, await self.incidents.flake(incident.identity)),
            recent=await self.incidents.recent_occurrences(incident.identity),
        )

    async def _base_of(self, board: Board, incidents: list[Incident]) -> BaseBranch | None:
        if not (board.pull and incidents):
            return None
        base = await self.incidents.board(Scope.branch(board.pull.base))
        twins = [incident_id(base.scope, incident.identity) for incident in incidents]
        known = await self.incidents.get_many({*twins, *base.open, *base.dismissed})
        return BaseBranch(base, known)
