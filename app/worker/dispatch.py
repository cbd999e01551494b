"""The arq workers: one for each queue, with what happens when a job cannot be done now."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import structlog
from arq.worker import Function, Retry, func
from pydantic import TypeAdapter
from redis.exceptions import RedisError
from structlog.contextvars import bind_contextvars

from app.chat.context import ChatContext
from app.chat.events import deal_with
from app.domain.events import Event
from app.errors import RefusedError, UnavailableError
from app.publish.conversation import publish_conversation
from app.publish.issues import publish_issue
from app.publish.threads import publish_thread
from app.queue.consumer import RenewingWorker, backoff
from app.queue.jobs import DELIVERY, JobKind, QueueName, delivery_of
from app.repo_context import RepoContext
from app.runs.runner import Runner
from app.store.connection import serialize
from app.store.format import FormatError, check_format
from app.store.inbox import CHAT
from app.store.leases import LeaseHeldError
from app.telemetry import Work, observed
from app.worker.context import WorkerContext
from app.worker.deliveries import handle, read_late_logs
from app.worker.monitoring import watch
from app.worker.upkeep import keep_up

RESTART_SECONDS = 1
QUICK_JOBS = 40
SLACK_JOBS = 4
LOG_JOBS = 4
QUICK_SECONDS = 300
MOST_TRIES = 300
"""About a day, at the longest back-off."""

log = structlog.get_logger()

ChoreHandler = Callable[[RepoContext, str], Awaitable[object]]


async def work(services: WorkerContext, environments: Path) -> None:
    """Runs until it is cancelled."""
    settings, chat = services.settings, _chat(services)
    quick = [
        _delivery(services),
        _chore(services, JobKind.CONVERSATION, _converse),
        _chore(services, JobKind.ISSUE, publish_issue),
    ]
    slack = [_chore(services, JobKind.MIRROR, publish_thread), chat]
    logs = [_chore(services, JobKind.LOG, read_late_logs)]
    fixes = [_chore(services, JobKind.RUN, partial(_run, services))]
    # Runs and questions keep their own time. The job's limit only has to lie beyond it.
    limits = map(settings.limits_of, [None, *settings.services])
    run_minutes = max(each.run_minutes + 2 * each.command_minutes for each in limits)
    run_seconds = run_minutes * 60 + QUICK_SECONDS
    question_seconds = settings.investigator.minutes * 60 + QUICK_SECONDS
    async with asyncio.TaskGroup() as tasks:
        for lane, functions, at_once, seconds in (
            (QueueName.QUICK, quick, QUICK_JOBS, QUICK_SECONDS),
            (QueueName.SLACK, slack, SLACK_JOBS, QUICK_SECONDS),
            (QueueName.LOGS, logs, LOG_JOBS, QUICK_SECONDS),
            (QueueName.FIXES, fixes, settings.worker.fixes, run_seconds),
            (QueueName.QUESTIONS, [chat], settings.investigator.at_once, question_seconds),
        ):
            tasks.create_task(_serve(services, lane, functions, at_once, seconds))
        tasks.create_task(keep_up(services, environments))
        tasks.create_task(watch(services))


def _delivery(services: WorkerContext) -> Function:
    events: TypeAdapter[Event] = TypeAdapter(Event)
    return _job(DELIVERY, lambda event: handle(services, events.validate_python(event)))


async def _converse(repo: RepoContext, number: str) -> None:
    await publish_conversation(repo, int(number))


async def _run(services: WorkerContext, repo: RepoContext, run_id: str) -> None:
    bind_contextvars(run=run_id)
    with suppress(LeaseHeldError):
        await Runner(repo, services.fix_resources, run_id).carry_out()


def _chat(services: WorkerContext) -> Function:
    async def do(key: str) -> None:
        if services.slack:
            with suppress(LeaseHeldError):
                await deal_with(ChatContext.of(services, services.slack), key)

    return _job(CHAT, do)


def _chore(services: WorkerContext, chore: JobKind, handler: ChoreHandler) -> Function:
    async def do(repository_id: int, key: str) -> None:
        if repository := await services.registry.get(repository_id):
            async with services.registry.working_on(repository_id):
                await handler(services.repo(repository), key)

    return _job(chore.function, do)


def _job(name: str, do: Callable[..., Awaitable[None]]) -> Function:
    async def job(ctx: dict[Any, Any], *arguments: Any, **_: Any) -> None:
        bind_contextvars(job=ctx["job_id"])  # Each job is a task, with a context of its own.
        if name == DELIVERY:
            bind_contextvars(delivery=delivery_of(ctx["job_id"]))
        with observed(Work.JOB, kind=name) as facts:
            try:
                async with asyncio.timeout(ctx["seconds"]):
                    await do(*arguments)
            except (UnavailableError, RedisError, TimeoutError) as error:
                wait = backoff(ctx["job_try"], error)
                log.warning("job postponed", cause=str(error) or "timed out", seconds=wait)
                facts["result"] = "postponed"
                raise Retry(defer=wait) from None
            except RefusedError as refusal:
                log.warning("job refused", cause=str(refusal))
                facts["result"] = "refused"

    return func(job, name=name)


async def _serve(
    services: WorkerContext, lane: QueueName, functions: list[Function], jobs: int, seconds: float
) -> None:
    """arq's worker gives up when Redis stays away, so a new one is started each time."""
    while True:
        worker = RenewingWorker(
            functions,
            queue_name=lane,
            redis_pool=services.redis,  # type: ignore[arg-type]
            handle_signals=False,
            max_jobs=jobs,
            ctx={"seconds": seconds},
            job_timeout=2 * seconds,  # Beyond our own: arq drops a job that it times out.
            keep_result=0,
            max_tries=MOST_TRIES,
            job_serializer=serialize,
            job_deserializer=json.loads,
        )
        try:
            await check_format(services.redis)
            await worker.async_run()
        except RedisError as error:
            log.warning("Redis is away", cause=str(error))
        except FormatError:
            pass  # No job is touched, and the server is about to stop.
        except asyncio.CancelledError:
            await worker.drain(services.settings.worker.drain_seconds)
            raise
        finally:
            await worker.hand_back()
        await asyncio.sleep(RESTART_SECONDS)
