"""An investigation for the person at the terminal.

Beside a configured App it shares the App's GitHub access, daily cap and audit trail. Anywhere else
it needs only a model's key.
"""

import getpass
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from uuid import uuid4

import typer
from redis.exceptions import RedisError

from app.agent.budget import MemoryBudget
from app.domain.access import Audited, Record
from app.domain.chat import Investigation, Question
from app.domain.fixing import Budget
from app.investigate.investigator import InvestigationContext, draft_notes, for_drafting
from app.report import answers
from app.settings.loading import SettingsError
from app.settings.slack import Channel
from app.store.access import AuditTrail
from app.store.budget import StoredBudget
from app.wiring.investigator import build_investigator
from app.wiring.server import Wiring
from app.wiring.tools import build_tools
from rules.logs.terminal import printable


async def answer(text: str, channel: str | None) -> Investigation:
    wiring = Wiring.from_environment()
    investigator = build_investigator(wiring.settings, wiring.variables, wiring.redactor)
    async with _means(wiring, channel, investigator.settings.usd) as means:
        await means.record(Audited.QUESTION, text, "allowed")
        found = await investigator.answer(Question(text, getpass.getuser()), means)
        await means.record(Audited.ANSWER, answers.answer_text(found), answers.usage_line(found))
        return found


async def draft(focus: str, channel: str | None) -> list[Path]:
    wiring = Wiring.from_environment()
    investigator = build_investigator(wiring.settings, wiring.variables, wiring.redactor)
    usd = wiring.settings.limits.incident_usd
    async with _means(wiring, channel, usd) as means:
        await means.record(Audited.QUESTION, f"Draft the notes. {focus}".rstrip(), "allowed")
        return await draft_notes(for_drafting(investigator, usd), focus, means)


@asynccontextmanager
async def _means(
    wiring: Wiring, channel_id: str | None, usd: float
) -> AsyncIterator[InvestigationContext]:
    settings, request, channel = wiring.settings, uuid4().hex[:12], _channel(wiring, channel_id)
    logging.getLogger("app").setLevel(logging.WARNING)
    budget: Budget = MemoryBudget(settings.limits.model_copy(update={"incident_usd": usd}))
    record: Record = _unrecorded
    find, redis = None, None
    async with AsyncExitStack() as stack:
        if wiring.variables.github_app_id:
            redis = await stack.enter_async_context(wiring.redis())
            find = (await stack.enter_async_context(wiring.services(redis))).repo_named
            budget = StoredBudget.of_question(redis, request, usd, settings.limits)
            audit = AuditTrail(redis, wiring.redactor, settings.investigator.audit_days)
            record = audit.of(request, getpass.getuser(), "terminal")
        tools = build_tools(
            settings,
            wiring.variables,
            wiring.redactor,
            channel,
            find,
            redis=redis,
            local=channel_id is None,
        )
        try:
            yield InvestigationContext(tools, budget, record, _show_call)
        except RedisError as error:
            raise SettingsError(f"Redis cannot be reached: {error}") from None


def _channel(wiring: Wiring, channel_id: str | None) -> Channel:
    if channel_id is None:
        return Channel.everything()
    if channel := wiring.settings.slack.channels.get(channel_id):
        return channel
    raise SettingsError(f"{channel_id} is not listed under slack.channels.")


def _show_call(looked_at: list[str]) -> None:
    typer.secho(printable(looked_at[-1]), dim=True, err=True)


async def _unrecorded(_kind: Audited, _what: str, _outcome: str) -> None:
    """With no App there is no trail: the calls are the caller's own, with their own credentials."""
