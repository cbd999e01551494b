"""Builds the investigator, and the clients with which its proposed reruns are carried out."""

import asyncio
import getpass
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from uuid import uuid4

from app.agent.meter import MemoryBudget, Tariff
from app.chat.pipelines import BitbucketPipelines, Pipelines
from app.domain.access import Audited, AuditRecorder
from app.domain.fix import Budget
from app.domain.llm import Model
from app.investigate.investigator import Investigator
from app.investigate.tool_runner import InvestigationContext
from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.settings.tools import Cluster, ToolGrant
from app.store.access import AuditTrail
from app.store.budget import StoredBudget
from app.tools.atlassian.api import AtlassianApi
from app.wiring.providers import build_tariff, choose_provider
from app.wiring.server import Wiring
from app.wiring.terminal import terminal_redis
from app.wiring.tools import build_tools
from rules.secrets import Redactor


def build_investigator(
    settings: Settings, variables: Variables, redactor: Redactor
) -> Investigator:
    """Builds the investigator, which connects to its model anew for each question.

    Raises SettingsError.
    """

    def build() -> tuple[Model, Tariff]:
        provider = choose_provider(settings.model, variables, settings.investigator.model)
        tariff = build_tariff(settings.model, provider)
        return provider.connect(redactor), tariff

    @asynccontextmanager
    async def connect() -> AsyncIterator[tuple[Model, Tariff]]:
        # Importing an SDK takes seconds, and Slack waits only three for an acknowledgement.
        model, tariff = await asyncio.to_thread(build)
        try:
            yield model, tariff
        finally:
            await model.close()

    _check_restarts(settings)
    knowledge = variables.data_dir / settings.investigator.knowledge
    owners = {name: service.owner for name, service in settings.services.items()}
    return Investigator(settings.investigator, connect, knowledge, redactor, owners)


@asynccontextmanager
async def terminal_investigator(
    channel: str | None, on_call: Callable[[list[str]], None], *, drafting: bool = False
) -> AsyncIterator[tuple[Investigator, InvestigationContext]]:
    """Builds an investigation for `autofix ask`, with one channel's tools or else with all.

    Beside a configured App it shares the App's GitHub access, daily cap and audit trail. Anywhere
    else it needs only a model's key.
    """
    wiring, request = Wiring.from_environment(), uuid4().hex[:12]
    settings, variables, redactor = wiring.settings, wiring.variables, wiring.redactor
    investigator = build_investigator(settings, variables, redactor)
    if drafting:
        investigator = investigator.for_drafting(settings.limits.incident_usd)
    grant = ToolGrant.everything() if channel is None else settings.slack.channels.get(channel)
    if grant is None:
        raise SettingsError(f"{channel} is not listed under slack.channels.")
    logging.getLogger("app").setLevel(logging.WARNING)
    usd, find, redis = investigator.settings.usd, None, None
    budget: Budget = MemoryBudget(settings.limits.model_copy(update={"incident_usd": usd}))
    record: AuditRecorder = _unrecorded
    async with AsyncExitStack() as stack:
        if variables.github_app_id:
            redis = await stack.enter_async_context(terminal_redis(wiring))
            find = (await stack.enter_async_context(wiring.app_context(redis))).repo_named
            budget = StoredBudget.of_question(redis, request, usd, settings.limits)
            audit = AuditTrail(redis, redactor, settings.investigator.audit_days)
            record = audit.of(request, getpass.getuser(), "terminal")
        tools = build_tools(
            settings, variables, redactor, grant, find, local=channel is None, redis=redis
        )
        yield investigator, InvestigationContext(tools, budget, record, on_call)


def build_pipelines(settings: Settings, variables: Variables) -> dict[str, Pipelines]:
    """Builds the clients that rerun pipelines outside GitHub. Raises SettingsError."""
    if all(rule.system == "github" for one in settings.actions.values() for rule in one.rerun):
        return {}
    site = settings.tools.bitbucket
    reads, acts = variables.bitbucket_token, variables.bitbucket_actions_token
    if site is None or acts is None or acts == reads:
        raise SettingsError(
            "To rerun Bitbucket's pipelines, set tools.bitbucket, and "
            "AUTOFIX_BITBUCKET_ACTIONS_TOKEN to another token than the one that reads."
        )
    return {"bitbucket": BitbucketPipelines(AtlassianApi("Bitbucket", site, reads), acts)}


def _check_restarts(settings: Settings) -> None:
    """Refuses a restart rule whose cluster is unknown, or whose identity also reads."""
    readers = settings.tools.clusters
    for name, environment in settings.actions.items():
        if (restart := environment.restart) is None:
            continue
        if restart.cluster not in readers:
            raise SettingsError(
                f"actions.{name}.restart.cluster: {restart.cluster} is not under tools.clusters."
            )
        if restart.credentials in (Cluster(), *readers.values()):
            raise SettingsError(
                f"actions.{name}.restart.credentials needs a kubeconfig or a context of its own: "
                "the identity that reads must not be able to restart."
            )


async def _unrecorded(_kind: Audited, _what: str, _outcome: str) -> None:
    """With no App there is no audit trail: the calls are made with the caller's own credentials."""
