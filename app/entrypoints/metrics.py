"""`GET /metrics`. The counts are in Redis, so every web process gives the whole App's."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from redis.asyncio import Redis
from redis.exceptions import RedisError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from app import telemetry
from app.domain.fix import Outcome
from app.queue.jobs import Backlog, QueueName, read_backlog
from app.store.metrics import Counters, Series, read_counts
from app.telemetry import Work

if TYPE_CHECKING:
    from prometheus_client import Metric

SAVE_SECONDS = 1
TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
COUNTERS = {
    "deliveries": ("Webhook deliveries, by the status that they were answered with.", ["status"]),
    "jobs": ("Attempts at a job.", ["kind", "result"]),
    "job_seconds": ("Time spent on jobs.", ["kind"]),
    "runs": ("Fixes that have ended.", ["outcome"]),
    "model_calls": ("Requests to a model.", ["result"]),
    "model_tokens": ("Tokens. Input includes what was cached.", ["kind"]),
    "model_cost_usd": ("What models have cost, in US dollars.", []),
    "tool_calls": ("Calls of the investigator's tools.", ["tool", "result"]),
}
FROM_ZERO: list[Series] = [
    *(("deliveries", status) for status in ("202", "204", "400", "401", "413", "503")),
    *(("runs", outcome) for outcome in Outcome),
    *(("model_tokens", kind) for kind in TOKEN_KINDS),
    ("model_cost_usd",),
]
"""Prometheus sees no increase in a series that begins at 1, so an alert would miss the first."""


def metrics_route(redis: Redis) -> Route:
    async def metrics(_: Request) -> Response:
        from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

        backlogs = {queue: await read_backlog(redis, queue) for queue in QueueName}
        snapshot = _Snapshot(dict.fromkeys(FROM_ZERO, 0) | await read_counts(redis), backlogs)
        return Response(generate_latest(snapshot), media_type=CONTENT_TYPE_LATEST)

    return Route("/metrics", metrics)


@asynccontextmanager
async def counting(redis: Redis) -> AsyncIterator[Counters]:
    """Counts the work that this process does meanwhile."""
    counters, stopping = Counters(redis), asyncio.Event()

    async def keep_saving() -> None:
        while not stopping.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), SAVE_SECONDS)
            with suppress(RedisError):
                await counters.save()

    counter, saver = _WorkCounter(counters), asyncio.create_task(keep_saving())
    telemetry.log.addHandler(counter)
    try:
        yield counters
    finally:
        telemetry.log.removeHandler(counter)
        stopping.set()
        await saver


class _WorkCounter(logging.Handler):
    def __init__(self, counters: Counters) -> None:
        super().__init__()
        self._counters = counters

    def emit(self, record: logging.LogRecord) -> None:
        facts, add = vars(record)["facts"], self._counters.add
        match record.msg:
            case Work.JOB:
                add("jobs", facts["kind"], facts["result"])
                add("job_seconds", facts["kind"], amount=facts["seconds"])
            case Work.RUN:
                add("runs", facts["outcome"])
            case Work.TOOL_CALL:
                add("tool_calls", facts["tool"], facts["result"])
            case Work.MODEL_CALL:
                add("model_calls", facts["result"])
                add("model_cost_usd", amount=facts["cost_usd"])
                for kind in TOKEN_KINDS:
                    add("model_tokens", kind, amount=facts.get(f"{kind}_tokens", 0))


@dataclass(frozen=True)
class _Snapshot:
    counts: dict[Series, float]
    backlogs: dict[QueueName, Backlog]

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        for name, (meaning, labels) in COUNTERS.items():
            counter = CounterMetricFamily(f"autofix_{name}", meaning, labels=labels)
            for series, total in sorted(self.counts.items()):
                if series[0] == name:
                    counter.add_metric(series[1:], total)
            yield counter
        jobs = GaugeMetricFamily("autofix_queue_jobs", "Jobs in a queue.", labels=["lane", "state"])
        age = GaugeMetricFamily(
            "autofix_queue_age_seconds", "The longest that a job has been waiting.", labels=["lane"]
        )
        for queue, backlog in self.backlogs.items():
            name = queue.name.lower()
            jobs.add_metric([name, "waiting"], backlog.waiting)
            jobs.add_metric([name, "running"], backlog.running)
            jobs.add_metric([name, "postponed"], backlog.postponed)
            age.add_metric([name], backlog.oldest_seconds)
        yield from (jobs, age)
