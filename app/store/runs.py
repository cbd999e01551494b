"""One repository's runs."""

from collections.abc import Callable

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.domain.incidents import Scope
from app.domain.runs import Run
from app.store.keys import UNFINISHED_RUNS, repository_prefix
from app.store.listings import list_run
from app.store.scores import score_run
from app.store.tables import Index, Schedule, Table, Value

MOST_LISTED = 50


class RunStore:
    def __init__(self, redis: Redis, repository: int) -> None:
        self._redis = redis
        self._prefix = repository_prefix(repository)
        self._runs = Table(redis, f"{self._prefix}run:", Run, on_stage=self._index)
        self.schedule = Schedule(redis, UNFINISHED_RUNS, prefix=f"{repository}:")

    async def get(self, run: str) -> Run | None:
        return await self._runs.get(run)

    async def update(self, run: str, change: Callable[[Run], object]) -> Run | None:
        return await self._runs.update(run, change)

    async def add(self, run: Run) -> None:
        lists = [f"incident:{incident}" for incident in run.incidents]
        lists += [f"conversation:{number}" for number in run.conversations]
        lists.append(f"scope:{run.scope.key}")
        async with self._redis.pipeline() as transaction:
            self._runs.stage(transaction, run.id, run)
            for name in lists:
                self._list(name).stage(transaction, run.id)
            self.schedule.stage(transaction, run.id)
            await transaction.execute()

    async def reopen(self, run: str, change: Callable[[Run], object]) -> None:
        """Gives a finished run back to the workers. It is listed first, in case of a crash."""
        await self.schedule.postpone(run, 0)
        await self.update(run, change)
        await self.schedule.postpone(run, 0)  # A worker may have removed it in between.

    async def link_pull(self, number: int, run: str) -> None:
        await self._run_of_pull(number).set(run)

    async def behind_pull(self, number: int) -> Run | None:
        """The run whose patch this pull request holds, if Autofix opened it."""
        run = await self._run_of_pull(number).get()
        return await self.get(run) if run else None

    async def with_open_pull(self) -> list[Run]:
        return await self._newest_first("open-pull")

    async def of_incident(self, incident: str) -> list[Run]:
        return await self._newest_first(f"incident:{incident}")

    async def of_scope(self, scope: Scope) -> list[Run]:
        return await self._newest_first(f"scope:{scope.key}")

    async def of_conversation(self, number: int) -> list[Run]:
        return await self._newest_first(f"conversation:{number}")

    async def _newest_first(self, name: str) -> list[Run]:
        return await self._runs.get_many(await self._list(name).newest(MOST_LISTED))

    def _list(self, name: str) -> Index[str]:
        return Index(self._redis, f"{self._prefix}runs:{name}", str)

    def _run_of_pull(self, number: int) -> Value[str]:
        return Value(self._redis, f"{self._prefix}fix-pull:{number}", str)

    def _index(self, transaction: Pipeline, run: Run) -> None:
        list_run(transaction, self._prefix, run)
        score_run(transaction, self._prefix, run)
        if run.pull and run.pull.state == "open":
            self._list("open-pull").stage(transaction, run.id)
        else:
            self._list("open-pull").stage_removal(transaction, run.id)
