"""One repository's runs."""

import time
from collections.abc import Callable

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.domain.incidents import Scope
from app.domain.runs import Run
from app.store.keys import KEPT_FOR, UNFINISHED_RUNS, repository_prefix, stage_entry
from app.store.listings import list_run
from app.store.schedule import Schedule
from app.store.scores import score_run
from app.store.tables import Table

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
                stage_entry(transaction, f"{self._prefix}runs:{name}", run.id, time.time())
            self.schedule.stage(transaction, run.id)
            await transaction.execute()

    async def reopen(self, run: str, change: Callable[[Run], object]) -> None:
        """Gives a finished run back to the workers. It is listed first, in case of a crash."""
        await self.schedule.postpone(run, 0)
        await self.update(run, change)
        await self.schedule.postpone(run, 0)  # A worker may have removed it in between.

    async def link_pull(self, number: int, run: str) -> None:
        await self._redis.set(f"{self._prefix}fix-pull:{number}", run, ex=KEPT_FOR)

    async def behind_pull(self, number: int) -> Run | None:
        """The run whose patch this pull request holds, if Autofix opened it."""
        run = await self._redis.get(f"{self._prefix}fix-pull:{number}")
        return await self.get(run.decode()) if run else None

    async def with_open_pull(self) -> list[Run]:
        return await self._newest_first("open-pull")

    async def of_incident(self, incident: str) -> list[Run]:
        return await self._newest_first(f"incident:{incident}")

    async def of_scope(self, scope: Scope) -> list[Run]:
        return await self._newest_first(f"scope:{scope.key}")

    async def of_conversation(self, number: int) -> list[Run]:
        return await self._newest_first(f"conversation:{number}")

    async def _newest_first(self, name: str) -> list[Run]:
        members = await self._redis.zrevrange(f"{self._prefix}runs:{name}", 0, MOST_LISTED - 1)
        return await self._runs.get_many(member.decode() for member in members)

    def _index(self, transaction: Pipeline, run: Run) -> None:
        list_run(transaction, self._prefix, run)
        score_run(transaction, self._prefix, run)
        open_pulls = f"{self._prefix}runs:open-pull"
        if run.pull and run.pull.state == "open":
            stage_entry(transaction, open_pulls, run.id, time.time())
        else:
            transaction.zrem(open_pulls, run.id)
