"""Says which function handles each kind of job, and runs a consumer for each queue."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter
from structlog.contextvars import bind_contextvars

from app.chat.context import ChatContext, ChatResources
from app.chat.job import ChatJob
from app.context import AppContext, RepoContext
from app.deployments.updates import ServiceUpdates
from app.domain.events import Event
from app.github.webhooks import DeliveryReader
from app.publish.conversation import publish_conversation
from app.publish.issues import publish_issue
from app.publish.threads import publish_thread
from app.queue.consumer import Handler, consume
from app.queue.inbox import CHAT
from app.queue.jobs import DELIVERY, JobKind, QueueName
from app.runs.automatic import start_error_fix
from app.runs.job import OpenFixResources, RunJob
from app.settings.operator import Settings
from app.worker.deliveries import handle_delivery, read_late_logs
from app.worker.upkeep import Upkeep

QUICK_SECONDS = 300

RepoHandler = Callable[[RepoContext, str], Awaitable[object]]


@dataclass(frozen=True)
class Worker:
    app: AppContext
    delivery_reader: DeliveryReader
    fix_resources: OpenFixResources
    chat_resources: ChatResources
    environments: Path

    async def run(self) -> None:
        """Works until it is cancelled."""
        app, handlers = self.app, self._handlers()
        async with asyncio.TaskGroup() as tasks:
            for queue, (at_once, seconds) in _queue_limits(app.settings).items():
                consumer = consume(
                    app.redis,
                    queue,
                    handlers,
                    at_once=at_once,
                    job_seconds=seconds,
                    drain_seconds=app.settings.worker.drain_seconds,
                )
                tasks.create_task(consumer)
            tasks.create_task(Upkeep(app, self.delivery_reader, self.environments).run())
            tasks.create_task(ServiceUpdates(app, start_error_fix).watch())

    def _handlers(self) -> dict[str, Handler]:
        events: TypeAdapter[Event] = TypeAdapter(Event)
        repo_handlers: dict[JobKind, RepoHandler] = {
            JobKind.CONVERSATION: lambda repo, number: publish_conversation(repo, int(number)),
            JobKind.ISSUE: publish_issue,
            JobKind.THREAD: publish_thread,
            JobKind.LOG: read_late_logs,
            JobKind.RUN: self._handle_run,
        }
        return {
            DELIVERY: lambda event: handle_delivery(self.app, events.validate_python(event)),
            CHAT: self._handle_slack_event,
            **{kind.function: partial(self._in_repo, repo_handlers[kind]) for kind in JobKind},
        }

    async def _in_repo(self, handler: RepoHandler, repository_id: int, key: str) -> None:
        if repo := await self.app.repo_by_id(repository_id):
            async with self.app.installed.working_on(repository_id):
                await handler(repo, key)

    async def _handle_run(self, repo: RepoContext, run_id: str) -> None:
        bind_contextvars(run=run_id)
        await RunJob(repo, self.fix_resources, run_id).run()

    async def _handle_slack_event(self, key: str) -> None:
        if self.app.slack:
            await ChatJob(ChatContext(self.app, self.app.slack, self.chat_resources), key).run()


def _queue_limits(settings: Settings) -> dict[QueueName, tuple[int, float]]:
    """How many of a queue's jobs run at once, and for how many seconds each may."""
    # Runs and questions keep their own time. The job's limit only has to lie beyond it.
    limits = map(settings.limits_of, [None, *settings.services])
    run_minutes = max(each.run_minutes + 2 * each.command_minutes for each in limits)
    questions = settings.investigator
    return {
        QueueName.QUICK: (40, QUICK_SECONDS),
        QueueName.SLACK: (4, QUICK_SECONDS),
        QueueName.LOGS: (4, QUICK_SECONDS),
        QueueName.FIXES: (settings.worker.fixes, run_minutes * 60 + QUICK_SECONDS),
        QueueName.QUESTIONS: (questions.at_once, questions.minutes * 60 + QUICK_SECONDS),
    }
